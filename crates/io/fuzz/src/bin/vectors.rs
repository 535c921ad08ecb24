#![no_main]

use tne_io::read;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| tne_io_fuzz::with_source(bytes, |source| {
    let _ = (read::holds_vectors(source), read::embedding_of(source));
}));
