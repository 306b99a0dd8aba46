//! An independent referee for forced-capture chess matches.
//!
//! Its rules come from shakmaty and never from the engine, so the two share no mistakes.

// The lab reads /proc, so elsewhere this crate is empty.
#![cfg(target_os = "linux")]

mod analysis;
mod audit;
mod book;
mod client;
mod clock;
mod input;
mod limit;
mod opening;
mod pgn;
mod play;
mod position;
mod proof;
mod recipe;
mod rules;
mod run;
mod settings;
pub mod spsa;
mod summary;
mod text;
mod time_control;
mod tournament;
mod usage;
mod words;

pub use analysis::{
    Advantage, AnalysisError, AnalysisStep, AnalysisSummary, Review, ReviewedMove, Subject, analyse,
};
pub use audit::{AuditedGame, FaultyMove, Irregularity, audit};
pub use book::{Book, BookError};
pub use client::fuzzing::read_engine_output;
pub use client::{EngineError, EngineOption, Launch, OptionKind, Score, SearchReport, UciEngine};
pub use input::{decode_text, open_text};
pub use limit::Limit;
pub use opening::Opening;
pub use position::{ParsePositionError, StartPosition};
pub use recipe::BookRecipe;
pub use rules::{Game, legal_moves, read_uci_move};
pub use run::{Coach, Match, MatchError, Venue, merge};
pub use settings::{Adjudication, EngineSpec, Protocol, Settings, Shard};
pub use summary::{
    BookSummary, Ending, EngineSummary, Incident, MatchSummary, SprtSummary, SprtVerdict,
};
pub use time_control::{ParseTimeControlError, TimeControl};
pub use tournament::{
    Entrant, HeadToHead, PreflightFailure, Standing, Tournament, TournamentEvent, TournamentSummary,
};
pub use usage::{Resource, UsageTotals, Violation};
pub use words::{ParseSettingError, parse_sprt};
