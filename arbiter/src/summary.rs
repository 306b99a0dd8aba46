//! A match's `summary.json`. Every result is from the first engine's side.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;

use processes::Build;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{EngineError, EngineSpec, Settings, UsageTotals};
use stats::Elo;

pub(crate) const FORMAT: u32 = 1;
pub(crate) const KIND: &str = "match";
pub(crate) const FILE_NAME: &str = "summary.json";

/// How a game ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// The loser was mated.
    Checkmate,
    /// The loser gave up.
    Resignation,
    /// Both engines agreed that it was lost.
    AdjudicatedLoss,
    /// The side to move had no move.
    Stalemate,
    /// A position stood for the third time.
    Repetition,
    /// Fifty moves passed with no capture or pawn move.
    FiftyMoves,
    /// Neither side could mate.
    InsufficientMaterial,
    /// Both engines agreed that it was level.
    AdjudicatedDraw,
    /// A move of ordinary chess was played where a capture was due.
    DeclinedCapture,
    /// Any other illegal or unreadable move.
    IllegalMove,
    /// An XBoard engine claimed a result that the board did not show, or refused a legal move.
    FalseClaim,
    /// The move came too late.
    TimeLoss,
    /// The process ended.
    Crash,
    /// The process stopped answering.
    Hang,
}

impl Ending {
    /// Whether the engine broke the rules of the game.
    pub fn is_violation(self) -> bool {
        matches!(self, Self::DeclinedCapture | Self::IllegalMove | Self::FalseClaim)
    }

    /// For an engine that failed to answer.
    pub(crate) fn of(error: &EngineError) -> Self {
        if matches!(error, EngineError::Hung { .. }) { Self::Hang } else { Self::Crash }
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::Checkmate => "checkmate",
            Self::Resignation => "resignation",
            Self::AdjudicatedLoss => "adjudicated loss",
            Self::Stalemate => "stalemate",
            Self::Repetition => "repetition",
            Self::FiftyMoves => "fifty moves",
            Self::InsufficientMaterial => "insufficient material",
            Self::AdjudicatedDraw => "adjudicated draw",
            Self::DeclinedCapture => "declined capture",
            Self::IllegalMove => "illegal move",
            Self::FalseClaim => "false claim",
            Self::TimeLoss => "loss on time",
            Self::Crash => "crash",
            Self::Hang => "hang",
        })
    }
}

/// A forfeit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Incident {
    /// The game's number, from 1: its `Round` tag.
    pub game: u32,
    /// The engine at fault: 0 or 1.
    pub engine: usize,
    /// The kind of fault.
    pub ending: Ending,
    /// The position in which it happened.
    pub fen: String,
    /// The move: in SAN if it is one of ordinary chess, else as the engine wrote it.
    pub played: Option<String>,
    /// The captures that were available, in SAN.
    pub captures: Vec<String>,
    /// What happened, in words.
    pub detail: String,
}

/// An engine and how its games ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EngineSummary {
    /// The name in the PGN; the two differ.
    pub name: String,
    /// How it was run.
    pub spec: EngineSpec,
    /// The SHA-256 of each file that ran.
    #[serde(default)]
    pub build: Build,
    /// The games that it lost or forfeited, by ending.
    pub endings: BTreeMap<Ending, u32>,
    /// What its processes used, and the limits that it broke.
    #[serde(default)]
    pub usage: UsageTotals,
}

/// What a sequential test concluded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SprtVerdict {
    /// The ratio reached the lower bound first.
    AcceptedH0,
    /// The ratio reached the upper bound first.
    AcceptedH1,
    /// It has reached neither.
    Undecided,
}

/// The course of a sequential test. Its hypotheses are in the settings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SprtSummary {
    /// The log-likelihood ratio that accepts H0.
    pub lower_bound: f64,
    /// The log-likelihood ratio that accepts H1.
    pub upper_bound: f64,
    /// The ratio at the verdict, or now.
    pub llr: f64,
    /// The conclusion.
    pub verdict: SprtVerdict,
    /// Pairs played and the ratio then, thinned to about a thousand points.
    pub trace: Vec<(u32, f64)>,
}

/// Identifies the openings, wherever their file is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BookSummary {
    /// How many positions.
    pub positions: usize,
    /// A hash of the positions in order.
    pub fingerprint: String,
}

/// The record of a match.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MatchSummary {
    /// The version of this record.
    pub format: u32,
    /// Always `match`.
    pub kind: String,
    /// Whether every game is played or the test has decided.
    pub finished: bool,
    /// The first and the second engine.
    pub engines: [EngineSummary; 2],
    /// The rules of the match.
    pub settings: Settings,
    /// The openings.
    pub book: BookSummary,
    /// The cores of each simultaneous game in the latest run, as a list or `none`.
    pub game_cores: Vec<String>,
    /// Every kind of processor that games were played on, where the system names it.
    #[serde(default)]
    pub processors: BTreeSet<String>,
    /// Games won by the first engine.
    pub wins: u32,
    /// Games drawn.
    pub draws: u32,
    /// Games lost by the first engine.
    pub losses: u32,
    /// Pairs of games in which the first engine took 0, ½, 1, 1½ and 2 points.
    pub pairs: [u32; 5],
    /// `None` until a pair is complete.
    pub elo: Option<Elo>,
    /// The sequential test, if there is one.
    pub sprt: Option<SprtSummary>,
    /// All games, by ending.
    pub endings: BTreeMap<Ending, u32>,
    /// Every forfeit.
    pub incidents: Vec<Incident>,
    /// What may make the result unfair, such as an engine that left its core.
    pub warnings: Vec<String>,
}

impl MatchSummary {
    /// Reads the `summary.json` of the match in `folder`.
    pub fn load(folder: &Path) -> Result<Self, store::Error> {
        load(folder, KIND, FORMAT)
    }

    /// The number of finished games.
    pub fn games(&self) -> u32 {
        self.wins.saturating_add(self.draws).saturating_add(self.losses)
    }

    /// Whether an engine broke the rules of the game, or a limit.
    pub fn has_violation(&self) -> bool {
        self.incidents.iter().any(|incident| incident.ending.is_violation())
            || self.engines.iter().any(|engine| !engine.usage.violations.is_empty())
    }
}

/// Reads the summary in `folder`, if it is of this `kind` of run.
pub(crate) fn load<T: DeserializeOwned>(
    folder: &Path,
    kind: &str,
    format: u32,
) -> Result<T, store::Error> {
    #[derive(Deserialize)]
    struct Head {
        kind: String,
    }

    let path = folder.join(FILE_NAME);
    if store::read_json::<Head>(&path, u32::MAX)?.kind != kind {
        return Err(store::Error::damaged(&path, format!("it does not describe a {kind}")));
    }
    store::read_json(&path, format)
}
