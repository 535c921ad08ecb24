use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use itertools::Itertools;
use tne_context::{Error, ProcessWatch, Result, checkpoint};
use tne_graph::Graph;
use tne_io::write::tables;

use super::ready_made::{USUAL_DIM, rows_for};
use super::{Method, Origin, Trained, Uses};
use crate::settings::{Form, Settable};

const POLL: Duration = Duration::from_millis(5);

/// Someone else's program.
#[derive(Debug, Clone, PartialEq)]
pub struct Command {
    /// The program and its arguments, in which `{graph}`, `{output}` and `{seed}` are replaced.
    pub line: String,
    /// Where it runs.
    pub folder: PathBuf,
    /// The files and folders that decide its result, besides those among its words, if they are known.
    pub inputs: Option<Vec<PathBuf>>,
    /// The seconds after which it is stopped; 0 lets it run.
    pub timeout: f64,
}

impl Default for Command {
    fn default() -> Self {
        Self { line: String::new(), folder: ".".into(), inputs: None, timeout: 0.0 }
    }
}

/// A program and the processes that it started, which end when this is dropped.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        // They may all have ended already.
        #[cfg(unix)]
        let _ = rustix::process::kill_process_group(
            rustix::process::Pid::from_child(&self.0),
            rustix::process::Signal::KILL,
        );
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl Command {
    fn words(&self) -> Vec<String> {
        shlex::split(&self.line).unwrap_or_default()
    }

    fn execute(&self, words: &[String], log: &Path) -> io::Result<ExitStatus> {
        let mut command = std::process::Command::new(&words[0]);
        command.args(&words[1..]).current_dir(&self.folder);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(File::create(log)?);
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut running = Running(command.spawn()?);
        let start = Instant::now();
        let mut watch = ProcessWatch::of(running.0.id());
        loop {
            if let Some(status) = running.0.try_wait()? {
                return Ok(status);
            }
            if self.timeout > 0.0 && start.elapsed().as_secs_f64() > self.timeout {
                let problem = format!("it was stopped at its `timeout` of {} seconds", self.timeout);
                return Err(io::Error::new(io::ErrorKind::TimedOut, problem));
            }
            checkpoint()?;
            watch.look();
            std::thread::sleep(POLL);
        }
    }
}

impl Settable for Command {
    fn settings(&mut self, form: &mut Form) {
        form.field(
            "command",
            &mut self.line,
            "The program and its arguments, with `{graph}`, `{output}` and `{seed}`",
        );
        form.field("command_folder", &mut self.folder, "Where it runs. In a spec, the spec's folder");
        form.field(
            "inputs",
            &mut self.inputs,
            "A list of the other files and folders that decide its result. Without one it runs every time",
        );
        form.field("timeout", &mut self.timeout, "The seconds after which it is stopped; 0 lets it run");
    }

    fn validate(&self) -> Result<()> {
        tne_numeric::check::within("timeout", self.timeout, 0.0..=1e9)?;
        if self.line.is_empty() {
            return Err(Error::setting("method", "this method needs the setting `command`"));
        }
        if !self.words().iter().any(|word| word.contains("{output}")) {
            return Err(Error::setting(
                "command",
                "a command needs balanced quotes and an `{output}` to write",
            ));
        }
        match self.inputs.iter().flatten().find(|input| !self.folder.join(input).exists()) {
            Some(absent) => Err(Error::setting("inputs", format!("there is no input {}", absent.display()))),
            None => Ok(()),
        }
    }
}

/// The file at `path`, or all in that folder but hidden ones and Python's caches.
fn files_in(path: PathBuf) -> Vec<PathBuf> {
    let is_content = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !(entry.is_hidden() || entry.file_name() == "__pycache__")
    };
    let entries = walkdir::WalkDir::new(path)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_content);
    entries.flatten().filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path).collect()
}

impl Method for Command {
    fn name(&self) -> &'static str {
        "command"
    }

    fn about(&self) -> &'static str {
        "Another program, which reads an edge list and writes an embedding"
    }

    fn implied_by(&self) -> &'static [&'static str] {
        &["command"]
    }

    fn uses(&self) -> Uses {
        Uses { weights: true, direction: true }
    }

    fn dim(&self) -> usize {
        USUAL_DIM
    }

    fn run(&self, graph: &Graph, seed: u64) -> Result<Trained> {
        self.validate()?;
        let scratch =
            tempfile::tempdir().map_err(|cause| Error::system("can't make a scratch folder", cause))?;
        let [input, output, log] =
            ["graph.edgelist", "embedding.emb", "log"].map(|name| scratch.path().join(name));
        tne_io::output::replace(&input, |out| tables::edges(graph, tables::Style::Spaced, out))?;
        let fill = |word: String| {
            word.replace("{graph}", &input.to_string_lossy())
                .replace("{output}", &output.to_string_lossy())
                .replace("{seed}", &seed.to_string())
        };
        let words = self.words().into_iter().map(fill).collect_vec();
        let program = &words[0];
        let status = self.execute(&words, &log).map_err(|cause| {
            cause.downcast().unwrap_or_else(|cause| Error::system(format!("can't run `{program}`"), cause))
        })?;
        if !status.success() {
            let log = std::fs::read(log).unwrap_or_default();
            let last_lines = String::from_utf8_lossy(&log).lines().tail(5).join("\n");
            return Err(Error::unsuitable(format!("`{program}` ended with {status}: {last_lines}")));
        }
        let embedding = tne_io::read::embedding(&output).map_err(|error| {
            Error::unsuitable(format!("the command wrote no readable embedding to {{output}}: {error}"))
        })?;
        Ok(rows_for(graph, &embedding)?.into())
    }

    fn origin(&self) -> Origin {
        let paths = self.words().into_iter().map(|word| self.folder.join(word));
        let listed = self.inputs.iter().flatten().flat_map(|input| files_in(self.folder.join(input)));
        Origin::Program {
            files: paths.filter(|path| path.is_file()).chain(listed).collect(),
            has_others: self.inputs.is_none(),
        }
    }
}
