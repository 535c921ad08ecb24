//! Uniform random walks (Perozzi, Al-Rfou and Skiena 2014, *DeepWalk*).

use tne_context::Result;
use tne_graph::Graph;
use tne_numeric::{Stream, check, unit};

use crate::Walks;
use crate::walker::{Steps, Walker, lockstep};

/// Steps to a neighbour in proportion to the edge's weight.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct DeepWalk {
    /// The chance of jumping back to the walk's first node instead.
    pub restart: f64,
}

impl DeepWalk {
    pub(crate) fn check(&self) -> Result<()> {
        check::within("restart", self.restart, 0.0..=0.99)
    }

    pub(crate) fn walker<'g>(&self, graph: &'g Graph) -> impl Walker + use<'g> {
        Uniform { steps: Steps::new(graph), restart: self.restart as f32 }
    }
}

struct Uniform<'g> {
    steps: Steps<'g>,
    restart: f32,
}

impl Walker for Uniform<'_> {
    fn walk(&self, starts: &[u32], length: usize, stream: &mut Stream) -> Walks {
        lockstep(starts, length, |walk, (): &mut ()| {
            let arc = self.steps.arc(walk[walk.len() - 1], stream)?;
            Some(if self.restart > 0.0 && unit(stream) < self.restart {
                walk[0]
            } else {
                self.steps.head(arc)
            })
        })
    }
}
