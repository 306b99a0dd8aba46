//! Explains games: an engine scores each position, and the moves that cost most are marked.

mod advantage;
mod annotate;
mod folder;
mod judgement;
mod review;
mod scoring;
mod subject;

use std::path::Path;

pub use advantage::Advantage;
pub use folder::AnalysisSummary;
use folder::Folder;
pub use judgement::ReviewedMove;
pub use review::{RankedLine, Review};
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
/// Without a folder, nothing is saved. An interrupt is no error: the summary is then not finished.
pub fn analyse(
    subjects: &[Subject],
    engine: &EngineSpec,
    mut launch: Launch,
    limit: TimeControl,
    folder: Option<&Path>,
    mut observe: impl FnMut(AnalysisStep),
) -> Result<AnalysisSummary, AnalysisError> {
    let readable = Vec::from_iter(subjects.iter().filter(|subject| subject.positions() > 0));
    let mut summary = AnalysisSummary::new(engine, limit);
    let mut folder = folder.map(|path| resume(path, &mut summary, &readable)).transpose()?;
    let done = summary.reviews.len();
    summary.finished = false;

    launch.hold_to_build(summary.build.clone());
    let mut scorer = match Scorer::start(engine, &launch, limit) {
        Err(EngineError::Interrupted) => return Ok(summary),
        started => started?,
    };
    let name = engine.name.as_deref().or(scorer.engine_name()).unwrap_or(&engine.command);
    (summary.engine_name, summary.build) = (crate::text::excerpt(name), launch.build());
    summary.reviews.iter().for_each(|review| observe(AnalysisStep::Game(review)));

    let outcome = readable[done..].iter().try_for_each(|subject| {
        let on_position = || observe(AnalysisStep::Position);
        let review = match subject.lines {
            None => Review::new(subject, &scorer.evaluate(&subject.played, on_position)?),
            Some(lines) => {
                let ranked = scorer.rank(&subject.played, on_position)?;
                Review::ranking(subject, &ranked[..lines.clamp(1, ranked.len())])
            }
        };
        if let Some(folder) = &mut folder {
            if summary.reviews.len() == done {
                folder.save(&summary)?;
            }
            folder.append(&review)?;
        }
        observe(AnalysisStep::Game(&review));
        summary.reviews.push(review);
        Ok(())
    });
    summary.finished = outcome.is_ok();
    if let Some(folder) = folder.as_mut().filter(|_| !summary.reviews.is_empty()) {
        folder.save(&summary)?;
    }
    match outcome {
        Ok(()) | Err(AnalysisError::Engine(EngineError::Interrupted)) => Ok(summary),
        Err(error) => Err(error),
    }
}

/// Claims `path`, and puts any analysis that it holds in place of the empty `summary`.
fn resume(
    path: &Path,
    summary: &mut AnalysisSummary,
    subjects: &[&Subject],
) -> Result<Folder, AnalysisError> {
    let (mut folder, saved) = Folder::open(path)?;
    let Some(mut saved) = saved else { return Ok(folder) };
    let has_same_games = saved.reviews.len() <= subjects.len()
        && saved
            .reviews
            .iter()
            .zip(subjects)
            .all(|(it, subject)| it.identity == subject.identity());
    let is_ranking = subjects.iter().any(|subject| subject.lines.is_some());
    let differences = [
        (saved.engine != summary.engine, "engine"),
        (saved.limit != summary.limit, "limit"),
        (!has_same_games, if is_ranking { "position or --lines" } else { "games" }),
    ];
    folder.claim.require_same(differences.iter().find(|it| it.0).map(|it| it.1))?;

    // A stored review may have been numbered by its place among all the games that were given.
    let mut is_renumbered = false;
    for (review, subject) in saved.reviews.iter_mut().zip(subjects) {
        let number = subject.number.unwrap_or(review.number);
        is_renumbered |= std::mem::replace(&mut review.number, number) != number;
    }
    if is_renumbered {
        folder.rewrite(&saved.reviews)?;
    }
    *summary = saved;
    Ok(folder)
}
