//! The `tne` command: parse, call, print.

mod args;
mod commands;
mod session;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use crate::commands::*;
use crate::session::{Failed, Session};

/// Fast, reproducible node embeddings and experiments on them.
#[derive(Parser)]
#[command(name = "tne", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    session: Session,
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

fn run(Cli { command, session }: Cli) -> Result<()> {
    session.start_threads()?;
    match command {
        Command::Embed(command) => command.run(&session),
        Command::Eval(command) => command.run(&session),
        Command::Plot(command) => command.run(&session),
        Command::Similar(command) => command.run(&session),
        Command::Predict(command) => command.run(&session),
        Command::Communities(command) => command.run(&session),
        Command::Roles(command) => command.run(&session),
        Command::Walk(command) => command.run(&session),
        Command::Split(command) => command.run(&session),
        Command::Info(command) => command.run(&session),
        Command::Init(command) => command.run(&session),
        Command::Run(command) => command.run(&session),
        Command::Check(command) => command.run(&session),
        Command::Report(command) => command.run(&session),
        Command::Submit(command) => command.run(&session),
        Command::Work(command) => command.run(),
        Command::Data(command) => command.run(&session),
        Command::Generate(command) => command.run(&session),
        Command::Cache(command) => command.run(&session),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "tne", &mut script);
            session.print(String::from_utf8(script)?)
        }
    }
}

fn main() -> ExitCode {
    // polars panics on some damaged files. The reader turns that into an error, which says it better.
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !panic.location().is_some_and(|location| location.file().contains("polars")) {
            report(panic);
        }
    }));
    let Err(error) = run(Cli::parse()) else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    ExitCode::from(if error.is::<Failed>() { 1 } else { 2 })
}
