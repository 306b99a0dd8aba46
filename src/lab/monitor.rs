//! `slopfish monitor`: verifies that every thread of an engine stays on its cores.

mod live;
mod verdict;

use std::collections::BTreeMap;
use std::io::{IsTerminal, Write, stderr, stdout};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use clap::Subcommand;
use clap::builder::NonEmptyStringValueParser;
use cores::CoreSet;
use monitor::{Ending, IfTaken, LOG_FILE, Monitor, RunFolder, Settings, Summary, Target, Verdict};

use self::live::View;
use super::interrupt;
use crate::Outcome;

/// The longest that an interrupt waits to be noticed.
const NAP: Duration = Duration::from_millis(100);

const EXAMPLES: &str = "\
Examples:
  slopfish monitor --name slopfish --out watch      every engine of that name, until Ctrl-C
  slopfish monitor --pid 4242 --duration 5s
  slopfish monitor --only slopfish -- ./run.sh      judge the engine, not its wrappers
  slopfish monitor --replay watch                   the verdict from a log alone

Exit codes: 0 pass, 1 violation, 2 could not run, 3 inconclusive.";

/// Verify that every thread of an engine stays on its cores
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(group = clap::ArgGroup::new("target").required(true))]
pub struct Args {
    /// Watch this process and its descendants until they end
    #[arg(long, group = "target")]
    pid: Option<u32>,
    /// Watch every process of this name, now or later, and their descendants
    #[arg(long, group = "target", value_parser = NonEmptyStringValueParser::new())]
    name: Option<String>,
    /// Launch this command and watch it. It keeps stdin and stdout; the verdict goes to stderr
    #[arg(last = true, group = "target", value_name = "CMD")]
    command: Vec<String>,
    /// Print the verdict of an earlier watch, even a killed one, from its folder or log, or of
    /// every watch that --numbered wrote there
    #[arg(long, group = "target", value_name = "DIR")]
    #[arg(conflicts_with_all = ["core", "only", "duration", "grace", "interval", "out"])]
    replay: Option<PathBuf>,
    /// The cores that every thread must stay on
    #[arg(long, value_name = "LIST", default_value = "0")]
    core: CoreSet,
    /// Judge only processes of this name and their descendants, not wrappers (repeatable)
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    only: Vec<String>,
    /// Stop after this long, such as 5s or 2h, and end a launched command
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    duration: Option<Duration>,
    /// How long a new process may take to pin itself
    #[arg(long, value_name = "TIME", default_value = "500ms")]
    #[arg(value_parser = humantime::parse_duration)]
    grace: Duration,
    /// The time between samples, from 1ms to 10s [default: 90ms]
    #[arg(long, value_name = "TIME", value_parser = parse_interval)]
    interval: Option<Duration>,
    /// Keep the log and the summary in this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Write to the next free DIR/1, DIR/2, ...: for an engine that a client restarts
    #[arg(long, requires = "out", conflicts_with = "overwrite")]
    numbered: bool,
    /// Replace the run that the folder holds
    #[arg(long, requires = "out")]
    overwrite: bool,
    /// Show the live view even though a launched command shares the terminal
    #[arg(long)]
    live: bool,
}

fn parse_interval(text: &str) -> anyhow::Result<Duration> {
    let interval = humantime::parse_duration(text)?;
    let sensible = Duration::from_millis(1)..=Duration::from_secs(10);
    anyhow::ensure!(sensible.contains(&interval), "choose a time from 1ms to 10s");
    Ok(interval)
}

impl Args {
    fn settings(&self) -> Settings {
        let target = match (self.pid, &self.name) {
            (Some(pid), _) => Target::Pid(pid),
            (_, Some(name)) => Target::Name(name.clone()),
            _ => Target::Command(self.command.clone()),
        };
        let lab = super::Command::augment_subcommands(clap::Command::new("slopfish"));
        let mut settings = Settings::new(target, self.core.clone());
        settings.only = self.only.clone();
        settings.lab_commands = lab.get_subcommands().map(|c| c.get_name().to_owned()).collect();
        settings.grace = self.grace;
        settings.interval = self.interval.unwrap_or(settings.interval);
        settings
    }

    fn if_taken(&self) -> IfTaken {
        match (self.numbered, self.overwrite) {
            (true, _) => IfTaken::Number,
            (_, true) => IfTaken::Overwrite,
            _ => IfTaken::Refuse,
        }
    }

