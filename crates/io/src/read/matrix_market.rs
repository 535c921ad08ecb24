//! Matrix Market coordinate files. Nodes are named by their row, from 1 as in the file.

use tne_graph::Details;

use super::table::Dialect;
use super::weights::Weights;
use super::{Fault, Options, Parsed, matrix};

pub(super) fn parse(text: &str, options: &Options) -> Result<Parsed, Fault> {
    let banner = text.lines().next().unwrap_or_default().to_lowercase();
    if banner.contains("matrixmarket") && (!banner.contains("coordinate") || banner.contains("complex")) {
        return Err(Fault::at(0, "only real, integer and pattern matrices in coordinate form are graphs"));
    }
    let two_way = banner.contains("symmetric");
    let weights = Weights::new(options, []);
    let mut parsed = Parsed::default();
    let mut declared = None;
    let mut entries = 0;
    Dialect::WHITE_SPACE.read(text, 0..text.len(), |offset, fields| {
        let whole = |index: usize| fields.get(index).and_then(|field| field.parse::<usize>().ok());
        let Some((shape, _)) = declared else {
            let (Some(rows), Some(columns), Some(count)) = (whole(0), whole(1), whole(2)) else {
                return Err(Fault::at(offset, "expected the numbers of rows, columns and entries"));
            };
            parsed = matrix::declare(rows, columns, 1).map_err(|problem| Fault::at(offset, problem))?;
            declared = Some(([rows, columns], count));
            return Ok(true);
        };
        let node = |index: usize| {
            let node =
                whole(index).filter(|node| (1..=shape[index]).contains(node)).map(|node| node.to_string());
            node.ok_or_else(|| {
                Fault::at(
                    offset,
                    format!("expected a row and a column from 1 to {} and {}", shape[0], shape[1]),
                )
            })
        };
        let weight = fields
            .get(2)
            .map_or(Ok(None), |text| weights.parse(text))
            .map_err(|problem| Fault::at(offset, problem))?;
        parsed.edges.add(&node(0)?, &node(1)?, Details { weight, two_way, time: None });
        entries += 1;
        Ok(true)
    })?;
    match declared {
        Some((_, count)) if count != entries => {
            Err(Fault::whole(format!("the file declares {count} entries but holds {entries}")))
        }
        _ => Ok(parsed),
    }
}
