//! The flags that `sweep` and `tune` share.

use std::io::{Write, stderr};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;
use arbiter::{Book, StartPosition, TimeControl};
use cores::CoreChoice;
use sweeps::{PickRule, Plan};

use crate::lab::usage::parse_mebibytes;

pub const CONFIRM_HEADING: &str = "Confirming the pick";
const DROPPED_LINES_SHOWN: usize = 10;

#[derive(clap::Args)]
pub struct Flags {
    /// A rough answer in about 20 seconds: six counts from 1 to 1024
    #[arg(long)]
    quick: bool,
    /// Thread counts, such as 1,2,22 or 1-8,16 [default: 15 counts from 1 to 1024]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = counts)]
    threads: Vec<Counts>,
    /// The engine's cores, such as 0 or 0-7 [default: the lowest allowed core]
    #[arg(long, value_name = "LIST|none")]
    core: Option<CoreChoice>,
    /// A UCI option; repeat for more [default: Hash=64]
    #[arg(long = "option", value_name = "NAME=VALUE", value_parser = option)]
    options: Vec<(String, String)>,
    /// Milliseconds for each search [default: 250]
    #[arg(long, value_name = "MS")]
    movetime: Option<u32>,
    /// Start each count afresh just this often [default: 4, and then on to --precision]
    #[arg(long, value_name = "N")]
    repeats: Option<u32>,
    /// After the repeats, measure on until the ratios' 95% intervals are within this [default: 2%]
    #[arg(long, value_name = "PERCENT", value_parser = share)]
    precision: Option<f64>,
    /// Do not measure on beyond this time in all [default: 176s]
    #[arg(long, value_name = "TIME", value_parser = time)]
    max_time: Option<Duration>,
    /// A FEN or EPD list to search [default: five built-in middlegames]
    #[arg(long, value_name = "FILE")]
    positions: Option<PathBuf>,
    /// Which count to recommend
    #[arg(long, value_enum, default_value_t = Pick::Safe)]
    pick: Pick,
    /// Skip counts that would need more, such as 512M or 4G [default: 80% of what is available]
    #[arg(long, value_name = "SIZE", value_parser = parse_mebibytes)]
    max_memory: Option<u64>,
    /// How long an answer may be overdue before the count is recorded as hung [default: 30s]
    #[arg(long, value_name = "TIME", value_parser = time)]
    timeout: Option<Duration>,
    /// Play the pick against 1 thread and the nps peak, this many games each
    #[arg(long, value_name = "GAMES", help_heading = CONFIRM_HEADING)]
    confirm: Option<u32>,
    /// More counts to play it against
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = counts)]
    #[arg(requires = "confirm", help_heading = CONFIRM_HEADING)]
    rivals: Vec<Counts>,
    /// The time control of those games [default: 2+0.02]
    #[arg(long, requires = "confirm", help_heading = CONFIRM_HEADING)]
    tc: Option<TimeControl>,
}

type Counts = std::ops::RangeInclusive<u16>;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Pick {
    /// The smallest count with no veto that is as fast as any such count
    Safe,
    /// The bare peak of the nps curve
    Nps,
}

impl Flags {
    /// With no `engine`, the plan is for this program.
    pub fn plan(self, engine: Option<String>) -> anyhow::Result<Plan> {
        let command = engine.map_or_else(this_program, Ok)?;
        let mut plan = if self.quick { Plan::quick(command) } else { Plan::full(command) };
        let expand = |ranges: Vec<Counts>| ranges.into_iter().flatten().map(u32::from).collect();
        if !self.threads.is_empty() {
            plan.threads = expand(self.threads);
        }
        plan.positions = self.positions.map_or(Ok(plan.positions), |path| positions(&path))?;
        if self.precision.is_some() || self.max_time.is_some() {
            let goal = plan.goal.insert(Plan::GOAL);
            goal.precision = self.precision.unwrap_or(goal.precision);
            goal.max_seconds = self.max_time.map_or(goal.max_seconds, |time| time.as_secs_f64());
        } else if self.repeats.is_some() {
            plan.goal = None;
        }
        plan.cores = self.core;
        plan.options = self.options;
        plan.movetime_ms = self.movetime.unwrap_or(plan.movetime_ms);
        plan.repeats = self.repeats.unwrap_or(plan.repeats);
        plan.pick = match self.pick {
            Pick::Safe => PickRule::Safe,
            Pick::Nps => PickRule::Nps,
        };
        plan.max_memory_mib = self.max_memory;
        plan.timeout = self.timeout.unwrap_or(plan.timeout);
        plan.confirm_games = self.confirm.unwrap_or(0);
        plan.rivals = expand(self.rivals);
        plan.confirm_tc = self.tc.unwrap_or(plan.confirm_tc);
        Ok(plan)
    }
}

/// Reads a list of positions, and reports the lines that it leaves out.
pub fn positions(path: &Path) -> anyhow::Result<Vec<StartPosition>> {
    let book = Book::load(path)?;
    for dropped in book.dropped.iter().take(DROPPED_LINES_SHOWN) {
        _ = writeln!(stderr(), "warning: left out {}, {dropped}", path.display());
    }
    if let Some(more @ 1..) = book.dropped.len().checked_sub(DROPPED_LINES_SHOWN) {
        _ = writeln!(stderr(), "warning: left out {more} more lines");
    }
    Ok(book.positions)
}

pub fn this_program() -> anyhow::Result<String> {
    let path = std::env::current_exe().context("cannot find this program's own file")?;
    Ok(shlex::try_quote(&path.to_string_lossy())?.into_owned())
}

fn counts(text: &str) -> Result<Counts, String> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    match (first.trim().parse(), last.trim().parse()) {
        (Ok(first @ 1..), Ok(last)) if first <= last => Ok(first..=last),
        _ => Err(format!("write counts from 1 to {}, such as 1,2,22 or 1-8", u16::MAX)),
    }
}

pub fn option(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write NAME=VALUE, such as Hash=256")?;
    Ok((name.trim().to_owned(), value.trim().to_owned()))
}

/// A bare 0.5 could be 50% or half a percent, so the sign is required.
pub fn share(text: &str) -> Result<f64, &'static str> {
    let percent =
        text.trim().strip_suffix('%').and_then(|number| number.trim().parse::<f64>().ok());
    percent.map(|percent| percent / 100.0).ok_or("write a percentage with its sign, such as 0.5%")
}

/// A bare number is seconds.
pub fn time(text: &str) -> Result<Duration, String> {
    let seconds = text.trim().parse().ok().and_then(|it| Duration::try_from_secs_f64(it).ok());
    let spelled = || humantime::parse_duration(text.trim()).map_err(|cause| cause.to_string());
    seconds.map_or_else(spelled, Ok)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_and_times_are_read_as_people_type_them() {
        assert_eq!(["1%", " 0.5 %"].map(share), [Ok(0.01), Ok(0.005)]);
        assert!(["0.5", "%", "1,5%"].iter().all(|typed| share(typed).is_err()));
        for typed in ["90", "90s", "1m 30s", "1.5m"] {
            assert_eq!(time(typed), Ok(Duration::from_secs(90)), "{typed}");
        }
        assert!(["", "-1", "nan", "soon"].iter().all(|typed| time(typed).is_err()));
    }
}
