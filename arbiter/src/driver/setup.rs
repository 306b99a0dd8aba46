//! What a run knows beyond its games. It resumes, and shards merge, only where this agrees.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use stats::Warnings;

use super::{Plan, Roster, Tally};
use crate::Settings;

/// Who meets whom.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Two engines. One that cannot start is an error, where in a tournament it forfeits.
    Match,
    /// Everyone meets everyone.
    RoundRobin,
    /// The first entrant plays the others, and they do not play each other.
    Gauntlet,
}

impl Format {
    /// Neighbours in the list meet first, so that everyone plays early. Who begins with White
    /// alternates, which evens out the colours of an odd number of games.
    pub(super) fn pairings(self, entrants: &[usize]) -> Vec<[usize; 2]> {
        let at_distance = |distance: usize| {
            let firsts = 0..if self == Self::Gauntlet { 1 } else { entrants.len() - distance };
            let meet = move |it: usize| {
                if distance % 2 == 1 { [it, it + distance] } else { [it + distance, it] }
            };
            firsts.map(move |first| meet(first).map(|place| entrants[place]))
        };
        (1..entrants.len()).flat_map(at_distance).collect()
    }
}

/// Identifies the openings, wherever their file is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BookSummary {
    /// How many positions.
    pub positions: usize,
    /// A hash of the positions in order.
    pub fingerprint: String,
}

/// How and where the games of a run were played.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Conditions {
    /// The rules. Their `games` are those of each pairing.
    pub settings: Settings,
    /// The openings.
    pub book: BookSummary,
    /// The cores of each simultaneous game in the latest run, as a list or `none`.
    pub game_cores: Vec<String>,
    /// Every kind of processor that games were played on, where the system names it.
    #[serde(default)]
    pub processors: BTreeSet<String>,
    /// What may make the result unfair.
    #[serde(flatten)]
    pub warnings: Warnings,
}

#[derive(Clone, Debug)]
pub struct Setup {
    pub format: Format,
    pub roster: Roster,
    pub conditions: Conditions,
}

impl Setup {
    pub(super) fn new(plan: &Plan, book: BookSummary) -> Self {
        Self {
            format: plan.format,
            roster: Roster::new(&plan.entrants),
            conditions: Conditions {
                settings: plan.settings.clone(),
                book,
                game_cores: Vec::new(),
                processors: BTreeSet::new(),
                warnings: Warnings::default(),
            },
        }
    }

    pub(super) fn name(&self, player: usize) -> &str {
        &self.roster.players[player].name
    }

    /// The conditions, with a warning if the `tally` has left games out of its evidence.
    pub fn conditions_of(&self, tally: &Tally) -> Conditions {
        let mut conditions = self.conditions.clone();
        conditions.warnings.extend(tally.repetition_warning());
        conditions
    }

    /// What keeps the games of `other` from being pooled with these. A run may be made longer, and
    /// a tournament's entrants may change.
    pub(super) fn difference(&self, other: &Self) -> Option<&'static str> {
        let engine_differs = |at: usize| {
            let [one, other] = [self, other].map(|setup| &setup.roster.players[at].spec);
            self.format == Format::Match && !one.is_same_as(other)
        };
        let (ours, theirs) = (&self.conditions.settings, &other.conditions.settings);
        let differences = [
            (engine_differs(0), "first engine"),
            (engine_differs(1), "second engine"),
            (self.format != other.format, "use of --gauntlet"),
            (ours.time_control != theirs.time_control, "time control"),
            (ours.seed != theirs.seed, "seed"),
            (self.conditions.book != other.conditions.book, "openings"),
            (ours.shard != theirs.shard, "shard"),
            (ours.sprt != theirs.sprt, "SPRT"),
            (ours.max_memory_mib != theirs.max_memory_mib, "memory limit"),
            (
                *ours != Settings { games: ours.games, ..theirs.clone() },
                "adjudication or time margin",
            ),
        ];
        differences.into_iter().find_map(|(differs, what)| differs.then_some(what))
    }
}
