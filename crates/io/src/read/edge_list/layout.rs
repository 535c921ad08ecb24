//! How each row of an edge list becomes an edge.

use std::ops::Range;

use itertools::Itertools;
use tne_graph::Weight;

use super::shape::{plain_width, usual_width};
use crate::read::columns::parse_weight;
use crate::read::table::{Dialect, Row, is_number};
use crate::read::{EdgeColumns, Fault, Options};
use tne_graph::EdgeList;
use tne_graph::is_plain_number;

/// Unix times from 1989 to 2096.
const TIMES: Range<u64> = 600_000_000..4_000_000_000;

/// How the rows after the header are read.
pub(super) struct Layout {
    dialect: Dialect,
    pub columns: EdgeColumns,
    /// The most fields that a row may have.
    width: usize,
    /// Whether some weight, such as `1,5`, shows that commas are decimal marks.
    decimal_comma: bool,
    unweighted: bool,
    /// The end whose whole numbers have a `.0` that the other's lack, as after a gap in pandas.
    floats: Option<usize>,
    /// Whether the two ends are numbered apart, so that equal names are different nodes.
    pub two_sided: bool,
}

impl Layout {
    pub fn new(
        dialect: Dialect,
        rows: &[Row],
        header: Option<&[String]>,
        options: &Options,
    ) -> Result<Self, Fault> {
        let (first, body) = (&rows[0], &rows[usize::from(header.is_some())..]);
        let width = header.map_or(usual_width(rows).1.max(2), <[_]>::len);
        let columns =
            header.map_or_else(|| unnamed(body, width, options), |names| EdgeColumns::named(names, options));
        let mut columns = columns.map_err(|problem| Fault::at(first.offset, problem))?;
        let extra = |row: &Row| row.fields.len() == 3 && is_number(&row.fields[2]);
        let unnamed_third = width == 2 && !options.unweighted && !body.is_empty() && body.iter().all(extra);
        if unnamed_third {
            columns.weight = Some(2);
        }
        let all = |column: usize, test: &dyn Fn(&str) -> bool| {
            !body.is_empty() && body.iter().all(|row| row.fields.get(column).is_some_and(|field| test(field)))
        };
        let is_time = |field: &str| field.parse().is_ok_and(|time| TIMES.contains(&time));
        if columns.weight == Some(2)
            && (header.is_none() || unnamed_third)
            && options.weight_column.is_none()
            && all(2, &is_time)
        {
            return Err(Fault::at(
                first.offset,
                "the third column looks like times; pass --unweighted, or --weight-column 3 if it holds weights",
            ));
        }
        let is_text = |column: usize| all(column, &|field| !is_number(field));
        if header.is_some_and(|names| !EdgeColumns::are_named_in(names))
            && options.columns.is_none()
            && all(columns.source, &is_number)
            && is_text(columns.target)
            && is_text(columns.target + 1)
        {
            return Err(Fault::at(
                first.offset,
                "it is unclear which columns hold the nodes; name them with --columns SOURCE,TARGET",
            ));
        }
        let ends = [(columns.source, columns.target), (columns.target, columns.source)];
        let floats = ends.into_iter().find(|&(own, other)| {
            all(own, &|name| name.strip_suffix(".0").is_some_and(is_plain_number))
                && all(other, &is_plain_number)
        });
        let mut weights = body.iter().filter_map(|row| row.fields.get(columns.weight?));
        let decimal_comma = weights.any(|weight| {
            weight.rsplit('.').next().is_some_and(|end| end.contains(',')) && !could_be_thousands(weight)
        });
        let width = if options.unweighted && header.is_none() {
            usize::MAX
        } else {
            width + usize::from(unnamed_third)
        };
        let floats = floats.map(|(column, _)| column);
        Ok(Self {
            dialect,
            columns,
            width,
            decimal_comma,
            unweighted: options.unweighted,
            floats,
            two_sided: false,
        })
    }

