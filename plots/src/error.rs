//! What can go wrong between a folder and a file.

use std::path::PathBuf;

/// Why a chart or report could not be made.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file could not be read or written.
    #[error(transparent)]
    Store(#[from] store::Error),
    /// A file was given in place of a folder.
    #[error("{} is a file; name the folder that holds the run", .0.display())]
    NotAFolder(PathBuf),
    /// A folder has nothing to draw.
    #[error("found no sweep, comparison, match, tournament, tuning run, training run, analysis, profile or monitor log in or below {}; name a folder that was given to --out", .0.display())]
    NoRuns(PathBuf),
    /// The search found more runs than one report can hold.
    #[error("found more than {0} runs; name the folders that you want")]
    TooManyRuns(usize),
    /// No run has a chart that the user asked for.
    #[error("these runs have no chart named {name:?}; they have: {offered}")]
    NoSuchChart {
        /// What was asked for.
        name: String,
        /// What there is.
        offered: String,
    },
    /// A paper was asked for in pixels, or with a column too narrow for its words.
    #[error("a paper's --size is the width of its column, from 60mm to 250mm, as in 85mm")]
    NoColumn,
    /// A file of the report's name came from elsewhere.
    #[error("{} was not written by this command; move it, or pass --out with another folder", .0.display())]
    NotOurs(PathBuf),
    /// The drawing library refused.
    #[error("cannot draw the chart: {0}")]
    Drawing(String),
}

impl Error {
    pub(crate) fn drawing(cause: impl ToString) -> Self {
        Self::Drawing(cause.to_string())
    }
}
