//! A tournament's `summary.json`.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;

use processes::Build;
use serde::{Deserialize, Serialize};

use super::PreflightFailure;
use crate::{BookSummary, Ending, EngineSpec, Settings, UsageTotals};
use stats::Elo;

pub const FORMAT: u32 = 1;
pub const KIND: &str = "tournament";

/// One entrant's games against one opponent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct HeadToHead {
    /// The entrant's points.
    pub points: f64,
    /// How many games they played.
    pub games: u32,
}

/// `3.5/4`, or `-` with no game.
impl fmt::Display for HeadToHead {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.games == 0 {
            out.write_str("-")
        } else {
            write!(out, "{}/{}", self.points, self.games)
        }
    }
}

/// An entrant and its results.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Standing {
    /// Its rank, from 1. Entrants that nothing separates share one.
    pub place: usize,
    /// The name in the PGN; no two are the same.
    pub name: String,
    /// Its place in the list of entrants, from 0.
    pub entrant: usize,
    /// One for a win, and half for a draw.
    pub points: f64,
    /// Games played or forfeited.
    pub games: u32,
    /// Games won.
    pub wins: u32,
    /// Games drawn.
    pub draws: u32,
    /// Games lost.
    pub losses: u32,
    /// Its Elo over the average entrant; `None` before its first game.
    pub rating: Option<Elo>,
    /// Its row of the crosstable, in the order of the standings.
    pub against: Vec<HeadToHead>,
    /// The most memory that its processes held together; `None` if none of its games was measured.
    pub peak_memory_mib: Option<f64>,
    /// Each rule or limit that it broke, with evidence. Each continues a sentence after its name.
    pub violations: Vec<String>,
    /// The games that it forfeited, by ending.
    pub forfeits: BTreeMap<Ending, u32>,
    /// What its processes used.
    pub usage: UsageTotals,
    /// Set if it failed the latest pre-flight.
    pub preflight: Option<PreflightFailure>,
    /// How it was run.
    pub spec: EngineSpec,
    /// The SHA-256 of each file that ran.
    pub build: Build,
}

/// The record of a tournament.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TournamentSummary {
    /// The version of this record.
    pub format: u32,
    /// Always `tournament`.
    pub kind: String,
    /// Whether every game is played.
    pub finished: bool,
    /// The result, in a sentence that claims no more than the games show.
    pub finding: String,
    /// Finished games.
    pub games: u32,
    /// The games that this folder holds when it is finished.
    pub games_due: u32,
    /// Best first.
    pub standings: Vec<Standing>,
    /// Whether only the first entrant's pairings are played.
    pub gauntlet: bool,
    /// The rules. Their `games` are those of each pairing.
    pub settings: Settings,
    /// The openings.
    pub book: BookSummary,
    /// The cores of each simultaneous game in the latest run, as a list or `none`.
    pub game_cores: Vec<String>,
    /// Every kind of processor that games were played on, where the system names it.
    pub processors: BTreeSet<String>,
    /// What may make the result unfair.
    pub warnings: Vec<String>,
}

impl TournamentSummary {
    /// Reads the `summary.json` of the tournament in `folder`.
    pub fn load(folder: &Path) -> Result<Self, store::Error> {
        crate::summary::load(folder, KIND, FORMAT)
    }

    /// The standings in the order of entry.
    pub(super) fn entrants(&self) -> Vec<&Standing> {
        let mut entrants = Vec::from_iter(&self.standings);
        entrants.sort_by_key(|standing| standing.entrant);
        entrants
    }
}
