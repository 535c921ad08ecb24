#![no_main]

use tne_graph::Names;
use tne_io::read::{self, LabelColumns};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| tne_io_fuzz::with_source(bytes, |source| {
    let _ = read::labels(source, &Names::numbered(7), &LabelColumns::default());
}));
