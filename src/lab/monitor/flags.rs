//! The monitor's flags, and the watches that they ask for.

use std::io::{IsTerminal, stderr, stdout};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{bail, ensure};
use clap::Subcommand;
use clap::builder::NonEmptyStringValueParser;
use cores::CoreSet;
use monitor::{LOG_FILE, Log, Settings, Target};
use store::{Refusal, RunFolder};

use super::live::View;
use super::replay::numbered_folders;
use crate::lab::flags::time;
use crate::lab::usage::MemoryLimit;

const DEFAULT_GRACE: Duration = Duration::from_millis(500);

const EXAMPLES: &str = "\
Examples:
  slopfish monitor --name slopfish --out watch      every engine of that name, until Ctrl-C
  slopfish monitor --name one --name two.py         a verdict for each
  slopfish monitor --pin --core 2 -- ./engine       launch it already pinned
  slopfish monitor --pid 4242 --duration 5s
  slopfish monitor --only slopfish -- ./run.sh      judge the engine, not its wrappers
  slopfish monitor --replay watch                   the verdict from a log alone

Exit codes: 0 pass, 1 violation, 2 could not run, 3 inconclusive.";

/// Verify that every thread of an engine stays on its cores, and measure what it uses
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(group = clap::ArgGroup::new("target").required(true))]
pub struct Args {
    /// Watch this process and its descendants until they end
    #[arg(long, group = "target")]
    pid: Option<u32>,
    /// Watch your processes of this name, now or later, and their descendants. Repeat it for a
    /// verdict for each name
    #[arg(long, group = "target", value_parser = NonEmptyStringValueParser::new())]
    name: Vec<String>,
    /// Let --name find other users' processes too
    #[arg(long, conflicts_with_all = ["pid", "command", "replay"])]
    all_users: bool,
    /// Launch this command and watch it. It keeps stdin and stdout; the verdict goes to stderr
    #[arg(last = true, group = "target", value_name = "CMD")]
    command: Vec<String>,
    /// Launch the command already pinned to --core, with no grace
    #[arg(long, conflicts_with_all = ["pid", "name", "replay"])]
    pin: bool,
    /// Print the verdict of an earlier watch, even a killed one, from its folder or log, or of
    /// every numbered watch there
    #[arg(long, group = "target", value_name = "DIR")]
    #[arg(conflicts_with_all = ["core", "only", "duration", "grace", "interval", "out", "max_memory"])]
    pub replay: Option<PathBuf>,
    /// The cores that every thread must stay on; once, or once for each --name [default: core 0,
    /// or for a launch that cannot have it the lowest allowed]
    #[arg(long, value_name = "LIST")]
    core: Vec<CoreSet>,
    #[command(flatten)]
    max_memory: MemoryLimit,
    /// Judge only processes of this name and their descendants, not wrappers (repeatable)
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    only: Vec<String>,
    /// Stop after this long, such as 5s or 2h, and end a launched command
    #[arg(long, value_name = "TIME", value_parser = time)]
    pub duration: Option<Duration>,
    /// How long a new process may take to pin itself [default: 500ms]
    #[arg(long, value_name = "TIME", value_parser = time)]
    grace: Option<Duration>,
    /// The time between samples, from 1ms to 10s [default: 90ms]
    #[arg(long, value_name = "TIME", value_parser = parse_interval)]
    interval: Option<Duration>,
    /// Keep the log and the summary in this folder; with several names, in DIR/1, DIR/2, ...
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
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
    let interval = time(text).map_err(anyhow::Error::msg)?;
    let sensible = Duration::from_millis(1)..=Duration::from_secs(10);
    ensure!(sensible.contains(&interval), "choose a time from 1ms to 10s");
    Ok(interval)
}

impl Args {
    pub fn is_launch(&self) -> bool {
        !self.command.is_empty()
    }

    /// One for each name, or else just one.
    pub fn watches(&self) -> anyhow::Result<Vec<Settings>> {
        let targets = match self.pid {
            Some(pid) => vec![Target::Pid(pid)],
            None if self.is_launch() => vec![Target::Command(self.command.clone())],
            None => self.name.iter().cloned().map(Target::Name).collect(),
        };
        let mut names = self.name.iter().enumerate();
        if let Some((_, name)) = names.find(|(place, name)| self.name[..*place].contains(name)) {
            bail!("--name {name:?} is given twice; one watch covers every process of a name");
        }
        let cores = match &self.core[..] {
            [] => vec![self.default_core(); targets.len()],
            [shared] => vec![shared.clone(); targets.len()],
            each if each.len() == targets.len() => each.to_vec(),
            _ => bail!("give --core once, or once for each --name; a list is written 0,2-3"),
        };
        Ok(targets
            .into_iter()
            .zip(cores)
            .map(|(target, cores)| self.watch(target, cores))
            .collect())
    }

    /// Where the engine pins itself. A launch has the monitor's mask, which may lack core 0.
    fn default_core(&self) -> CoreSet {
        let inherited = cores::allowed().ok().filter(|_| self.is_launch());
        CoreSet::single(inherited.and_then(|mask| mask.iter().next()).unwrap_or(0))
    }

    fn watch(&self, target: Target, cores: CoreSet) -> Settings {
        let lab = crate::lab::Command::augment_subcommands(clap::Command::new("slopfish"));
        let usual = Settings::new(target, cores);
        Settings {
            only: self.only.clone(),
            all_users: self.all_users,
            lab_commands: lab.get_subcommands().map(|it| it.get_name().to_owned()).collect(),
            grace: self.grace.unwrap_or(if self.pin { Duration::ZERO } else { DEFAULT_GRACE }),
            interval: self.interval.unwrap_or(usual.interval),
            pins_command: self.pin,
            accounts: true,
            max_memory_mib: self.max_memory.mib,
            ..usual
        }
    }

    /// A folder for each of `watches`, or none without --out.
    pub fn claim_folders(&self, watches: usize) -> anyhow::Result<Vec<Log>> {
        let Some(out) = &self.out else { return Ok(Vec::new()) };
        let mut paths = vec![out.clone(); watches];
        if watches > 1 && !self.numbered {
            paths = (1..=watches).map(|number| out.join(number.to_string())).collect();
        }
        if watches > 1 {
            // A replay of the folder would take those for this run's.
            let has_others =
                !self.numbered && numbered_folders(out).iter().any(|it| !paths.contains(it));
            ensure!(
                !has_others && !out.join(LOG_FILE).exists(),
                "{} holds other watches; choose another --out",
                out.display()
            );
        }
        paths.into_iter().map(|path| self.claim(path)).collect()
    }

    fn claim(&self, mut path: PathBuf) -> anyhow::Result<Log> {
        if self.numbered {
            path = RunFolder::numbered(&path, "", |_| false)?;
        }
        match Log::claim(&path, self.overwrite) {
            Err(taken @ Refusal::Taken { .. }) => {
                bail!("{taken}, or pass --numbered or --overwrite")
            }
            claimed => Ok(claimed?),
        }
    }

    /// XBoard reads an engine's stderr as protocol, and a redrawn view would erase the command's
    /// own lines, so a launch is quiet unless the terminal is free.
    pub fn view(&self) -> View {
        let is_launch = self.is_launch();
        match stderr().is_terminal() {
            true if !is_launch || self.live || !stdout().is_terminal() => View::panel(),
            false if !is_launch || self.live => View::lines(),
            _ => View::quiet(),
        }
    }
}
