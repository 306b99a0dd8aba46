//! Explains games: an engine scores each position, and the moves that cost most are marked.

mod annotate;
mod folder;
mod review;
mod scoring;
mod subject;

use std::path::Path;

pub use folder::AnalysisSummary;
use folder::Folder;
pub use review::{Advantage, Review, ReviewedMove};
use scoring::Scorer;
pub use subject::Subject;

use crate::{EngineError, EngineSpec, Launch, TimeControl};

/// Why an analysis could not go on. The games that were done are saved.
#[derive(Debug, thiserror::Error)]
pub enum AnalysisError {
    /// The engine failed.
    #[error(transparent)]
    Engine(#[from] EngineError),
    /// The folder holds something else.
    #[error(transparent)]
    Folder(#[from] store::Refusal),
    /// A file could not be read or written.
    #[error(transparent)]
    Store(#[from] store::Error),
}

/// What an analysis tells its caller as it goes.
pub enum AnalysisStep<'a> {
    /// One more position has its score.
    Position,
    /// A game has its review, perhaps from an earlier run.
    Game(&'a Review),
}

/// Analyses the `subjects` that `folder` still lacks, giving the engine `limit` for each position.
/// An interrupt is no error: the summary is then not finished.
pub fn analyse(
    subjects: &[Subject],
    engine: &EngineSpec,
    mut launch: Launch,
    limit: TimeControl,
    folder: &Path,
    mut observe: impl FnMut(AnalysisStep),
) -> Result<AnalysisSummary, AnalysisError> {
    let readable = (1..).zip(subjects).filter(|(_, subject)| subject.positions() > 0);
    let readable: Vec<(usize, &Subject)> = readable.collect();
    let (mut folder, saved) = Folder::open(folder)?;
    let mut summary = saved.unwrap_or_else(|| AnalysisSummary::new(engine, limit));
    let done = summary.reviews.len();
    let has_same_games = done <= readable.len()
        && summary.reviews.iter().zip(&readable).all(|(review, (number, subject))| {
            review.number == *number && review.identity == subject.identity()
        });
    let differences = [
        (summary.engine != *engine, "engine"),
        (summary.limit != limit, "limit"),
        (!has_same_games, "games"),
    ];
    folder.claim.require_same(differences.iter().find(|it| it.0).map(|it| it.1))?;

    launch.hold_to_build(summary.build.clone());
    let mut scorer = Scorer::start(engine, &launch, limit)?;
    let name = engine.name.as_deref().or(scorer.engine_name()).unwrap_or(&engine.command);
    (summary.engine_name, summary.build) = (crate::text::excerpt(name), launch.build());
    summary.reviews.iter().for_each(|review| observe(AnalysisStep::Game(review)));

    summary.finished = false;
    let outcome = readable[done..].iter().try_for_each(|&(number, subject)| {
        let evaluations = scorer.evaluate(&subject.played, || observe(AnalysisStep::Position))?;
        let review = Review::new(number, subject, &evaluations);
        if summary.reviews.len() == done {
            folder.save(&summary)?;
        }
        folder.append(&review)?;
        observe(AnalysisStep::Game(&review));
        summary.reviews.push(review);
        Ok(())
    });
    summary.finished = outcome.is_ok();
    if !summary.reviews.is_empty() {
        folder.save(&summary)?;
    }
    match outcome {
        Ok(()) | Err(AnalysisError::Engine(EngineError::Interrupted)) => Ok(summary),
        Err(error) => Err(error),
    }
}
