//! The `tne` command: parse, call, print. It is a library so that the Python package can ship it too.

mod args;
mod commands;
mod session;
mod signals;
mod terminal;

use std::ffi::OsString;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use itertools::Itertools;
use tne_experiment::Failed;
use tne_pipeline::{Error, Observer};

use crate::commands::*;
use crate::session::{GlobalFlags, Session};

/// Fast, reproducible node embeddings and experiments on them.
#[derive(Parser)]
#[command(name = "tne", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    flags: GlobalFlags,
}

const EXAMPLES: &str = "Examples:
  tne embed edges.csv -o vectors.parquet
  tne eval classify vectors.parquet --labels labels.csv
  tne plot vectors.parquet --labels labels.csv -o map.png
  tne init && tne run quickstart.toml

TNE_DATA_DIR is a folder with the public data sets. TNE_CACHE_DIR moves the cache.
The exit code is 1 when a check or a job fails, and 2 for bad usage or input.";

#[derive(Subcommand)]
enum Command {
    Embed(embed::Embed),
    #[command(subcommand)]
    Eval(eval::Eval),
    Plot(plot::Plot),
    Similar(similar::Similar),
    Predict(predict::Predict),
    Communities(communities::Communities),
    Roles(roles::Roles),
    Walk(walk::Walk),
    Split(split::Split),
    Info(info::Info),
    Init(init::Init),
    Run(run::Run),
    Check(check::Check),
    Report(report::Report),
    Submit(submit::Submit),
    #[command(hide = true)]
    Work(submit::Work),
    Data(data::Data),
    Generate(generate::Generate),
    Cache(cache::Cache),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(tne completions bash)")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

fn run(command: Command, session: &Session) -> Result<()> {
    match command {
        Command::Embed(command) => command.run(session),
        Command::Eval(command) => command.run(session),
        Command::Plot(command) => command.run(session),
        Command::Similar(command) => command.run(session),
        Command::Predict(command) => command.run(session),
        Command::Communities(command) => command.run(session),
        Command::Roles(command) => command.run(session),
        Command::Walk(command) => command.run(session),
        Command::Split(command) => command.run(session),
        Command::Info(command) => command.run(session),
        Command::Init(command) => command.run(session),
        Command::Run(command) => command.run(session),
        Command::Check(command) => command.run(session),
        Command::Report(command) => command.run(),
        Command::Submit(command) => command.run(session),
        Command::Work(command) => command.run(),
        Command::Data(command) => command.run(session),
        Command::Generate(command) => command.run(session),
        Command::Cache(command) => command.run(session),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "tne", &mut script);
            session.print(String::from_utf8(script)?)
        }
    }
}

/// An error and its causes, with settings spelled as flags.
fn explain(error: &anyhow::Error) -> String {
    let spell = |cause: &(dyn std::error::Error + 'static)| {
        cause.downcast_ref::<Error>().map_or_else(|| cause.to_string(), |error| error.spelled(args::as_flag))
    };
    error.chain().map(spell).join(": ")
}

/// Runs the command that `arguments` name, and returns its exit code. `program` is the command that starts this
/// program again, on a cluster.
pub fn main(arguments: impl IntoIterator<Item = OsString>, program: Vec<OsString>) -> u8 {
    silence_decoders();
    let Cli { command, flags } = Cli::parse_from(arguments);
    let Err(error) = run_until_signal(command, &Session::new(flags, program)) else { return 0 };
    eprintln!("error: {}", explain(&error));
    if error.is::<Failed>() { 1 } else { 2 }
}

/// The Parquet decoders panic on some damaged files. The readers turn that into an error, so it needs no report.
pub fn silence_decoders() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        let is_decoder = |file: &str| {
            !file.starts_with("crates")
                && ["parquet-", "polars-", "bytes-"].iter().any(|name| file.contains(name))
        };
        if !panic.location().is_some_and(|location| is_decoder(location.file())) {
            report(panic);
        }
    }));
}

fn run_until_signal(command: Command, session: &Session) -> Result<()> {
    let signals = signals::watch(session.terminal.clone())?;
    let outcome = session.context.run(|| run(command, session));
    if session.terminal.is_cancelled() {
        signals.thread().unpark();
        let _ = signals.join();
    }
    session.terminal.clear();
    outcome
}
