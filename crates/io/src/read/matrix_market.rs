//! Matrix Market coordinate files. Nodes are named by their row, from 1 as in the file.

use super::columns::parse_weight;
use super::table::Dialect;
use super::{Fault, Options, Parsed, limits};

pub(super) fn parse(text: &str, options: &Options) -> Result<Parsed, Fault> {
    let banner = text.lines().next().unwrap_or_default().to_lowercase();
    if banner.contains("matrixmarket") && (!banner.contains("coordinate") || banner.contains("complex")) {
        return Err(Fault::at(0, "only real, integer and pattern matrices in coordinate form are graphs"));
    }
    let both_ways = banner.contains("symmetric") && options.directed;
    let (mut parsed, mut declared, mut entries) = (Parsed::default(), None, 0);
    Dialect::WHITE_SPACE.read(text, 0..text.len(), |offset, fields| {
        let fault = |problem: String| Fault::at(offset, problem);
        let whole = |i: usize| fields.get(i).and_then(|field| field.parse::<usize>().ok());
        let Some((nodes, _)) = declared else {
            let (Some(rows), Some(columns), Some(count)) = (whole(0), whole(1), whole(2)) else {
                return Err(fault("expected the numbers of rows, columns and entries".into()));
            };
            declared = Some((square_size(rows, columns).map_err(fault)?, count));
            return Ok(true);
        };
        let node = |i: usize| {
            let node = whole(i).filter(|node| (1..=nodes).contains(node));
            node.map(|node| node.to_string())
                .ok_or_else(|| fault(format!("expected a row and a column from 1 to {nodes}")))
        };
        let (source, target) = (node(0)?, node(1)?);
        let weight = fields.get(2).filter(|_| !options.unweighted).map(|text| parse_weight(text)).transpose();
        let weight = weight.map_err(fault)?;
        parsed.edges.add_edge(&source, &target, weight);
        if both_ways && source != target {
            parsed.edges.add_edge(&target, &source, weight);
        }
        entries += 1;
        Ok(true)
    })?;
    let (nodes, count) = declared.unwrap_or_default();
    if entries != count {
        return Err(Fault::whole(format!("the file declares {count} entries but holds {entries}")));
    }
    (1..=nodes).for_each(|node| parsed.edges.add_node(&node.to_string()));
    Ok(parsed)
}

/// The number of nodes of an adjacency matrix of this shape.
pub(super) fn square_size(rows: usize, columns: usize) -> Result<usize, String> {
    if rows != columns {
        return Err(format!("an adjacency matrix is square, not {rows} by {columns}"));
    }
    if rows > limits::DECLARED_NODES {
        return Err(format!("{rows} nodes are more than the limit of {}", limits::DECLARED_NODES));
    }
    Ok(rows)
}
