//! Results for the terminal, charts and reports, all from saved records. Nothing here measures.
//!
//! Each [`Kind`] of run gives its finding, figures and tables once. `draw` renders a figure, and
//! `table` renders the rest. [`Runs`] finds saved runs, and writes their files or one report.

// The lab reads /proc, so elsewhere this crate is empty.
#![cfg(target_os = "linux")]

mod advice;
mod board;
mod draw;
mod error;
mod files;
mod kinds;
mod outline;
mod paper;
mod report;
mod runs;
mod table;

pub use draw::{Format, Size, Style, Theme};
pub use error::Error;
pub use kinds::watch::{Watch, facts as watch_facts};
pub use kinds::{Chart, Games, Kind};
pub use report::{MOST_GAMES, Report};
pub use runs::Runs;
pub use table::terminal::blocks as for_terminal;
pub use table::{Block, Cell, Digits, Link, Table};
