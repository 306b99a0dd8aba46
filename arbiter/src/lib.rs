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
mod driver;
mod ending;
mod head_to_head;
mod input;
mod limit;
mod opening;
mod pgn;
mod play;
mod position;
mod proof;
mod recipe;
mod rules;
mod scoresheet;
mod settings;
pub mod spsa;
mod text;
mod time_control;
mod tournament;
mod usage;
mod words;

pub use analysis::{
    Advantage, AnalysisError, AnalysisStep, AnalysisSummary, RankedLine, Review, ReviewedMove,
    Subject, analyse,
};
pub use audit::{AuditedGame, FaultyMove, Irregularity, audit};
pub use book::{Book, BookError};
pub use client::fuzzing::read_engine_output;
pub use client::{
    EngineError, EngineOption, Launch, OptionKind, Score, SearchReport, Searcher, UciEngine,
};
pub use driver::{
    BookSummary, Check, Conditions, Entrant, Event, Format, MatchError, Participant, Plan,
    PreflightFailure, Tally, Venue,
};
pub use ending::{Ending, Incident};
pub use head_to_head::{EngineSummary, MatchSummary};
pub use input::{decode_text, open_text};
pub use limit::Limit;
pub use opening::Opening;
pub use pgn::Remarks;
pub use position::{ParsePositionError, StartPosition};
pub use processes::Build;
pub use recipe::BookRecipe;
pub use rules::{Game, legal_moves, read_uci_move};
pub use scoresheet::{
    Diagram, Fault, Line, Listing, Note, Ply, Purpose, SavedGames, Scoresheet, Step,
};
pub use settings::{Adjudication, EngineSpec, Protocol, Settings, Shard};
pub use time_control::{ParseTimeControlError, TimeControl};
pub use tournament::{HeadToHead, Standing, TournamentSummary, Withdrawn};
pub use usage::{Refereeing, Resource, UsageTotals, Violation};
pub use words::{ParseSettingError, parse_sprt};
