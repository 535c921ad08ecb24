//! The flags that every command takes, and standard output.

use std::ffi::OsString;
use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use bytesize::ByteSize;
use serde_json::Value;
use tne_io::output;
use tne_io::write::tables;
use tne_pipeline::Context;

use crate::terminal::Terminal;

#[derive(clap::Args)]
#[command(next_help_heading = "Everywhere")]
pub struct GlobalFlags {
    /// The seed of every random choice; for a spec, the only seed to run [default: 0]
    #[arg(long, global = true)]
    pub seed: Option<u32>,
    /// Threads to use; results don't depend on it [default: all cores]
    #[arg(long, global = true, value_parser = clap::value_parser!(u16).range(1..=i64::from(Context::MAX_THREADS)))]
    threads: Option<u16>,
    /// The most memory to plan for, such as 8GB [default: what is free]
    #[arg(long, global = true)]
    memory: Option<ByteSize>,
    /// Print no progress or notes
    #[arg(long, global = true)]
    quiet: bool,
}

/// What a command runs with.
pub struct Session {
    pub flags: GlobalFlags,
    pub context: Context,
    pub terminal: Arc<Terminal>,
    /// The command that starts this program.
    pub program: Vec<OsString>,
}

impl Session {
    pub fn new(flags: GlobalFlags, program: Vec<OsString>) -> Self {
        let terminal = Arc::new(Terminal::new(flags.quiet));
        let context = Context {
            seed: flags.seed.unwrap_or(0).into(),
            threads: flags.threads.map(Into::into),
            memory: flags.memory.map(|memory| memory.0),
            observer: Some(terminal.clone()),
        };
        Self { flags, context, terminal, program }
    }

    /// Writes a result to standard output. A reader such as `head` may stop early.
    pub fn write(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        match self.terminal.pause(|| write(&mut io::stdout().lock())) {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(()),
        }
    }

    /// Writes [`tables::pairs`] to the file at `path`, or else to standard output.
    pub fn write_pairs<'a>(
        &self,
        path: Option<&Path>,
        header: &[&str],
        rows: impl Iterator<Item = ([&'a str; 2], f32, impl Iterator<Item = &'a str>)>,
    ) -> Result<()> {
        match path {
            Some(path) => Ok(output::replace(path, |out| tables::pairs(header, rows, out))?),
            None => self.write(|out| tables::pairs(header, rows, out)),
        }
    }

    pub fn print(&self, text: impl Display) -> Result<()> {
        self.write(|out| write!(out, "{text}"))
    }

    /// Prints named results, as JSON or one to a line.
    pub fn print_fields(&self, fields: Value, json: bool) -> Result<()> {
        self.print(if json { format!("{fields}\n") } else { lines("", &fields) })
    }
}

fn lines(name: &str, value: &Value) -> String {
    let text = match value {
        Value::Object(fields) => {
            return fields.iter().map(|(own, value)| lines(&format!("{name} {own}"), value)).collect();
        }
        Value::Number(number) if number.is_f64() => format!("{:.4}", number.as_f64().unwrap_or_default()),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    format!("{:<38} {text}\n", name.trim())
}