    /// XBoard reads an engine's stderr as protocol, and a redrawn view would erase the command's
    /// own lines, so a launch is quiet unless the terminal is free.
    fn view(&self) -> View {
        let is_launch = !self.command.is_empty();
        match stderr().is_terminal() {
            true if !is_launch || self.live || !stdout().is_terminal() => View::panel(),
            false if !is_launch || self.live => View::lines(),
            _ => View::quiet(),
        }
    }
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    if let Some(path) = &args.replay {
        return replay(path);
    }
    let interrupted = interrupt::flag()?;
    let claim = |path| RunFolder::claim(path, args.if_taken());
    let mut folder = args.out.as_deref().map(claim).transpose()?;
    let mut monitor = Monitor::start(args.settings())?;
    let mut view = args.view();
    let started = Instant::now();
    // A full disk ends the log, but not the watch, nor the game that the watch wraps.
    let mut logged = Ok(());
    let mut log = |records: &[_]| {
        if let Some(folder) = folder.as_mut().filter(|_| logged.is_ok()) {
            logged = folder.append(records).inspect_err(|error| {
                _ = writeln!(stderr(), "warning: the watch goes on without its log: {error}");
            });
        }
    };
    let ending = loop {
        if monitor.pause().is_zero() {
            let records = monitor.sample();
            log(&records);
            view.update(&monitor, &records);
        }
        let left = args.duration.map_or(NAP, |limit| limit.saturating_sub(started.elapsed()));
        match monitor.ending() {
            Some(ending) => break ending,
            None if interrupted.load(Ordering::Relaxed) => break Ending::Stopped,
            None if left.is_zero() => break Ending::Duration,
            None => std::thread::sleep(monitor.pause().min(left).min(NAP)),
        }
    };
    drop(view);
    let (records, summary) = monitor.finish(ending);
    log(&records);
    let saved = logged.and(folder.as_ref().map_or(Ok(()), |folder| folder.save(&summary)));

    let log_path = folder.map(|folder| folder.path().join(LOG_FILE));
    let text = verdict::describe(&summary, log_path.as_deref());
    _ = if args.command.is_empty() {
        writeln!(stdout(), "{text}")
    } else {
        writeln!(stderr(), "{text}")
    };
    match (saved, outcome(&summary)) {
        (Err(error), Outcome::Violation) => _ = writeln!(stderr(), "error: {error}"),
        (saved, _) => saved?,
    }
    Ok(outcome(&summary))
}

fn replay(path: &Path) -> anyhow::Result<Outcome> {
    let numbered = numbered_folders(path);
    if numbered.is_empty() {
        return replay_one(path);
    }
    let mut outcomes = Vec::new();
    for folder in &numbered {
        match replay_one(folder) {
            Ok(outcome) => outcomes.push(outcome),
            Err(error) => _ = writeln!(stderr(), "left out: {error}"),
        }
        _ = writeln!(stdout());
    }
    let passed = outcomes.iter().filter(|outcome| matches!(outcome, Outcome::Done)).count();
    _ = writeln!(stdout(), "Watches passed: {passed} of {}", numbered.len());
    if outcomes.iter().any(|outcome| matches!(outcome, Outcome::Violation)) {
        return Ok(Outcome::Violation);
    }
    anyhow::ensure!(outcomes.len() == numbered.len(), "not every watch could be read");
    Ok(if passed == numbered.len() { Outcome::Done } else { Outcome::Inconclusive })
}

/// The folders that `--numbered` made in `parent`, in order, unless it holds a watch of its own.
fn numbered_folders(parent: &Path) -> Vec<PathBuf> {
    if parent.join(LOG_FILE).exists() {
        return Vec::new();
    }
    let entries = parent.read_dir().into_iter().flatten().flatten();
    let by_number: BTreeMap<u64, PathBuf> = entries
        .filter_map(|entry| Some((entry.file_name().to_str()?.parse().ok()?, entry.path())))
        .collect();
    by_number.into_values().collect()
}

fn replay_one(path: &Path) -> anyhow::Result<Outcome> {
    let log = if path.is_dir() { path.join(LOG_FILE) } else { path.to_owned() };
    let summary = Summary::replay(&log)?;
    _ = writeln!(stdout(), "{}", verdict::describe(&summary, Some(&log)));
    Ok(outcome(&summary))
}

fn outcome(summary: &Summary) -> Outcome {
    match summary.verdict {
        Verdict::Pass => Outcome::Done,
        Verdict::Violation => Outcome::Violation,
        Verdict::Inconclusive => Outcome::Inconclusive,
    }
}
