//! An independent referee for forced-capture chess matches.
//!
//! Its rules come from shakmaty and never from the engine, so the two share no mistakes.
#![allow(dead_code)]

mod book;
mod client;
mod position;
mod settings;
mod stats;
mod summary;
mod text;
mod time_control;

pub use book::{Book, BookError};
pub use client::{
    EngineError, EngineOption, Launch, Limit, OptionKind, Score, SearchReport, UciEngine,
};
pub use position::{ParsePositionError, StartPosition};
pub use settings::{Adjudication, EngineSpec, Protocol, Settings, Shard};
pub use stats::{Elo, EloModel, Sprt};
pub use summary::{
    BookSummary, Ending, EngineSummary, Incident, SprtSummary, SprtVerdict, Summary,
};
pub use time_control::{ParseTimeControlError, TimeControl};
