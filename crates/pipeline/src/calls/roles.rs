use tne_context::{Context, Result, note};
use tne_graph::Graph;
use tne_numeric::{Auto, Seed};

pub use tne_embedding::rolx::{FEATURE_NAMES as ROLE_MEASURES, Roles};

use crate::Size;
use crate::methods::{Method, Rolx};

/// The nodes' structural roles: at most `count`, or as many as describe the graph best.
pub fn roles(graph: &Graph, count: Auto<usize>, context: &Context) -> Result<Roles> {
    let size = Size::of(graph);
    context.admit("the roles", size.graph() + Rolx::default().memory(size))?;
    context.run(|| {
        if graph.is_weighted() || graph.is_directed() {
            note("roles ignore the edges' weights and direction");
        }
        Roles::new(graph, count, Seed::new(context.seed))
    })
}
