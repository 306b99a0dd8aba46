//! Everyone who has played in a run, and who plays now.

use std::ops::Range;

use processes::Build;
use serde::{Deserialize, Serialize};

use super::{Entrant, MatchError, PreflightFailure};
use crate::EngineSpec;
use crate::text::excerpt;

/// One build of one entrant.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Participant {
    /// The name in the PGN. No two on the list have the same.
    pub name: String,
    /// How it is run.
    pub spec: EngineSpec,
    /// The SHA-256 of each file that ran.
    pub build: Build,
    /// Set if it failed the latest pre-flight.
    pub preflight: Option<PreflightFailure>,
}

impl Participant {
    fn new(spec: &EngineSpec) -> Self {
        let name = excerpt(spec.name.as_ref().unwrap_or(&spec.command));
        Self { name, spec: spec.clone(), build: Build::default(), preflight: None }
    }

    /// Takes the name that the engine gives itself, unless the user gave it one.
    pub(super) fn take_own_name(&mut self, own_name: Option<String>) {
        if let (None, Some(own_name)) = (&self.spec.name, own_name) {
            self.name = own_name;
        }
    }

    fn is_called(&self, name: &str) -> bool {
        self.name.to_lowercase() == excerpt(name).to_lowercase()
    }
}

/// A list of entrants that has since been changed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EarlierList {
    pub entrants: Vec<usize>,
    /// Those of each pairing.
    pub games: u32,
}

#[derive(Clone, Debug)]
pub struct Roster {
    /// In the order of entry. Nobody is ever removed.
    pub players: Vec<Participant>,
    /// Those who play now.
    pub list: Vec<usize>,
    pub earlier_lists: Vec<EarlierList>,
}

/// What the organiser asks of a tournament that has begun.
pub struct Amendment<'a> {
    pub entrants: &'a [Entrant],
    /// The names of those whose mended build takes the place of the one that has played.
    pub replaced: &'a [String],
    /// Whether the first place on the list is a part of the pairings.
    pub is_gauntlet: bool,
    /// The games of each pairing that were due so far.
    pub earlier_games: u32,
}

impl Roster {
    pub fn new(entrants: &[Entrant]) -> Self {
        let players = entrants.iter().map(|entrant| Participant::new(&entrant.spec)).collect();
        Self { players, list: (0..entrants.len()).collect(), earlier_lists: Vec::new() }
    }

    /// Whether every list names two players or more, each once.
    pub fn is_sound(&self) -> bool {
        let mut lists = self.earlier_lists.iter().map(|list| &list.entrants).chain([&self.list]);
        let is_once = |list: &[usize], at: usize| !list[..at].contains(&list[at]);
        lists.all(|list| {
            list.len() > 1
                && (0..list.len()).all(|at| list[at] < self.players.len() && is_once(list, at))
        })
    }

    pub fn has_same_entries_as(&self, other: &Self) -> bool {
        let mut both = self.players.iter().zip(&other.players);
        (self.players.len(), &self.list, &self.earlier_lists)
            == (other.players.len(), &other.list, &other.earlier_lists)
            && both.all(|(one, other)| one.spec.is_same_as(&other.spec))
    }

    /// Whether any of `entrants` plays now. If none does, they are another tournament.
    pub fn knows_any_of(&self, entrants: &[Entrant]) -> bool {
        entrants.iter().any(|entrant| self.find(&entrant.spec, &self.list).is_some())
    }

    /// Makes the list that of the `amendment`. `has_changed` starts a player to see if it is another build.
    pub fn amend(
        &mut self,
        amendment: Amendment,
        has_changed: impl Fn(&Participant) -> Result<bool, MatchError>,
    ) -> Result<(), MatchError> {
        let Amendment { entrants, replaced, is_gauntlet, earlier_games } = amendment;
        if let Some(name) =
            replaced.iter().find(|name| !self.players.iter().any(|it| it.is_called(name)))
        {
            return Err(MatchError::Settings(format!("--replace: no entrant is called {name:?}")));
        }
        // One that was withdrawn may come back, as its latest build.
        let withdrawn = (0..self.players.len()).rev().filter(|player| !self.list.contains(player));
        let mut unclaimed = Vec::from_iter(self.list.iter().copied().chain(withdrawn));
        let mut list = Vec::new();
        for entrant in entrants {
            let Some(known) = self.find(&entrant.spec, &unclaimed) else {
                list.push(self.enter(Participant::new(&entrant.spec)));
                continue;
            };
            unclaimed.retain(|&player| player != known);
            let (player, name) = (&self.players[known], self.players[known].name.clone());
            let (is_same, is_replaced) = (
                player.spec.is_same_as(&entrant.spec),
                replaced.iter().any(|it| player.is_called(it)),
            );
            if !is_same && !is_replaced {
                let problem = format!(
                    "its settings are not those that {name} has played with; restore them, or pass \
                     --replace {name:?} to play its games again"
                );
                return Err(entrant.refuse("name", problem));
            }
            // The same command must resume, and must not give a replacement a second try.
            let is_replacement = self.players[..known].iter().any(|earlier| earlier.name == name);
            let stays = !is_replaced || is_replacement && is_same && !has_changed(player)?;
            list.push(if stays {
                known
            } else {
                self.enter(Participant { name, ..Participant::new(&entrant.spec) })
            });
        }
        let is_unchanged = list.len() == self.list.len()
            && list.iter().all(|player| self.list.contains(player))
            && (!is_gauntlet || list[0] == self.list[0]);
        if !is_unchanged {
            let entrants = std::mem::replace(&mut self.list, list);
            self.earlier_lists.push(EarlierList { entrants, games: earlier_games });
        }
        Ok(())
    }

    /// An entrant is known by the name that it was given, or else by how it is run.
    fn find(&self, spec: &EngineSpec, among: &[usize]) -> Option<usize> {
        among.iter().copied().find(|&player| match &spec.name {
            Some(name) => self.players[player].is_called(name),
            None => self.players[player].spec.is_same_as(spec),
        })
    }

    fn enter(&mut self, player: Participant) -> usize {
        self.players.push(player);
        self.players.len() - 1
    }

    /// Numbers those of the `newcomers` that have a namesake.
    pub fn tell_apart(&mut self, newcomers: Range<usize>) {
        loop {
            let needs_number = |&player: &usize| {
                let is_named = |it: usize| self.players[it].spec.name.is_some();
                // A name that the user gave goes before one that an engine gave itself.
                let yields_to =
                    |other| !is_named(player) || is_named(other) || !newcomers.contains(&other);
                let mut namesakes = self
                    .list
                    .iter()
                    .filter(|&&it| self.players[it].name == self.players[player].name);
                namesakes.any(|&other| other != player && yields_to(other))
            };
            let alike = Vec::from_iter(newcomers.clone().filter(needs_number));
            if alike.is_empty() {
                return;
            }
            alike.into_iter().for_each(|it| self.players[it].name += &format!(" ({})", it + 1));
        }
    }
}
