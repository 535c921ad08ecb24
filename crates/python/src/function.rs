//! A Python function as a method in a spec.

use std::fmt;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use ndarray::Array2;
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use tne_context::{Error, ProcessWatch, Result, checkpoint};
use tne_pipeline::Graph;
use tne_pipeline::methods::{Method, Origin, Trained, USUAL_DIM, Uses};
use tne_pipeline::settings::{Form, Settable};

use crate::data::Edges;
use crate::session::Caller;

const POLL: Duration = Duration::from_millis(10);

/// One of the caller's functions. It runs on the calling thread, where Ctrl-C and a debugger reach it.
#[derive(Clone)]
pub struct Function {
    /// Which of them it is.
    number: usize,
    /// Takes that number, the edges and the seed, and returns the rows' numbers end to end.
    dispatch: Arc<Py<PyAny>>,
    caller: Arc<Caller>,
}

impl Function {
    pub fn new(dispatch: Py<PyAny>, caller: Arc<Caller>) -> Self {
        Self { number: 0, dispatch: dispatch.into(), caller }
    }
}

impl fmt::Debug for Function {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "Function({})", self.number)
    }
}

impl Settable for Function {
    fn settings(&mut self, form: &mut Form) {
        form.field("function", &mut self.number, "Which of the caller's functions it is");
    }

    fn validate(&self) -> Result<()> {
        Ok(())
    }
}

impl Method for Function {
    fn name(&self) -> &'static str {
        "function"
    }

    fn about(&self) -> &'static str {
        "A Python function"
    }

    fn uses(&self) -> Uses {
        Uses { weights: true, direction: true }
    }

    fn dim(&self) -> usize {
        USUAL_DIM
    }

    fn run(&self, graph: &Graph, seed: u64) -> Result<Trained> {
        let (reply, answer) = mpsc::channel();
        let (dispatch, arguments) = (self.dispatch.clone(), (self.number, Edges(graph.clone().into()), seed));
        let mut watch = ProcessWatch::of_growth();
        self.caller.send(move |py| {
            let values: PyReadonlyArray1<f32> = dispatch.bind(py).call1(arguments)?.extract()?;
            // The run may have been cancelled meanwhile.
            let _ = reply.send(values.as_slice()?.to_vec());
            Ok(())
        });
        let values = loop {
            match answer.recv_timeout(POLL) {
                Ok(values) => break values,
                Err(mpsc::RecvTimeoutError::Disconnected) => return Err(Error::Cancelled),
                Err(mpsc::RecvTimeoutError::Timeout) => checkpoint().map(|()| watch.look())?,
            }
        };
        let shape = (graph.node_count(), values.len() / graph.node_count());
        Ok(Array2::from_shape_vec(shape, values)
            .map_err(|error| Error::unsuitable(error.to_string()))?
            .into())
    }

    fn origin(&self) -> Origin {
        Origin::Program { files: Vec::new(), has_others: true }
    }
}
