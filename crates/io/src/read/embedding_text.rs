//! Reads embeddings from word2vec text and from tables.

use crate::read::Fault;
use crate::read::table::Dialect;
use itertools::Itertools;
use ndarray::Array2;

const NAME_COLUMNS: [&str; 4] = ["node", "node_id", "id", "name"];

/// A number with a point or a comma as its decimal mark.
fn number(field: &str) -> Option<f32> {
    field.parse().or_else(|_| field.replace(',', ".").parse()).ok()
}

#[derive(Default)]
struct Vectors {
    /// The column of names, and the columns of numbers.
    columns: Option<(usize, Vec<usize>)>,
    width: usize,
    names: Vec<String>,
    numbers: Vec<f32>,
}

impl Vectors {
    fn add(&mut self, offset: usize, fields: &[&str]) -> Result<bool, Fault> {
        let (name, columns) = self.columns.get_or_insert_with(|| (0, (1..fields.len()).collect()));
        if self.width == 0 {
            self.width = fields.len();
        }
        if fields.len() != self.width || columns.is_empty() {
            return Err(Fault::at(
                offset,
                format!("expected a name and {} numbers, not {} fields", columns.len().max(1), fields.len()),
            ));
        }
        self.names.push(fields[*name].into());
        for field in columns.iter().map(|&column| fields[column]) {
            let number = number(field).filter(|x| x.is_finite());
            self.numbers
                .push(number.ok_or_else(|| Fault::at(offset, format!("{field:?} is not a finite number")))?);
        }
        Ok(true)
    }

    /// word2vec text has no quotes or comments.
    fn read_word2vec(&mut self, text: &str, count: usize) -> Result<(), Fault> {
        for line in text.lines().skip(1).filter(|line| !line.trim().is_empty()) {
            self.add(
                line.as_ptr().addr() - text.as_ptr().addr(),
                &line.split_ascii_whitespace().collect_vec(),
            )?;
        }
        if self.names.len() != count {
            return Err(Fault::at(
                0,
                format!("the file declares {count} vectors but holds {}", self.names.len()),
            ));
        }
        Ok(())
    }

    fn read_table(&mut self, text: &str) -> Result<(), Fault> {
        let (dialect, rows) =
            Dialect::detect(text, |rows| rows.iter().map(|row| row.fields.len()).min().unwrap_or(0))?;
        let Some((first, body)) = rows.split_first() else { return Ok(()) };
        // pandas names columns 0, 1, 2, which no real vector is.
        let counts_up = first.fields.len() > 2
            && first.fields[1..].iter().enumerate().all(|(i, name)| *name == i.to_string());
        let is_header = counts_up
            || first.fields[0].is_empty()
            || first.fields[1..].iter().any(|name| number(name).is_none());
        if is_header {
            let header = first.column_names(body, text)?;
            let name = NAME_COLUMNS
                .iter()
                .find_map(|known| header.iter().position(|name| name.eq_ignore_ascii_case(known)))
                .unwrap_or(0);
            self.columns = Some((
                name,
                (0..header.len()).filter(|&column| column != name && !header[column].is_empty()).collect(),
            ));
            self.width = header.len();
        }
        let start = rows.get(usize::from(is_header)).map_or(text.len(), |row| row.offset);
        dialect.read(text, start..text.len(), |offset, fields| self.add(offset, fields))
    }
}

pub(super) fn parse(text: &str) -> Result<(Vec<String>, Array2<f32>), Fault> {
    let mut vectors = Vectors::default();
    match text.lines().next().unwrap_or_default().split_whitespace().map(str::parse::<usize>).collect_tuple()
    {
        Some((Ok(count), Ok(_))) => vectors.read_word2vec(text, count)?,
        _ => vectors.read_table(text)?,
    }
    let Vectors { names, numbers, .. } = vectors;
    let shape = (
        names.len(),
        numbers.len().checked_div(names.len()).ok_or_else(|| Fault::whole("the file has no vectors"))?,
    );
    Ok((names, Array2::from_shape_vec(shape, numbers).map_err(Fault::whole)?))
}