    pub fn read(
        &self,
        text: &str,
        span: Range<usize>,
        first: &Row,
        header: Option<bool>,
    ) -> Result<EdgeList, Fault> {
        let mut edges = EdgeList::default();
        self.dialect.read(text, span, |offset, fields| {
            // Files joined end to end repeat their header.
            if header != Some(true) || fields != first.fields {
                self.add(fields, &mut edges).map_err(|problem| Fault::at(offset, problem))?;
            }
            Ok(true)
        })?;
        Ok(edges)
    }

    #[inline]
    fn add(&self, fields: &[&str], edges: &mut EdgeList) -> Result<(), String> {
        let field = |column: usize| {
            let field = fields.get(column).copied().filter(|field| !field.is_empty())?;
            Some(if self.floats == Some(column) { field.strip_suffix(".0").unwrap_or(field) } else { field })
        };
        let Some((source, target)) = field(self.columns.source).zip(field(self.columns.target)) else {
            return Err(format!("an edge needs two nodes, but the line has {:?}", fields.join(" ")));
        };
        let weight = if plain_width(fields) < fields.len() && self.columns.weight.is_none() {
            if self.unweighted { None } else { dictionary_weight(&fields[2..].join(" "))? }
        } else if fields.len() > self.width {
            return Err(format!(
                "the line has {} fields where {} are expected; quote a name that holds the delimiter, \
                 or pass --format adjlist for an adjacency list",
                fields.len(),
                self.width
            ));
        } else if let Some(column) = self.columns.weight {
            Some(self.weight(field(column).ok_or(
                "the weight is missing; pass --unweighted, or --format adjlist for an adjacency list",
            )?)?)
        } else {
            None
        };
        match self.two_sided {
            true => edges.add_edge(source, &format!("right-{target}"), weight),
            false => edges.add_edge(source, target, weight),
        }
        Ok(())
    }

    fn weight(&self, text: &str) -> Result<Weight, String> {
        if !text.contains(',') {
            parse_weight(text)
        } else if let Some(point) = text.rfind('.') {
            // With both marks, the later one is the decimal mark.
            parse_weight(&if text[point..].contains(',') {
                text.replace('.', "").replace(',', ".")
            } else {
                text.replace(',', "")
            })
        } else if self.decimal_comma || !could_be_thousands(text) {
            parse_weight(&text.replace(',', "."))
        } else {
            Err(format!(
                "the comma in the weight {text} could mark decimals or thousands; write a point, or no mark"
            ))
        }
    }
}

fn could_be_thousands(number: &str) -> bool {
    number.split_once(',').is_some_and(|(whole, rest)| whole.len() <= 3 && whole != "0" && rest.len() == 3)
}

/// The columns of a table without a header.
fn unnamed(rows: &[Row], width: usize, options: &Options) -> Result<EdgeColumns, String> {
    let numeric =
        |&column: &usize| rows.iter().any(|row| row.fields.get(column).is_some_and(|f| is_number(f)));
    if options.unweighted || options.weight_column.is_some() || options.columns.is_some() {
        return EdgeColumns::named(&(1..=width).map(|column| column.to_string()).collect_vec(), options);
    }
    let weight = match (2..width).filter(numeric).collect_vec()[..] {
        [] if width > 2 => {
            return Err(format!(
                "the rows have {width} fields; say which two hold the nodes, as in --columns 1,2"
            ));
        }
        [] => None,
        [2] => Some(2),
        _ => {
            return Err(
                "it is unclear which column is the weight; pass --weight-column N or --unweighted".into()
            );
        }
    };
    Ok(EdgeColumns { source: 0, target: 1, weight })
}

/// The weight in a Python dictionary, as NetworkX writes it.
fn dictionary_weight(dictionary: &str) -> Result<Option<Weight>, String> {
    let Some((_, rest)) = dictionary.split_once("'weight':") else { return Ok(None) };
    let value = rest.trim_start().split([',', '}', ' ']).next().unwrap_or_default();
    // NumPy 2 prints its numbers as `np.float64(1.5)`.
    parse_weight(value.rsplit('(').next().unwrap_or(value).trim_end_matches(')')).map(Some)
}
