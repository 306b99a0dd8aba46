//! What a run knows beyond its games. It resumes, and shards merge, only where this agrees.

use std::collections::BTreeSet;

use processes::Build;
use serde::{Deserialize, Serialize};
use stats::Warnings;

use super::{Plan, PreflightFailure};
use crate::text::excerpt;
use crate::{EngineSpec, Settings};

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
    pub(crate) fn pairings(self, entrants: usize) -> Vec<[usize; 2]> {
        let at_distance = |distance: usize| {
            let firsts = 0..if self == Self::Gauntlet { 1 } else { entrants - distance };
            firsts.map(
                move |it| if distance % 2 == 1 { [it, it + distance] } else { [it + distance, it] },
            )
        };
        (1..entrants).flat_map(at_distance).collect()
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
pub struct Participant {
    /// The name in the PGN; no two are the same.
    pub name: String,
    pub spec: EngineSpec,
    pub build: Build,
    pub preflight: Option<PreflightFailure>,
}

#[derive(Clone, Debug)]
pub struct Setup {
    pub format: Format,
    /// In the order of entry.
    pub players: Vec<Participant>,
    pub conditions: Conditions,
}

impl Setup {
    pub(super) fn new(plan: &Plan, book: BookSummary) -> Self {
        let participant = |spec: &EngineSpec| Participant {
            name: excerpt(spec.name.as_ref().unwrap_or(&spec.command)),
            spec: spec.clone(),
            build: Build::default(),
            preflight: None,
        };
        Self {
            format: plan.format,
            players: plan.entrants.iter().map(|entrant| participant(&entrant.spec)).collect(),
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
        &self.players[player].name
    }

    pub(super) fn pairings(&self) -> Vec<[usize; 2]> {
        self.format.pairings(self.players.len())
    }

    /// Takes the engines' own names where the user gave none, and numbers those that are alike.
    pub(super) fn name_players(&mut self, own_names: Vec<Option<String>>) {
        for (player, own_name) in self.players.iter_mut().zip(own_names) {
            if let (None, Some(own_name)) = (&player.spec.name, own_name) {
                player.name = own_name;
            }
        }
        loop {
            let alike = Vec::from_iter((0..self.players.len()).filter(|&it| self.needs_number(it)));
            if alike.is_empty() {
                return;
            }
            alike.into_iter().for_each(|it| self.players[it].name += &format!(" ({})", it + 1));
        }
    }

    /// A name that the user gave is kept, unless they gave it twice.
    fn needs_number(&self, player: usize) -> bool {
        let own = &self.players[player];
        let namesakes = self.players.iter().filter(|other| other.name == own.name);
        namesakes.filter(|other| own.spec.name.is_none() || other.spec.name.is_some()).count() > 1
    }

    /// What keeps the games of `other` from being pooled with these. A run may be made longer.
    pub(super) fn difference(&self, other: &Self) -> Option<&'static str> {
        let spec_differs = |at: usize| self.players[at].spec != other.players[at].spec;
        let other_entrants =
            self.players.len() != other.players.len() || (0..self.players.len()).any(spec_differs);
        let (ours, theirs) = (&self.conditions.settings, &other.conditions.settings);
        let entrants = match self.format {
            Format::Match if spec_differs(0) => "first engine",
            Format::Match => "second engine",
            Format::RoundRobin | Format::Gauntlet => "entrants",
        };
        let differences = [
            (other_entrants, entrants),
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

    /// Keeps what an `earlier` sitting of the run learnt.
    pub(super) fn take_over(&mut self, earlier: Self) {
        self.players = earlier.players;
        let settings = self.conditions.settings.clone();
        self.conditions = Conditions { settings, ..earlier.conditions };
    }
}
