//! Label files: a node and its labels on each line.

use itertools::Itertools;

use super::columns::simplified;
use super::table::{Dialect, Row, is_number};
use super::{Fault, Format, Options, ReadError, Source};
use crate::{Labels, Names};

const NODE_COLUMNS: &[&str] = &["node", "nodeid", "id", "name", "nodename", "vertex"];
const LABEL_COLUMNS: &[&str] =
    &["label", "labels", "class", "classes", "community", "category", "group", "target", "y", "role"];

/// Reads the labels in `source`: a label file, or a graph file with labelled nodes.
///
/// `nodes` are the names that the labels are meant for, which tell a header from a row.
/// `column` names the labels' column or node attribute.
pub fn labels(source: &Source, nodes: &Names, column: Option<&str>) -> Result<Labels, ReadError> {
    let labels = match Format::of(source) {
        Format::Edgelist | Format::Adjlist => source.parse_text(|text| parse(text, nodes, column))?,
        _ => {
            let options =
                Options { label_attribute: column.map(Into::into), unweighted: true, ..Options::default() };
            super::parse(source, &options)?.labels
        }
    };
    if labels.pairs().is_empty() {
        return Err(
            source.error("the file has no labels; name their column or attribute with --label-column")
        );
    }
    Ok(labels)
}

fn parse(text: &str, nodes: &Names, column: Option<&str>) -> Result<Labels, Fault> {
    let names_a_node = |row: &Row| row.fields.iter().any(|field| nodes.find(field).is_some());
    let fit = |row: &Row| if row.fields.len() > 1 { 1 + 2 * usize::from(names_a_node(row)) } else { 0 };
    // Rows without a label fit any delimiter, and the first delimiter that fits most rows is the best.
    let (dialect, sample) = Dialect::detect(text, |rows| rows.iter().skip(rows.len() / 4).map(fit).sum())?;
    let above = sample.iter().take_while(|row| !names_a_node(row)).count();
    let is_header = |row: &Row| {
        let known = |name: &String| {
            let name = simplified(name);
            NODE_COLUMNS.contains(&&*name)
                || LABEL_COLUMNS.contains(&&*name)
                || column.is_some_and(|c| simplified(c) == name)
        };
        row.fields.len() > 1
            && row.fields.iter().any(known)
            && !row.fields.iter().any(|field| is_number(field))
    };
    let header = sample[..above.max(1).min(sample.len())]
        .iter()
        .rposition(|row| is_header(row) && nodes.find(&row.fields[0]).is_none());
    let body = &sample[header.map_or(0, |header| header + 1)..];
    let Some(first) = body.first() else { return Ok(Labels::default()) };
    let (node, chosen) = match (header.map(|header| &sample[header]), column) {
        (Some(header), _) => {
            columns(&header.fields, column).map_err(|problem| Fault::at(header.offset, problem))?
        }
        (None, Some(column)) => {
            return Err(Fault::at(first.offset, format!("no header names the column `{column}`")));
        }
        (None, None) => (0, None),
    };
    let lists =
        header.zip(chosen).is_some_and(|(header, i)| sample[header].fields[i].to_lowercase().ends_with('s'));
    let mut pairs = Vec::new();
    dialect.read(text, first.offset..text.len(), |offset, fields| {
        let name = fields
            .get(node)
            .filter(|name| !name.is_empty())
            .ok_or_else(|| Fault::at(offset, "the line has no node"))?;
        let width = header.map_or(0, |header| sample[header].fields.len());
        // Further labels may run on past the last column.
        let wanted =
            |&i: &usize| i != node && chosen.is_none_or(|c| i == c || (i >= width && c + 1 == width));
        let cells = (0..fields.len()).filter(wanted).map(|i| fields[i]);
        let labels = cells.flat_map(|cell| cell.split(|c| lists && ";|,".contains(c))).map(str::trim);
        pairs.extend(
            labels.filter(|label| !label.is_empty()).map(|label| (name.to_string(), label.to_string())),
        );
        Ok(true)
    })?;
    Ok(pairs.into_iter().collect())
}

/// The node's column, and the labels' column unless all the others hold labels.
fn columns(header: &[String], wanted: Option<&str>) -> Result<(usize, Option<usize>), String> {
    let find = |words: &[&str]| {
        words.iter().find_map(|&word| header.iter().position(|name| simplified(name) == simplified(word)))
    };
    let all = header.join(", ");
    let label = match wanted {
        Some(wanted) => Some(find(&[wanted]).ok_or(format!("there is no column `{wanted}`, only: {all}"))?),
        None => find(LABEL_COLUMNS),
    };
    let others = || (0..header.len()).filter(|&i| Some(i) != label && !header[i].is_empty());
    let node = find(NODE_COLUMNS).filter(|&node| Some(node) != label).or(others().next()).unwrap_or(0);
    let rest = others().filter(|&i| i != node).collect_vec();
    match label {
        None if rest.len() == 1 => Ok((node, Some(rest[0]))),
        None if !rest.iter().all(|&i| simplified(&header[i]).starts_with("label")) => {
            Err(format!("choose the labels' column with --label-column, from: {all}"))
        }
        _ => Ok((node, label)),
    }
}
