//! What roles mean, as a table and a picture.

use itertools::Itertools;
use tne_pipeline::{ROLE_MEASURES, Roles};

use crate::Table;
use crate::plot::Heatmap;

/// The mean of each measure over each role's nodes.
pub fn role_meanings(roles: &Roles) -> (Table, Heatmap) {
    let sizes = roles.main.iter().counts();
    let size = |role: usize| sizes.get(&role).copied().unwrap_or(0);
    let columns = ROLE_MEASURES.map(String::from).to_vec();
    let row = |(role, means): (usize, &Vec<f64>)| {
        let means = means.iter().map(|mean| format!("{mean:.2}"));
        [role.to_string(), size(role).to_string()].into_iter().chain(means).collect_vec()
    };
    let header = ["role", "nodes"].into_iter().chain(ROLE_MEASURES);
    let table = Table::new(header, 0, roles.meanings.iter().enumerate().map(row));
    let heatmap = Heatmap {
        title: "The mean of each measure over a role's nodes".into(),
        rows: (0..roles.meanings.len()).map(|role| format!("role {role} ({} nodes)", size(role))).collect(),
        columns,
        values: roles.meanings.clone(),
    };
    (table, heatmap)
}
