//! A match between two thread counts of the swept engine, on the sweep's cores.

use std::path::Path;
use std::sync::Arc;

use arbiter::{Book, EngineSpec, Entrant, Event, Format, MatchSummary, Plan, Settings, Venue};

use super::LiveEngine;
use crate::Duel;
use crate::schedule::Fault;
use stats::Interval;

/// `counts` are the rival's and the pick's.
pub(super) fn play(
    live: &LiveEngine,
    counts: [u32; 2],
    folder: &Path,
    on_game: &mut dyn FnMut(u32),
) -> Result<Duel, Fault> {
    let engines = counts.map(|threads| {
        let mut engine = EngineSpec::new(&live.plan.command);
        engine.name = Some(crate::threads(threads));
        engine.options = live.options_at(threads);
        engine.root_filter = live.method.root_filter;
        engine
    });
    let settings = Settings::new(live.method.confirm_games, Some(live.plan.confirm_tc));
    let venue = Venue {
        cores: Some(live.place.choice()),
        patience: live.launch.patience,
        interrupt: Arc::clone(&live.launch.interrupt),
        ..Venue::default()
    };
    let (entrants, book) = (Entrant::numbered(engines), Book::embedded());
    let plan = Plan { entrants, format: Format::Match, settings, book, venue };
    let played = MatchSummary::play(&plan, folder, |event| {
        if let Event::Played(tally) = event {
            on_game(tally.games().0);
        }
    });
    let played = played.map_err(|cause| Fault::Failed(cause.to_string()))?;
    let elo = played.elo.filter(|_| played.finished).ok_or(Fault::Interrupted)?;
    let illegal_games = played.incidents.iter().filter(|it| it.ending.is_violation()).count();
    Ok(Duel {
        threads: counts[0],
        against_threads: counts[1],
        games: played.games(),
        elo: elo.estimate.or(elo.low).or(elo.high).unwrap_or_default(),
        elo_interval: elo.low.zip(elo.high).map(|(low, high)| Interval { low, high }),
        rival_wins: illegal_games == 0 && elo.low.is_some_and(|low| low > 0.0),
        illegal_games,
        folder: String::new(),
    })
}
