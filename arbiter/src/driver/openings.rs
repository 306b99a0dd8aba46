//! The opening of each game.

use std::borrow::Cow;

use stats::{Warning, WarningKind};

use super::fixtures::Fixtures;
use crate::rules::{Game, repetition_key};
use crate::{Book, BookSummary};

pub struct Openings<'a> {
    book: Cow<'a, Book>,
    seed: u64,
    /// The book's positions, shuffled.
    order: Vec<usize>,
}

impl<'a> Openings<'a> {
    pub fn new(book: Cow<'a, Book>, seed: u64) -> Self {
        let mut order = Vec::from_iter(0..book.positions.len());
        order.sort_by_cached_key(|&at| mix(repetition_key(&book.positions[at].0) ^ mix(seed)));
        Self { book, seed, order }
    }

    /// Takes the book as the first release had it, if the run was `begun` with that.
    pub fn follow(&mut self, begun: &BookSummary) {
        if self.summary() != *begun
            && let Some(former) = self.book.in_first_release()
        {
            *self = Self::new(Cow::Owned(former), self.seed);
        }
    }

    /// Each pairing goes through the whole book, from a place of its own.
    pub fn of_game(&self, number: u32, fixtures: &Fixtures) -> Game {
        let (positions, (place, pairings)) = (self.order.len(), fixtures.pairing(number).place);
        let first = place * (positions / pairings).max(1);
        let at = self.order[(first + fixtures.round(number) as usize) % positions];
        self.book.opening(&self.book.positions[at]).game()
    }

    pub fn summary(&self) -> BookSummary {
        let keys = self.order.iter().map(|&at| repetition_key(&self.book.positions[at].0));
        let hash = keys.fold(0, |hash, key| mix(hash ^ key));
        BookSummary { positions: self.order.len(), fingerprint: format!("{hash:016x}") }
    }

    /// A warning, if a pairing has had every opening before this `round`.
    pub fn reuse_warning(&self, round: u32) -> Option<Warning> {
        let positions = self.order.len();
        (round as usize >= positions).then(|| {
            let fact = format!("The book's {positions} position(s) are being reused.");
            Warning::new(WarningKind::RepeatedOpenings, fact)
        })
    }
}

/// SplitMix64. A library's shuffle may change between releases, and a saved run must resume.
pub fn mix(value: u64) -> u64 {
    let value = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ (value >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ (value >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ (value >> 31)
}
