//! The flags that `sweep` and `tune` share.

use std::path::PathBuf;
use std::time::Duration;

use arbiter::{EngineSpec, TimeControl};
use cores::CoreChoice;
use sweeps::{Goal, PickRule, Plan};

use crate::lab::flags::{option, positions, share, time};
use crate::lab::usage::parse_mebibytes;

pub const CONFIRM_HEADING: &str = "Confirming the pick";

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
    /// An option; repeat for more [default: Hash=64]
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
    /// A FEN, EPD or PGN list to search [default: five built-in middlegames]
    #[arg(long, value_name = "FILE")]
    pub positions: Option<PathBuf>,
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
    pub fn plan(self, mut engine: EngineSpec) -> anyhow::Result<Plan> {
        engine.options.extend(self.options);
        let usual = if self.quick { Plan::quick(engine) } else { Plan::full(engine) };
        let expand = |ranges: Vec<Counts>| ranges.into_iter().flatten().map(u32::from).collect();
        let goal = match (self.precision, self.max_time) {
            (None, None) => usual.goal.filter(|_| self.repeats.is_none()),
            (precision, max_time) => Some(Goal {
                precision: precision.unwrap_or(Plan::GOAL.precision),
                max_seconds: max_time.map_or(Plan::GOAL.max_seconds, |time| time.as_secs_f64()),
            }),
        };
        Ok(Plan {
            threads: if self.threads.is_empty() { usual.threads } else { expand(self.threads) },
            cores: self.core,
            movetime_ms: self.movetime,
            repeats: self.repeats.unwrap_or(usual.repeats),
            goal,
            positions: self.positions.map_or(Ok(usual.positions), |path| positions(&path))?,
            pick: match self.pick {
                Pick::Safe => PickRule::Safe,
                Pick::Nps => PickRule::Nps,
            },
            confirm_games: self.confirm.unwrap_or(0),
            confirm_tc: self.tc.unwrap_or(usual.confirm_tc),
            rivals: expand(self.rivals),
            max_memory_mib: self.max_memory,
            timeout: self.timeout.unwrap_or(usual.timeout),
            ..usual
        })
    }
}

fn counts(text: &str) -> Result<Counts, String> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    match (first.trim().parse(), last.trim().parse()) {
        (Ok(first @ 1..), Ok(last)) if first <= last => Ok(first..=last),
        _ => Err(format!("write counts from 1 to {}, such as 1,2,22 or 1-8", u16::MAX)),
    }
}
