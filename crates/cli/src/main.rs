//! The `tne` command.

use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: tne_context::CountingAllocator = tne_context::CountingAllocator;

fn main() -> std::io::Result<ExitCode> {
    Ok(tne::main(std::env::args_os(), vec![std::env::current_exe()?.into()]).into())
}
