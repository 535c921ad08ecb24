//! Walks that choose a kind of step with fixed chances, then a neighbour of that kind.

use tne_context::{Error, Result};
use tne_graph::Graph;
use tne_numeric::check;

use crate::second_order::SecondOrder;

/// The chances of each kind of step. What is left of 1 is the chance of moving outward.
/// They are rescaled over the kinds that exist at a node.
#[derive(Debug, Clone, PartialEq)]
pub struct Mixture {
    /// The chance of going back to the previous node.
    pub return_chance: f64,
    /// The chance of going to a neighbour of the previous node.
    pub shared_chance: f64,
}

impl Default for Mixture {
    fn default() -> Self {
        Self { return_chance: 0.1, shared_chance: 0.4 }
    }
}

impl Mixture {
    pub(crate) fn check(&self) -> Result<()> {
        check::within("return_chance", self.return_chance, 0.0..=1.0)?;
        check::within("shared_chance", self.shared_chance, 0.0..=1.0)?;
        if self.return_chance + self.shared_chance > 1.0 + 1e-9 {
            return Err(Error::setting(
                "shared_chance",
                "`shared_chance` and `return_chance` add up to more than 1",
            ));
        }
        Ok(())
    }

    pub(crate) fn walker<'g>(&self, graph: &'g Graph) -> SecondOrder<'g> {
        let chances = [
            self.return_chance,
            self.shared_chance,
            (1.0 - self.return_chance - self.shared_chance).max(0.0),
        ];
        SecondOrder::new(graph, true, |weights| {
            let possible = [0, 1, 2].map(|kind| if weights[kind] > 0.0 { chances[kind] } else { 0.0 });
            // If only kinds with no chance exist, the step is an ordinary one.
            if possible == [0.0; 3] { weights } else { possible }
        })
    }
}
