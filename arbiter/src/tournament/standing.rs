//! One entrant's line of the standings.

use std::collections::BTreeMap;
use std::fmt;

use processes::Build;
use serde::{Deserialize, Serialize};
use stats::Elo;

use crate::driver::{Forfeit, Participant, Setup, Totals};
use crate::{Ending, EngineSpec, Incident, PreflightFailure, Tally, UsageTotals};

/// One entrant's games against one opponent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct HeadToHead {
    /// The entrant's points.
    pub points: f64,
    /// How many games they played.
    pub games: u32,
}

/// `3.5/4`, or `-` with no game.
impl fmt::Display for HeadToHead {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.games == 0 {
            out.write_str("-")
        } else {
            write!(out, "{}/{}", self.points, self.games)
        }
    }
}

/// An entrant and its results.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Standing {
    /// Its rank, from 1. Entrants that nothing separates share one.
    pub place: usize,
    /// The name in the PGN; no two are the same.
    pub name: String,
    /// Its place in the order of entry, from 0.
    pub entrant: usize,
    /// One for a win, and half for a draw.
    pub points: f64,
    /// Sonneborn-Berger's sum, which ranks equal points in a round-robin.
    #[serde(default)]
    pub tie_break: Option<f64>,
    /// Games played or forfeited.
    pub games: u32,
    /// Games won.
    pub wins: u32,
    /// Games drawn.
    pub draws: u32,
    /// Games lost.
    pub losses: u32,
    /// Its Elo over the average entrant; `None` before its first game.
    pub rating: Option<Elo>,
    /// Whether it is one of those whose average the ratings are counted from.
    #[serde(default)]
    pub is_in_average: Option<bool>,
    /// Its row of the crosstable, in the order of the standings.
    pub against: Vec<HeadToHead>,
    /// The most memory that its processes held together; `None` if none of its games was measured.
    pub peak_memory_mib: Option<f64>,
    /// Each rule or limit that it broke, with evidence. Each continues a sentence after its name.
    pub violations: Vec<String>,
    /// The games that it forfeited, by ending.
    pub forfeits: BTreeMap<Ending, u32>,
    /// What its processes used.
    pub usage: UsageTotals,
    /// Set if it failed the latest pre-flight.
    pub preflight: Option<PreflightFailure>,
    /// How it was run.
    pub spec: EngineSpec,
    /// The SHA-256 of each file that ran.
    pub build: Build,
}

impl Standing {
    /// Before ranking, which gives it its place, its rating and its row of the crosstable.
    pub(super) fn of(entrant: usize, setup: &Setup, tally: &Tally) -> Self {
        let Participant { name, spec, build, preflight } = setup.roster.players[entrant].clone();
        let Totals { wins, draws, losses, usage, .. } = tally.players[entrant].clone();
        let mut forfeits = BTreeMap::<Ending, Vec<&Forfeit>>::new();
        for forfeit in tally.forfeits.iter().filter(|it| it.players.contains(&entrant)) {
            forfeits.entry(forfeit.incident.ending).or_default().push(forfeit);
        }
        let broken_limits = usage.violations.iter().map(ToString::to_string);
        Self {
            place: 0,
            name,
            entrant,
            points: f64::from(wins) + f64::from(draws) / 2.0,
            games: wins + draws + losses,
            wins,
            draws,
            losses,
            tie_break: None,
            rating: None,
            is_in_average: None,
            against: Vec::new(),
            peak_memory_mib: usage.peak_memory_mib,
            violations: broken_limits
                .chain(forfeits.values().filter_map(|it| broken_rule(it)))
                .collect(),
            forfeits: forfeits
                .iter()
                .map(|(&ending, games)| (ending, games.len() as u32))
                .collect(),
            usage,
            preflight,
            spec,
            build,
        }
    }
}

/// From an entrant's `forfeits` of one kind.
fn broken_rule(forfeits: &[&Forfeit]) -> Option<String> {
    // A void game does not say why, so any other is the better example.
    let first = forfeits.iter().min_by_key(|it| (it.players.len(), it.incident.game))?;
    let Incident { game, ending, detail, .. } = &first.incident;
    ending.is_offence().then(|| match forfeits.len() {
        1 => format!("forfeited game {game} by {ending}: {detail}"),
        games => format!("forfeited {games} games by {ending}, such as game {game}: {detail}"),
    })
}
