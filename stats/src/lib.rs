//! What measurements and games support saying. Nothing here touches a file, a process or a clock.

mod contrasts;
mod elo;
mod finding;
mod likelihood;
mod mean;
mod ratings;
mod sprt;
pub mod text;
mod warning;

pub use contrasts::{Contrast, Contrasts, percent, relative};
pub use elo::{Elo, Lead};
pub use finding::{Difference, Finding, Verdict};
pub use likelihood::PairCounts;
pub use mean::{Estimate, Interval, Mean, UsualVariance};
pub use ratings::{Encounter, Ratings};
pub use sprt::{EloModel, Sprt, SprtCourse, SprtVerdict};
pub use warning::{Warning, WarningKind, Warnings};
