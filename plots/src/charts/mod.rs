//! Each chart is a pure function from records to a figure.

pub mod affinity;
pub mod comparison;
pub mod elo;
pub mod evaluation;
pub mod loss;
pub mod profile;
pub mod sweep;
pub mod values;
