use tne_context::{Context, Result};
use tne_graph::generate::Planted;
use tne_graph::{Graph, Labels};
use tne_numeric::Seed;

/// A random graph with planted communities, and each node's community as its label.
pub fn generate(planted: &Planted, context: &Context) -> Result<(Graph, Labels)> {
    planted.check()?;
    context.admit("this graph", planted.memory())?;
    context.run(|| planted.generate(Seed::new(context.seed)))
}
