//! Names as a paper would print them.

use tne_experiment::Cell;
use tne_pipeline::Metric;
use tne_pipeline::settings::{number, text};
use toml::Value;

/// Any other name is printed as it is.
const PRINTED: [(&str, &str); 36] = [
    ("default", "default recipe"),
    ("deepwalk", "DeepWalk"),
    ("bfs", "BFS"),
    ("dfs", "DFS"),
    ("latent-space", "latent space"),
    ("rolx", "RolX"),
    ("netmf", "NetMF"),
    ("lda", "LDA"),
    ("hmm", "HMM"),
    ("bigclam", "BigClam"),
    ("louvain", "Louvain"),
    ("leiden", "Leiden"),
    ("hadamard", "Hadamard"),
    ("l1", "L1"),
    ("l2", "L2"),
    ("kmeans", "k-means"),
    ("degree_product", "degree product"),
    ("resource_allocation", "resource allocation"),
    ("three_steps", "three steps"),
    ("graph_only", "graph only"),
    ("citeseer", "CiteSeer"),
    ("citeseer-words", "CiteSeer with words"),
    ("cora", "Cora"),
    ("cora-words", "Cora with words"),
    ("ppi", "PPI"),
    ("gnutella", "Gnutella"),
    ("facebook", "Facebook"),
    ("grqc", "GrQc"),
    ("blogcatalog", "BlogCatalog"),
    ("usa-airports", "US airports"),
    ("brazil-airports", "Brazilian airports"),
    ("wikipedia", "Wikipedia"),
    ("dblp", "DBLP"),
    ("ctd", "CTD"),
    ("drugbank", "DrugBank"),
    ("gowalla", "Gowalla"),
];

/// A share such as 0.1 as `10%`.
pub(crate) fn percent(share: f64) -> String {
    format!("{}%", (share * 1e6).round() / 1e4)
}

/// The `value` of a column.
pub(crate) fn of_value(column: &str, value: &Value) -> String {
    let word = text(value);
    match (column, number(value)) {
        ("metric", _) => word.parse().map_or(word, |metric: Metric| metric.title().into()),
        ("dataset" | "method" | "topics" | "operator" | "task", _) => {
            PRINTED.iter().find(|(name, _)| *name == word).map_or(word, |&(_, printed)| printed.into())
        }
        ("train_ratio", Some(share)) => format!("{} training", percent(share)),
        ("test_ratio", Some(share)) => format!("{} held out", percent(share)),
        ("train_per_class", _) => format!("{word} a class"),
        _ => format!("{} = {word}", column.replace('_', " ")),
    }
}

/// The values of `columns` in `cell`.
pub(crate) fn of_cell(cell: &Cell, columns: &[String]) -> String {
    cell.label_by(columns, of_value)
}

/// The name of an axis along which `column` varies.
pub(crate) fn of_axis(column: &str) -> String {
    match column {
        "train_ratio" => "share of labelled nodes used for training".into(),
        "train_per_class" => "training nodes of each class".into(),
        "test_ratio" => "share of edges held out".into(),
        "dim" => "dimensions".into(),
        "k" => "number of topics".into(),
        other => other.replace('_', " "),
    }
}
