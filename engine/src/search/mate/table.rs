//! What the mate search knows of positions, shared without locks.
//!
//! A false proof would be a false mate, so a slot checks the whole key. It holds the key XORed with
//! the data, which also exposes a slot that two threads wrote at once.

use std::sync::atomic::{AtomicU8, AtomicU64, Ordering::Relaxed};

use super::numbers::{Numbers, Verdict};
use crate::board::Move;
use crate::search::OutOfMemory;
use crate::search::words::Words;

/// Four slots of two words: one cache line.
const BUCKET_WORDS: usize = 8;
/// A proof is kept as if it had taken this many more doublings of work.
const PROOF_WORTH: i32 = 12;

/// A verdict as stored. From the lowest bit: 16 for each number, 16 of move, 6 of plies, 5 of the
/// logarithm of the nodes spent and 5 of age.
#[derive(Clone, Copy)]
struct Data(u64);

impl Data {
    #[inline(always)]
    fn verdict(self) -> Verdict {
        Verdict {
            numbers: Numbers { win: self.0 as u16 as u32, loss: (self.0 >> 16) as u16 as u32 },
            best: Move::from_bits((self.0 >> 32) as u16),
            plies: (self.0 >> 48 & 63) as u8,
        }
    }

    #[inline(always)]
    fn work(self) -> u64 {
        self.0 >> 54 & 31
    }

    #[inline(always)]
    fn worth(self, age: u8) -> i32 {
        if self.0 == 0 {
            return i32::MIN;
        }
        let searches_ago = i32::from(age.wrapping_sub((self.0 >> 59) as u8) & 31);
        self.work() as i32 + PROOF_WORTH * i32::from(self.verdict().plies > 0) - 2 * searches_ago
    }
}

pub struct ProofTable {
    words: Words,
    age: AtomicU8,
}

impl ProofTable {
    pub fn new(bytes: usize) -> Result<Self, OutOfMemory> {
        Ok(Self { words: Words::new(bytes)?, age: AtomicU8::new(0) })
    }

    pub fn clear(&self) {
        self.words.clear();
        self.age.store(0, Relaxed);
    }

    pub fn begin_search(&self) {
        self.age.fetch_add(1, Relaxed);
    }

    #[inline(always)]
    pub fn bucket(&self, key: u64) -> &[AtomicU64; BUCKET_WORDS] {
        self.words.bucket(key)
    }

    #[inline(always)]
    pub fn probe(&self, key: u64) -> Option<Verdict> {
        self.bucket(key).as_chunks().0.iter().find_map(|[check, data]| {
            let data = data.load(Relaxed);
            (check.load(Relaxed) ^ data == key && data != 0).then(|| Data(data).verdict())
        })
    }

    /// Records a `verdict` that took `nodes` to reach. A proof stays, whatever comes later.
    #[inline(always)]
    pub fn store(&self, key: u64, verdict: Verdict, nodes: u64) {
        let (slots, age) = (self.bucket(key).as_chunks().0, self.age.load(Relaxed));
        let mut work = u64::from((nodes + 1).ilog2().min(31));
        let (mut chosen, mut least_worth) = (0, i32::MAX);
        for (index, [check, data]) in slots.iter().enumerate() {
            let old = Data(data.load(Relaxed));
            if check.load(Relaxed) ^ old.0 == key {
                if old.verdict().plies > 0 {
                    return;
                }
                (chosen, work) = (index, work.max(old.work()));
                break;
            }
            if old.worth(age) < least_worth {
                (chosen, least_worth) = (index, old.worth(age));
            }
        }
        let data = u64::from(verdict.numbers.win)
            | u64::from(verdict.numbers.loss) << 16
            | u64::from(verdict.best.bits()) << 32
            | u64::from(verdict.plies) << 48
            | work << 54
            | u64::from(age) << 59;
        slots[chosen][0].store(key ^ data, Relaxed);
        slots[chosen][1].store(data, Relaxed);
    }
}
