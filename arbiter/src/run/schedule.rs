//! Which games a folder holds, and the opening of each.

use std::collections::HashSet;

use crate::rules::{Game, repetition_key};
use crate::{Book, BookSummary, Settings, StartPosition};

impl Settings {
    /// The number of games in this shard, or in the whole match.
    pub fn games_here(&self) -> u32 {
        self.game_numbers().count() as u32
    }

    pub(super) fn includes(&self, number: u32) -> bool {
        (1..=self.games).contains(&number)
            && self
                .shard
                .is_none_or(|shard| pair_of(number) % shard.count.max(1) + 1 == shard.index)
    }

    fn game_numbers(&self) -> impl Iterator<Item = u32> {
        (1..=self.games).filter(|&number| self.includes(number))
    }
}

/// Games 1 and 2 are pair 0.
pub fn pair_of(number: u32) -> u32 {
    (number - 1) / 2
}

pub struct Schedule<'a> {
    book: &'a Book,
    openings: Vec<&'a StartPosition>,
    settings: &'a Settings,
}

impl<'a> Schedule<'a> {
    pub fn new(book: &'a Book, settings: &'a Settings) -> Self {
        let mut openings: Vec<_> = book.positions.iter().collect();
        openings.sort_by_cached_key(|opening| mix(repetition_key(&opening.0) ^ mix(settings.seed)));
        Self { book, openings, settings }
    }

    pub fn opening(&self, number: u32) -> Game {
        self.book.opening(self.openings[pair_of(number) as usize % self.openings.len()]).game()
    }

    pub fn pending(&self, played: impl Iterator<Item = u32>) -> Vec<u32> {
        let played: HashSet<u32> = played.collect();
        self.settings.game_numbers().filter(|number| !played.contains(number)).collect()
    }

    pub fn book_summary(&self) -> BookSummary {
        let hash =
            self.openings.iter().fold(0, |hash, opening| mix(hash ^ repetition_key(&opening.0)));
        BookSummary { positions: self.openings.len(), fingerprint: format!("{hash:016x}") }
    }

    /// A warning, if game `number` is played from an opening that an earlier pair had.
    pub fn repetition_warning(&self, number: u32) -> Option<String> {
        let positions = self.openings.len();
        (pair_of(number) as usize >= positions).then(|| {
            format!(
                "the book's {positions} position(s) are being reused; if games repeat, as they do \
                 at fixed nodes, the interval is too narrow: pass a larger --openings"
            )
        })
    }
}

/// SplitMix64. A library's shuffle may change between releases, and a saved match must resume.
fn mix(value: u64) -> u64 {
    let value = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ (value >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ (value >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ (value >> 31)
}
