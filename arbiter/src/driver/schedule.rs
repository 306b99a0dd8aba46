//! Which games a folder holds, and the engines and the opening of each.
//!
//! Games are numbered in pairs. Each pairing plays one pair before any plays its next, so a run
//! that is made longer keeps its numbers.

use std::borrow::Cow;
use std::collections::HashSet;

use stats::{Warning, WarningKind};

use super::{MatchError, within};
use crate::pgn::GameRecord;
use crate::rules::{Game, repetition_key};
use crate::{Book, BookSummary, Settings};

const GAME_LIMIT: usize = 10_000_000;

impl Settings {
    fn includes(&self, number: u32, pairings: u32) -> bool {
        let earlier_games = pair_of(number) / pairings * 2 + (number - 1) % 2;
        earlier_games < self.games
            && self.shard.is_none_or(|it| pair_of(number) % it.count.max(1) + 1 == it.index)
    }

    pub(crate) fn game_numbers(&self, pairings: u32) -> impl Iterator<Item = u32> {
        let last = self.games.saturating_add(self.games % 2).saturating_mul(pairings);
        (1..=last).filter(move |&number| self.includes(number, pairings))
    }
}

/// Games 1 and 2 are pair 0.
pub fn pair_of(number: u32) -> u32 {
    (number - 1) / 2
}

/// The engines of game `number`. The first has White in odd games.
pub fn pairing_of(number: u32, pairings: &[[usize; 2]]) -> [usize; 2] {
    pairings[pair_of(number) as usize % pairings.len()]
}

pub struct Schedule<'a> {
    pub settings: &'a Settings,
    book: Cow<'a, Book>,
    /// The book's positions, shuffled.
    openings: Vec<usize>,
    pairings: Vec<[usize; 2]>,
}

impl<'a> Schedule<'a> {
    pub fn new(
        book: &'a Book,
        settings: &'a Settings,
        pairings: Vec<[usize; 2]>,
    ) -> Result<Self, MatchError> {
        within("--games", settings.games as usize, 1, GAME_LIMIT / pairings.len())?;
        let problem = if settings.sprt.is_some() && settings.shard.is_some() {
            "a shard sees only its own games, so it cannot run --sprt; drop one of the two"
        } else if settings.game_numbers(pairings.len() as u32).next().is_none() {
            "this shard has no games; raise --games or use fewer shards"
        } else {
            let openings = shuffled(book, settings.seed);
            return Ok(Self { settings, book: Cow::Borrowed(book), openings, pairings });
        };
        Err(MatchError::Settings(problem.to_owned()))
    }

    /// Takes the book as the first release had it, if the run was `begun` with that.
    pub fn follow_book(&mut self, begun: &BookSummary) {
        if self.book_summary() != *begun
            && let Some(former) = self.book.in_first_release()
        {
            self.openings = shuffled(&former, self.settings.seed);
            self.book = Cow::Owned(former);
        }
    }

    pub fn includes(&self, number: u32) -> bool {
        self.settings.includes(number, self.pairings.len() as u32)
    }

    pub fn pairing(&self, number: u32) -> [usize; 2] {
        pairing_of(number, &self.pairings)
    }

    /// Each pairing goes through the whole book, from a place of its own.
    pub fn opening(&self, number: u32) -> Game {
        let (positions, pairings) = (self.openings.len(), self.pairings.len());
        let first = pair_of(number) as usize % pairings * (positions / pairings).max(1);
        let at = self.openings[(first + self.round(number)) % positions];
        self.book.opening(&self.book.positions[at]).game()
    }

    /// How many pairs the engines of game `number` play before it.
    fn round(&self, number: u32) -> usize {
        pair_of(number) as usize / self.pairings.len()
    }

    pub fn pending<'b>(&self, played: impl Iterator<Item = &'b GameRecord>) -> Vec<u32> {
        let played: HashSet<u32> = played.map(|game| game.number).collect();
        let numbers = self.settings.game_numbers(self.pairings.len() as u32);
        numbers.filter(|number| !played.contains(number)).collect()
    }

    pub fn book_summary(&self) -> BookSummary {
        let keys = self.openings.iter().map(|&at| repetition_key(&self.book.positions[at].0));
        let hash = keys.fold(0, |hash, key| mix(hash ^ key));
        BookSummary { positions: self.openings.len(), fingerprint: format!("{hash:016x}") }
    }

    /// A warning, if game `number` is played from an opening that an earlier pair had.
    pub fn repetition_warning(&self, number: u32) -> Option<Warning> {
        let positions = self.openings.len();
        (self.round(number) >= positions).then(|| {
            let fact = format!(
                "The book's {positions} position(s) are being reused. If games repeat, as they do \
                 at fixed nodes, the interval is too narrow."
            );
            Warning::new(WarningKind::RepeatedOpenings, fact).advising("Pass a larger --openings.")
        })
    }
}

fn shuffled(book: &Book, seed: u64) -> Vec<usize> {
    let mut order = Vec::from_iter(0..book.positions.len());
    order.sort_by_cached_key(|&at| mix(repetition_key(&book.positions[at].0) ^ mix(seed)));
    order
}

/// SplitMix64. A library's shuffle may change between releases, and a saved run must resume.
pub fn mix(value: u64) -> u64 {
    let value = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ (value >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ (value >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ (value >> 31)
}
