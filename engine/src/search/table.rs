//! The transposition table, shared without locks: an entry is one atomic word, so it cannot tear.
//!
//! An entry has only 16 bits of its key, so now and then it answers for another position. That
//! costs an estimate little, but a mate must be true. So a mate takes a second word of its bucket,
//! its witness, with the other 48 bits. Without that, only the entry's move is used.

use std::sync::atomic::{AtomicU8, AtomicU64, Ordering::Relaxed};

use super::words::{OutOfMemory, Words};
use crate::board::Move;
use crate::score::Score;

/// How an entry's score relates to the true one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Bound {
    Upper = 1,
    Lower = 2,
    Exact = 3,
}

/// What a search learned about a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Entry {
    /// It may come from another position with a similar key, so check it before playing it.
    pub best: Move,
    pub score: Score,
    pub depth: i32,
    pub bound: Bound,
}

impl Entry {
    /// The same move, with a score that says nothing.
    #[inline(always)]
    pub(super) fn move_only(self) -> Self {
        Self { score: Score::INFINITE, bound: Bound::Upper, ..self }
    }

    /// Whether the true score is known to lie on the same side of `threshold` as the stored one.
    #[inline(always)]
    pub(super) fn settles(&self, threshold: Score) -> bool {
        self.bound != if self.score >= threshold { Bound::Upper } else { Bound::Lower }
    }
}

/// An entry as stored. From the lowest bit: 16 of key, 16 of move, 16 of score, 8 of depth,
/// 2 of bound (0 when empty) and 6 of age.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Word(u64);

impl Word {
    #[inline(always)]
    fn holds(self, key: u64) -> bool {
        self.0 as u16 == key as u16 && self.bound_bits() != 0
    }

    #[inline(always)]
    fn best(self) -> Move {
        Move::from_bits((self.0 >> 16) as u16)
    }

    #[inline(always)]
    fn score(self) -> Score {
        Score(i32::from((self.0 >> 32) as i16))
    }

    /// The word that ties this entry to the rest of `key`. It has no bound, so it is no entry
    /// itself, and it has the same depth and age, so that the two are kept equally long.
    #[inline(always)]
    fn witness(self, key: u64) -> Self {
        const BOUND: u64 = 3 << 56;
        let claim = (self.0 >> 16 & 0xffff_ffff) << 2 | self.bound_bits();
        Self((self.0 & !BOUND) >> 48 << 48 | key >> 16 ^ claim)
    }

    /// What the word is worth keeping, at the table's `age`.
    #[inline(always)]
    fn worth(self, age: u8) -> i32 {
        self.depth() + i32::from(self.0 != 0) - 4 * self.searches_ago(age)
    }

    #[inline(always)]
    fn depth(self) -> i32 {
        i32::from((self.0 >> 48) as u8)
    }

    #[inline(always)]
    fn bound_bits(self) -> u64 {
        self.0 >> 56 & 3
    }

    #[inline(always)]
    fn searches_ago(self, age: u8) -> i32 {
        i32::from(age.wrapping_sub((self.0 >> 58) as u8) & 63)
    }
}

type Bucket = [AtomicU64; 4];

/// The transposition table.
pub struct Table {
    words: Words,
    age: AtomicU8,
}

impl Table {
    /// An empty table.
    pub fn new(mebibytes: usize) -> Result<Self, OutOfMemory> {
        Self::with_bytes(mebibytes.max(1).saturating_mul(1 << 20))
    }

    pub(super) fn with_bytes(bytes: usize) -> Result<Self, OutOfMemory> {
        Ok(Self { words: Words::new(bytes)?, age: AtomicU8::new(0) })
    }

    #[inline(always)]
    pub(super) fn bucket(&self, key: u64) -> &Bucket {
        self.words.bucket(key)
    }

    pub(super) fn clear(&self) {
        self.words.clear();
        self.age.store(0, Relaxed);
    }

    pub(super) fn begin_search(&self) {
        self.age.fetch_add(1, Relaxed);
    }

