//! What can go wrong in making data and training.

use std::path::PathBuf;

/// Why data, a network or a book could not be made.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    #[error(transparent)]
    Store(#[from] store::Error),
    #[error(transparent)]
    Folder(#[from] store::Refusal),
    #[error(transparent)]
    Memory(#[from] engine::OutOfMemory),
    #[error("cannot build the network: {0}")]
    Network(#[from] engine::nnue::NetworkError),
    #[error("cannot start the threads: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
    #[error(
        "{} was made with {stored}, not {wanted}; repeat its settings or choose another folder",
        folder.display()
    )]
    OtherSettings { folder: PathBuf, stored: String, wanted: String },
    #[error("{} and {} hold the same games; give only one", .0.display(), .1.display())]
    SameGames(PathBuf, PathBuf),
    #[error(
        "{} was made with {stored}, but another shard of its run with {wanted}; give each run its own seed",
        folder.display()
    )]
    MismatchedShards { folder: PathBuf, stored: String, wanted: String },
    #[error(
        "{0} positions are too few to train on and hold some games out; make more with datagen"
    )]
    TooLittleData(usize),
    #[error("training diverged; lower the learning rate")]
    Diverged,
}
