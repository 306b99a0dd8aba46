//! Which game has which number.
//!
//! Games are numbered in pairs. Each pairing plays one pair before any plays its next, so a run that
//! is made longer keeps its numbers. A change to the list of entrants numbers on from the last game
//! that the list before it was due to play, so no number ever changes its meaning.

use std::collections::HashMap;

use super::Setup;
use crate::Shard;

/// Games 1 and 2 are pair 0.
pub fn pair_of(number: u32) -> u32 {
    (number - 1) / 2
}

pub struct Pairing {
    /// The first has White in odd games.
    pub players: [usize; 2],
    /// Its place among the pairings of the list that first had it, and how many those were.
    pub place: (usize, usize),
    rounds: u32,
    /// Whether the present list has it.
    counts: bool,
}

pub struct Fixtures {
    pairings: Vec<Pairing>,
    /// For each pair of games: its pairing, and how many pairs that plays before it.
    pairs: Vec<(u32, u32)>,
    games_per_pairing: u32,
    shard: Option<Shard>,
}

impl Fixtures {
    pub fn new(setup: &Setup) -> Self {
        let (roster, settings) = (&setup.roster, &setup.conditions.settings);
        let (games_per_pairing, shard) = (settings.games, settings.shard);
        let mut fixtures =
            Self { pairings: Vec::new(), pairs: Vec::new(), games_per_pairing, shard };
        let mut known = HashMap::new();
        let earlier = roster.earlier_lists.iter().map(|list| (&list.entrants, list.games));
        for (entrants, games) in earlier.chain([(&roster.list, games_per_pairing)]) {
            fixtures.add_list(setup.format.pairings(entrants), games, &mut known);
        }
        fixtures
    }

    /// `known` finds a pairing by its players, the lower first.
    fn add_list(
        &mut self,
        list: Vec<[usize; 2]>,
        games: u32,
        known: &mut HashMap<[usize; 2], usize>,
    ) {
        self.pairings.iter_mut().for_each(|pairing| pairing.counts = false);
        let mut listed = Vec::new();
        for (place, &players @ [one, other]) in list.iter().enumerate() {
            let index = *known.entry([one.min(other), one.max(other)]).or_insert_with(|| {
                self.pairings.push(Pairing {
                    players,
                    place: (place, list.len()),
                    rounds: 0,
                    counts: true,
                });
                self.pairings.len() - 1
            });
            self.pairings[index].counts = true;
            listed.push(index);
        }
        for round in 0..games.div_ceil(2) {
            for &index in &listed {
                if self.pairings[index].rounds == round {
                    self.pairs.push((index as u32, round));
                    self.pairings[index].rounds += 1;
                }
            }
        }
    }

    /// Whether this folder has a game of this number, be it one that no longer counts.
    pub fn includes(&self, number: u32) -> bool {
        let is_in_shard = |it: Shard| pair_of(number) % it.count.max(1) + 1 == it.index;
        (pair_of(number) as usize) < self.pairs.len()
            && (self.round(number) * 2 + (number - 1) % 2 < self.games_per_pairing
                || !self.counts(number))
            && self.shard.is_none_or(is_in_shard)
    }

    /// Whether the present list has both players of the game.
    pub fn counts(&self, number: u32) -> bool {
        self.pairing(number).counts
    }

    pub fn pairing(&self, number: u32) -> &Pairing {
        &self.pairings[self.pairs[pair_of(number) as usize].0 as usize]
    }

    /// How many pairs the players of game `number` play before it.
    pub fn round(&self, number: u32) -> u32 {
        self.pairs[pair_of(number) as usize].1
    }

    /// The games that this folder holds once it is finished.
    pub fn due(&self) -> impl Iterator<Item = u32> {
        (1..=2 * self.pairs.len() as u32)
            .filter(|&number| self.includes(number) && self.counts(number))
    }
}
