//! What defines a match. A match resumes, and shards merge, only under equal settings.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::TimeControl;
use stats::Sprt;

/// The language that an engine speaks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    /// The Universal Chess Interface.
    #[default]
    Uci,
    /// XBoard protocol 2.
    Xboard,
}

/// One of the two engines of a match.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct EngineSpec {
    /// The program and its arguments.
    pub command: String,
    /// The name to show, in place of the engine's own.
    pub name: Option<String>,
    /// The language that it speaks.
    pub protocol: Protocol,
    /// Its working folder.
    pub folder: Option<PathBuf>,
    /// Its own time control, for time odds.
    pub time_control: Option<TimeControl>,
    /// Names and values, set in this order.
    pub options: Vec<(String, String)>,
    /// Whether it is given the captures that are due as `searchmoves`.
    pub root_filter: bool,
    /// Whether it thinks on the opponent's time.
    pub ponder: bool,
}

impl EngineSpec {
    /// A UCI engine with its default options.
    pub fn new(command: impl Into<String>) -> Self {
        Self { command: command.into(), ..Self::default() }
    }

    /// Whether both run the same way, however the folder is spelled.
    pub(crate) fn is_same_as(&self, other: &Self) -> bool {
        let place = |spec: &Self| {
            let folder = spec.folder.clone().unwrap_or(".".into());
            folder.canonicalize().unwrap_or(folder)
        };
        *self == Self { folder: self.folder.clone(), ..other.clone() }
            && place(self) == place(other)
    }
}

/// Ends a game early when both engines agree on the score.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Adjudication {
    /// The threshold.
    pub centipawns: u32,
    /// For how many moves of each side in a row it must hold.
    pub moves: u32,
    /// How many moves of each side are played first.
    pub after_moves: u32,
}

/// Part `index` of `count`, from 1: every `count`th pair of games.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    /// Which part, from 1.
    pub index: u32,
    /// How many parts.
    pub count: u32,
}

/// The rules of a match.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// The games of the whole match, over all shards. An odd last game is in no pair.
    pub games: u32,
    /// For an engine with none of its own.
    pub time_control: Option<TimeControl>,
    /// How far an engine may overstep its time.
    pub time_margin_ms: u32,
    /// Shuffles the openings.
    pub seed: u64,
    /// The test that may stop the match early.
    pub sprt: Option<Sprt>,
    /// When a game is given up as lost.
    pub resign: Option<Adjudication>,
    /// When a game is given up as drawn.
    pub draw: Option<Adjudication>,
    /// The part of the match that this folder holds.
    pub shard: Option<Shard>,
    /// The most resident memory that an engine's processes may hold together.
    #[serde(default)]
    pub max_memory_mib: Option<u64>,
}

impl Settings {
    /// A match with no test, adjudication or shards.
    pub fn new(games: u32, time_control: Option<TimeControl>) -> Self {
        let (sprt, resign, draw, shard, max_memory_mib) = Default::default();
        Self {
            games,
            time_control,
            time_margin_ms: 0,
            seed: 1,
            sprt,
            resign,
            draw,
            shard,
            max_memory_mib,
        }
    }
}
