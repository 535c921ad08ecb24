//! The settings of the finishing steps.

use tne_context::Result;
use tne_embedding::Finish;

use crate::settings::{Form, Settable};

impl Settable for Finish {
    fn settings(&mut self, form: &mut Form) {
        let smoothing = &mut self.propagation;
        form.field(
            "propagate",
            &mut smoothing.propagate,
            "Steps that replace a share of each vector with its neighbours' mean",
        );
        form.when(smoothing.propagate > 0, |form| {
            form.field("propagate_share", &mut smoothing.propagate_share, "That share");
        });
        form.field("row_length", &mut self.row_length, "Scale each node vector and topic vector to this length; 0 leaves them. With `propagate`, vectors are also scaled before it and centred after it");
        form.when(self.row_length != 0.0, |form| {
            form.field(
                "length_gain",
                &mut self.length_gain,
                "Multiply that length by 1 + this x the graph's community strength",
            );
        });
        form.field("degree_weight", &mut self.degree_weight, "Replace the node vector's last number with its log degree, standardised and multiplied by this. Vectors of fewer than 16 numbers are left alone");
    }

    fn validate(&self) -> Result<()> {
        self.check()
    }
}
