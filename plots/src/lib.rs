//! Charts and reports drawn from saved records. Nothing here measures.

mod charts;
mod draw;
mod text;

pub use charts::loss::{EpochLoss, write_loss_chart};
pub use charts::sweep::nps::write_nps_chart;

/// Why a chart or report could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written.
    #[error(transparent)]
    Store(#[from] store::Error),
    /// The drawing library refused.
    #[error("cannot draw the chart: {0}")]
    Drawing(String),
}

impl Error {
    fn drawing(cause: impl ToString) -> Self {
        Self::Drawing(cause.to_string())
    }
}
