//! What roles mean, as a table and a picture.

use anyhow::Result;
use itertools::Itertools;
use tne_pipeline::{ROLE_MEASURES, Roles};

use crate::Table;
use crate::plot::{Figure, Heatmap, Picture};

/// The mean of each measure over each role's nodes.
pub fn role_meanings(roles: &Roles) -> Result<(Table, Picture)> {
    let sizes = roles.main.iter().counts();
    let size = |role: usize| sizes.get(&role).copied().unwrap_or(0);
    let columns = ROLE_MEASURES.map(String::from).to_vec();
    let row = |(role, means): (usize, &Vec<f64>)| {
        let means = means.iter().map(|mean| format!("{mean:.2}"));
        [role.to_string(), size(role).to_string()].into_iter().chain(means).collect()
    };
    let table = Table {
        header: ["role".into(), "nodes".into()].into_iter().chain(columns.clone()).collect(),
        rows: roles.meanings.iter().enumerate().map(row).collect(),
        ..Table::default()
    };
    let heatmap = Heatmap {
        title: "The mean of each measure over a role's nodes".into(),
        rows: (0..roles.meanings.len()).map(|role| format!("role {role} ({} nodes)", size(role))).collect(),
        columns,
        values: roles.meanings.clone(),
    };
    Ok((table, heatmap.render()?))
}
