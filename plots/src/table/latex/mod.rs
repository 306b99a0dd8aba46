//! Tables and words for a paper. Lengths are TeX's points, in the standard classes' 10-point type.

mod fitted;
mod words;

pub use fitted::Fitted;
pub use words::{FIND_PICTURES, Pictures, width};

pub const POINTS_PER_MILLIMETRE: f64 = 72.27 / 25.4;
