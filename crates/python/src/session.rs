//! Runs a call without the GIL, while the calling thread listens: for Ctrl-C, for notes and progress, and for
//! requests to run Python code.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use bytesize::ByteSize;
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use tne_context::{Context, Message, Observer};

use crate::error::{as_keyword, to_python};

const POLL: Duration = Duration::from_millis(50);

/// Python code for the calling thread to run. If it raises, so does the call.
type Errand = Box<dyn FnOnce(Python) -> PyResult<()> + Send>;

enum Event {
    Note(Message),
    Errand(Errand),
    Ended,
}

/// The working threads' end of a call.
pub struct Caller {
    events: Sender<Event>,
    progress: Mutex<Option<(String, f64)>>,
    is_cancelled: AtomicBool,
}

impl Caller {
    /// Asks the calling thread to run `errand`. Once the call has failed, it is dropped instead.
    pub fn send(&self, errand: impl FnOnce(Python) -> PyResult<()> + Send + 'static) {
        let _ = self.events.send(Event::Errand(Box::new(errand)));
    }
}

impl Observer for Caller {
    fn progress(&self, step: &str, share: f64) {
        // The next report will do, if another thread is making one.
        if let Ok(mut latest) = self.progress.try_lock() {
            *latest = Some((step.into(), share));
        }
    }

    fn note(&self, note: &Message) {
        let _ = self.events.send(Event::Note(note.clone()));
    }

    fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed)
    }
}

/// Tells the calling thread that the work is over, even after a panic.
struct Ending<'a>(&'a Caller);

impl Drop for Ending<'_> {
    fn drop(&mut self) {
        let _ = self.0.events.send(Event::Ended);
    }
}

/// The seed and the resources of a call, and the Python object that hears of it.
#[pyclass(frozen)]
pub struct Session {
    context: Context,
    listener: Py<PyAny>,
}

#[pymethods]
impl Session {
    #[new]
    fn new(seed: i128, threads: Option<i128>, memory: Option<&str>, listener: Py<PyAny>) -> PyResult<Self> {
        use tne_numeric::check::within;
        within("seed", seed, 0..=u32::MAX.into()).map_err(to_python)?;
        within("threads", threads.unwrap_or(1), 1..=Context::MAX_THREADS.into()).map_err(to_python)?;
        let memory = memory.map(str::parse::<ByteSize>).transpose();
        let context = Context {
            seed: seed as u64,
            threads: threads.map(|threads| threads as usize),
            memory: memory
                .map_err(|problem| PyValueError::new_err(format!("`memory`: {problem}")))?
                .map(|size| size.0),
            observer: None,
        };
        Ok(Self { context, listener })
    }
}

impl Session {
    /// Runs `work` on threads that end with it, so that none is missed after a fork.
    pub fn call<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&Context) -> anyhow::Result<T> + Send,
    ) -> PyResult<T> {
        self.call_back(py, |context, _| work(context))
    }

    /// The same for work that may need the caller.
    pub fn call_back<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&Context, &Arc<Caller>) -> anyhow::Result<T> + Send,
    ) -> PyResult<T> {
        let (events, heard) = mpsc::channel();
        let caller = Arc::new(Caller { events, progress: Mutex::default(), is_cancelled: false.into() });
        let context = Context { observer: Some(caller.clone()), ..self.context.clone() };
        let (listened, ended) = py.detach(|| {
            std::thread::scope(|scope| {
                let worker = scope.spawn(|| {
                    let _ending = Ending(&caller);
                    context.run(|| work(&context, &caller))
                });
                let listened = self.listen(&caller, heard);
                (listened, worker.join())
            })
        });
        let cleared = self.listener.call_method0(py, "clear");
        listened.and(cleared)?;
        ended.map_err(|_| PyRuntimeError::new_err("the call stopped on a fault in tne"))?.map_err(to_python)
    }

    /// Passes on what happens until the work ends, or cancels it when Python raises.
    fn listen(&self, caller: &Caller, heard: Receiver<Event>) -> PyResult<()> {
        loop {
            let event = heard.recv_timeout(POLL).ok();
            if matches!(event, Some(Event::Ended)) {
                return Ok(());
            }
            Python::attach(|py| self.pass_on(py, event, caller))
                .inspect_err(|_| caller.is_cancelled.store(true, Ordering::Relaxed))?;
        }
    }

    fn pass_on(&self, py: Python, event: Option<Event>, caller: &Caller) -> PyResult<()> {
        py.check_signals()?;
        let progress = caller.progress.lock().unwrap_or_else(PoisonError::into_inner).take();
        if let Some(progress) = progress {
            self.listener.call_method1(py, "progress", progress)?;
        }
        match event {
            Some(Event::Note(note)) => self
                .listener
                .call_method1(py, "note", (note.spelled(as_keyword), note.is_routine()))
                .map(drop),
            Some(Event::Errand(errand)) => errand(py),
            Some(Event::Ended) | None => Ok(()),
        }
    }
}
