//! Ctrl-C and SIGTERM cancel the work, which then cleans up after itself.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::thread::JoinHandle;
use std::time::Duration;

use signal_hook::consts::TERM_SIGNALS;
use signal_hook::iterator::Signals;

use crate::terminal::Terminal;

/// How long the work may take to notice. It can't while it waits for input, for example.
const GRACE: Duration = Duration::from_secs(1);

/// Starts the thread that waits for a signal, and then ends the program as that signal would have.
pub fn watch(terminal: Arc<Terminal>) -> std::io::Result<JoinHandle<()>> {
    let mut signals = Signals::new(TERM_SIGNALS)?;
    Ok(std::thread::spawn(move || {
        let Some(signal) = signals.forever().next() else { return };
        terminal.cancelled.store(true, Ordering::Relaxed);
        std::thread::park_timeout(GRACE);
        terminal.clear();
        tne_io::output::abandon_all(|| _ = signal_hook::low_level::emulate_default_handler(signal));
    }))
}
