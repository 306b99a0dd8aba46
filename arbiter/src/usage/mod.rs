//! What an entrant used, over its whole process tree, and the limits that it broke.

mod account;
mod game;
mod totals;

pub use account::{Account, Turn};
pub use game::GameUsage;
pub use totals::{Resource, UsageTotals, Violation};