    /// The entry for `key`, with a mate counted from `ply`.
    #[inline(always)]
    pub fn probe(&self, key: u64, ply: usize) -> Option<Entry> {
        let words = || self.bucket(key).iter().map(|slot| Word(slot.load(Relaxed)));
        let word = words().find(|word| word.holds(key))?;
        let entry = Entry {
            best: word.best(),
            score: word.score().closer_to_mate(-(ply as i32)),
            depth: word.depth(),
            bound: match word.bound_bits() {
                1 => Bound::Upper,
                2 => Bound::Lower,
                _ => Bound::Exact,
            },
        };
        let is_sound = !entry.score.is_mate() || words().any(|other| other == word.witness(key));
        Some(if is_sound { entry } else { entry.move_only() })
    }

    /// Records `entry`, unless this search already knows much more about the position.
    #[inline(always)]
    pub fn store(&self, key: u64, ply: usize, mut entry: Entry) {
        let (bucket, age) = (self.bucket(key), self.age.load(Relaxed));
        let (mut chosen, mut least_worth) = (0, i32::MAX);
        for (index, slot) in bucket.iter().enumerate() {
            let word = Word(slot.load(Relaxed));
            if word.holds(key) {
                let far_deeper = word.depth() > entry.depth + 3 && word.searches_ago(age) == 0;
                if far_deeper && entry.bound != Bound::Exact {
                    return;
                }
                if entry.best == Move::NONE {
                    entry.best = word.best();
                }
                chosen = index;
                break;
            }
            let worth = word.worth(age);
            if worth < least_worth {
                (chosen, least_worth) = (index, worth);
            }
        }
        let word = u64::from(key as u16)
            | u64::from(entry.best.bits()) << 16
            | u64::from(entry.score.closer_to_mate(ply as i32).0 as u16) << 32
            | u64::from(entry.depth as u8) << 48
            | (entry.bound as u64) << 56
            | u64::from(age) << 58;
        if entry.score.is_mate() {
            store_witness(bucket, chosen, key, Word(word), age);
        }
        bucket[chosen].store(word, Relaxed);
    }

    /// How many of a sample of 1000 entries this search wrote.
    pub(super) fn permille_full(&self) -> usize {
        let age = self.age.load(Relaxed);
        let sample = self.words.all().iter().take(1000).map(|slot| Word(slot.load(Relaxed)));
        sample.filter(|word| word.bound_bits() != 0 && word.searches_ago(age) == 0).count()
    }
}

/// Stores the witness of a `mate` that is about to take slot `chosen`. It replaces the witness of
/// the entry there, if that has one.
#[inline(never)]
fn store_witness(bucket: &Bucket, chosen: usize, key: u64, mate: Word, age: u8) {
    let stale = Word(bucket[chosen].load(Relaxed)).witness(key);
    let worth = |word: Word| if word == stale { i32::MIN } else { word.worth(age) };
    let others = bucket.iter().enumerate().filter(|&(index, _)| index != chosen);
    if let Some((_, slot)) = others.min_by_key(|(_, slot)| worth(Word(slot.load(Relaxed)))) {
        slot.store(mate.witness(key).0, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mate_answers_for_no_other_key_with_the_same_bucket_and_16_bits() {
        let table = Table::new(1).unwrap();
        let mate = |plies| Entry {
            best: Move::from_bits(77),
            score: Score::mated_at(plies),
            depth: 5,
            bound: Bound::Exact,
        };
        for bit in 16..48 {
            let (key, twin) = (42, 42 | 1 << bit);
            table.store(key, 0, mate(8));
            assert_eq!(table.probe(key, 0), Some(mate(8)));
            assert_eq!(table.probe(twin, 0), Some(mate(8).move_only()));
            // The twin takes the entry over, and the first witness is left behind.
            table.store(twin, 0, mate(4));
            assert_eq!(table.probe(twin, 0), Some(mate(4)));
            assert_eq!(table.probe(key, 0), Some(mate(4).move_only()));
        }
    }

    #[test]
    fn a_mate_is_stored_as_a_distance_from_its_node() {
        let table = Table::new(1).unwrap();
        let best = Move::from_bits(77);
        let entry = Entry { best, score: Score::mated_at(9), depth: 5, bound: Bound::Upper };
        table.store(42, 6, entry);
        assert_eq!(table.probe(42, 2), Some(Entry { score: Score::mated_at(5), ..entry }));
        assert_eq!(table.probe(43, 2), None);
        assert_eq!(table.probe(0, 2), None);
    }
}
