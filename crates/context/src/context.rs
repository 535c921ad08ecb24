//! The seed and the resources of a call.

use std::cell::RefCell;
use std::sync::Arc;

use crate::{Error, Observer, Result, memory};

thread_local! {
    /// The context of the call that this thread works for.
    pub(crate) static CURRENT: RefCell<Context> = RefCell::default();
}

/// [`Context::admit`], for the call that this thread works for.
pub fn admit(work: &str, needed: u64) -> Result<()> {
    CURRENT.with_borrow(|context| context.admit(work, needed))
}

/// What a call may use, and who hears of its progress. Only the seed changes a result.
#[derive(Clone, Default)]
pub struct Context {
    /// The seed of every random choice.
    pub seed: u64,
    /// The number of threads. By default, one for each core.
    pub threads: Option<usize>,
    /// The most bytes of memory to plan for. By default, what this process may still take.
    pub memory: Option<u64>,
    /// Who hears of progress and notes, and may cancel.
    pub observer: Option<Arc<dyn Observer>>,
}

impl Context {
    /// The most threads that an interface lets its user ask for.
    pub const MAX_THREADS: u16 = 1024;

    /// The default resources, with this seed.
    pub fn seeded(seed: u64) -> Self {
        Self { seed, ..Self::default() }
    }

    /// Runs `work` on threads of its own, which report to the observer.
    pub fn run<T: Send, E: From<Error> + Send>(
        &self,
        work: impl FnOnce() -> Result<T, E> + Send,
    ) -> Result<T, E> {
        let own = self.clone();
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(self.thread_count())
            .start_handler(move |_| CURRENT.set(own.clone()))
            .build()
            .map_err(|error| Error::system("can't start threads", std::io::Error::other(error)))?;
        pool.install(work)
    }

    /// The number of threads that [`Self::run`] starts.
    pub fn thread_count(&self) -> usize {
        self.threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, Into::into))
    }

    /// The bytes of memory that work may take.
    pub fn memory_budget(&self) -> u64 {
        self.memory.unwrap_or_else(memory::available)
    }

    /// Refuses `work` if it needs more memory than the budget.
    pub fn admit(&self, work: &str, needed: u64) -> Result<()> {
        match self.memory_budget() {
            budget if needed > budget => Err(Error::Memory { work: work.into(), needed, budget }),
            _ => Ok(()),
        }
    }
}
