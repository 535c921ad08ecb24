//! Readers. All tables follow the rule in `table/columns.rs`.

mod adjacency;
mod dense;
mod edges;
mod fault;
mod features;
mod format;
mod gml;
mod graph;
mod graphml;
mod labels;
pub mod limits;
mod marked_up;
mod mat;
mod matrix;
mod matrix_market;
mod node_column;
mod node_splits;
mod node_table;
mod npz;
mod source;
mod table;
mod vectors;
mod walks;
mod weights;

pub use fault::{Fault, Place};
pub use features::features;
pub use format::Format;
pub use graph::{Loaded, Options, graph, parse};
use graph::{Parsed, parse_as_meant_for};
pub use labels::{LabelColumns, labels};
pub use node_column::{display_names, node_values};
pub use node_splits::node_splits;
pub use source::Source;
pub(crate) use source::part_files;
pub use vectors::{embedding, embedding_of, holds_vectors};
pub use walks::walks;
