//! What an entrant used, over its whole process tree, and the limits that it broke.

mod account;
mod game;
mod ledger;
mod pause;
mod stopwatch;
mod taken;
mod totals;

pub use account::Account;
pub use game::GameUsage;
pub use stopwatch::Timed;
pub use totals::{Refereeing, Resource, UsageTotals, Violation};
