//! The network's latest scores, by position. Each iteration revisits most of the one before it.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bytemuck::Zeroable;

use crate::score::Score;

const SLOTS: usize = 1 << 16;

/// Shared by all threads. A slot holds the key's high 48 bits above the score.
#[derive(Zeroable)]
pub struct Evaluations([AtomicU64; SLOTS]);

impl Evaluations {
    pub fn clear(&self) {
        self.0.iter().for_each(|slot| slot.store(0, Relaxed));
    }

    #[inline(always)]
    pub fn slot(&self, key: u64) -> &AtomicU64 {
        &self.0[key as usize % SLOTS]
    }

    #[inline(always)]
    pub fn get(&self, key: u64) -> Option<Score> {
        let word = self.slot(key).load(Relaxed);
        ((word ^ key) >> 16 == 0).then_some(Score(i32::from(word as i16)))
    }

    #[inline(always)]
    pub fn insert(&self, key: u64, score: Score) {
        self.slot(key).store(key >> 16 << 16 | u64::from(score.0 as u16), Relaxed);
    }
}
