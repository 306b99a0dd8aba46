//! The flags that `match`, `tournament` and `spsa` share.

mod commentary;
mod engines;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, ensure};
use arbiter::{
    Book, Entrant, Format, ParseSettingError, Plan, Protocol, Settings, Shard, TimeControl, Venue,
};
pub use commentary::Commentary;
use cores::CoreChoice;
pub use engines::Engines;

use super::interrupt;
use super::openings::load_book;
use super::usage::MemoryLimit;

const DEFAULT_CONTROL: &str = "5+0.05";
/// The protocol promises only whole seconds.
const DEFAULT_XBOARD_CONTROL: &str = "10";

#[derive(clap::Args)]
pub struct Flags {
    /// Words for every engine, as for --engine
    #[arg(long, value_name = "WORD", num_args = 1..)]
    pub each: Vec<String>,
    /// Seconds: 5+0.05 (base and increment), 40/60 (moves per period), st=0.1 (each move); or nodes=5000
    /// [default: 5+0.05, or 10 if an engine speaks XBoard]
    #[arg(long, value_name = "CONTROL")]
    tc: Option<TimeControl>,
    /// Short for --tc nodes=N
    #[arg(long, value_name = "N", conflicts_with = "tc")]
    nodes: Option<u64>,
    /// The start position, or an EPD, FEN or PGN file [default: the embedded book]
    #[arg(long, value_name = "startpos|FILE")]
    openings: Option<PathBuf>,
    /// Shuffles the openings
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// End a game that both engines call lost: score=CENTIPAWNS [moves=3] [after=0]
    #[arg(long, value_name = "WORD", num_args = 1..)]
    resign: Vec<String>,
    /// End a game that both engines call level: score=CENTIPAWNS [moves=3] [after=0]
    #[arg(long, value_name = "WORD", num_args = 1..)]
    draw: Vec<String>,
    /// Let every engine think on the opponent's time; each then needs a core
    #[arg(long)]
    pub ponder: bool,
    /// Games to play at once, each on its own core
    #[arg(long, value_name = "N", default_value_t = 1)]
    concurrency: usize,
    /// Cores to share out among the games [default: one each, from the lowest allowed]
    #[arg(long, value_name = "LIST|none")]
    core: Option<CoreChoice>,
    /// Let games share a core
    #[arg(long)]
    oversubscribe: bool,
    /// Milliseconds by which an engine may overstep its time
    #[arg(long, value_name = "MS", default_value_t = 0)]
    time_margin: u32,
    /// How long an answer may be overdue before the engine counts as hung
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = super::flags::time)]
    patience: Duration,
    #[command(flatten)]
    max_memory: MemoryLimit,
    /// Keep each game's protocol lines and standard error, with their times, in DIR/logs
    #[arg(long)]
    log: bool,
    /// Play only part K of N, for --merge to join
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
}

impl Flags {
    pub fn settings(&self, games: u32) -> anyhow::Result<Settings> {
        let nodes = self.nodes.map(|nodes| format!("nodes={nodes}").parse()).transpose()?;
        Ok(Settings {
            games,
            time_control: nodes.or(self.tc).or(Some(DEFAULT_CONTROL.parse()?)),
            time_margin_ms: self.time_margin,
            seed: self.seed,
            sprt: None,
            resign: from_words(&self.resign, str::parse).context("--resign")?,
            draw: from_words(&self.draw, str::parse).context("--draw")?,
            shard: self.shard,
            max_memory_mib: self.max_memory.mib,
        })
    }

    pub fn plan(
        &self,
        mut entrants: Vec<Entrant>,
        format: Format,
        mut settings: Settings,
    ) -> anyhow::Result<Plan> {
        let has_xboard = entrants.iter().any(|entrant| entrant.spec.protocol == Protocol::Xboard);
        if has_xboard && self.tc.is_none() && self.nodes.is_none() {
            settings.time_control = Some(DEFAULT_XBOARD_CONTROL.parse()?);
        }
        entrants.iter_mut().for_each(|entrant| entrant.spec.ponder |= self.ponder);
        Ok(Plan {
            entrants,
            replaced: Vec::new(),
            format,
            settings,
            book: self.book()?,
            venue: self.venue()?,
        })
    }

    pub fn book(&self) -> anyhow::Result<Book> {
        self.openings.as_deref().map_or_else(|| Ok(Book::embedded()), load_book)
    }

    pub fn venue(&self) -> anyhow::Result<Venue> {
        ensure!(
            (1..=86_400_000).contains(&self.patience.as_millis()),
            "--patience must be from 1ms to 24h"
        );
        Ok(Venue {
            concurrency: self.concurrency,
            cores: self.core.clone(),
            oversubscribe: self.oversubscribe,
            patience: self.patience,
            interrupt: interrupt::flag()?,
            log: self.log,
        })
    }
}

/// `None` for a flag that was not given.
pub fn from_words<T>(
    words: &[String],
    parse: fn(&str) -> Result<T, ParseSettingError>,
) -> Result<Option<T>, ParseSettingError> {
    (!words.is_empty()).then(|| parse(&words.join(" "))).transpose()
}
