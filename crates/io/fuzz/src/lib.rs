//! What the fuzz targets share: any bytes must give a sound value or an error, and never a panic.

use std::sync::Once;

use tne_context::{Context, Error};
use tne_io::read::{self, Format, Options, Source};

/// Runs `read` on `bytes` within a small budget of memory.
pub fn with_source(bytes: &[u8], read: impl FnOnce(&Source) + Send) {
    // The readers turn a panic of a decoding library into an error. One of their own is still a fault.
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let abort = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            if panic
                .location()
                .is_some_and(|place| place.file().contains("crates/") || place.file().starts_with("src/"))
            {
                abort(panic);
            }
        }));
    });
    let context = Context { threads: Some(1), memory: Some(1 << 24), ..Context::default() };
    let _ = context.run(|| {
        read(&Source::new("input", bytes));
        Ok::<(), Error>(())
    });
}

/// Reads `bytes` as a graph, under options that their length picks.
pub fn graph(bytes: &[u8], formats: &[Format]) {
    let bit = |bit: usize| bytes.len() >> bit & 1 == 1;
    let options = Options {
        format: Some(formats[bytes.len() / 8 % formats.len()]),
        directed: bit(0).then_some(true),
        unweighted: bit(1),
        bipartite: bit(2).then_some(true),
        ..Options::default()
    };
    with_source(bytes, |source| {
        let Ok(loaded) = read::parse(source, &options) else { return };
        let names = loaded.graph.names();
        assert!(loaded.graph.edges().all(|(u, v, weight)| weight > 0.0 && (u == v || names.can_link(u, v))));
    });
}
