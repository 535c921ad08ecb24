#![no_main]

use tne_io::read::Format;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| tne_io_fuzz::graph(
    bytes,
    &[Format::Edgelist, Format::Edgelist, Format::Adjlist, Format::Matrix]
));
