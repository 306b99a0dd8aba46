//! The network's latest scores, by position. Each iteration revisits most of the one before it.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use bytemuck::Zeroable;

use crate::score::Score;

const SLOTS: usize = 1 << 17;

/// Shared by all threads. A slot holds the key's high 16 bits above the score, so one look-up in
/// 65,536 gets another position's. That does no more harm than the network's own errors.
#[derive(Zeroable)]
pub struct Evaluations([AtomicU32; SLOTS]);

impl Evaluations {
    pub fn clear(&self) {
        self.0.iter().for_each(|slot| slot.store(0, Relaxed));
    }

    #[inline(always)]
    pub fn slot(&self, key: u64) -> &AtomicU32 {
        &self.0[key as usize % SLOTS]
    }

    #[inline(always)]
    pub fn get(&self, key: u64) -> Option<Score> {
        let word = self.slot(key).load(Relaxed);
        (u64::from(word >> 16) == key >> 48).then_some(Score(i32::from(word as i16)))
    }

    #[inline(always)]
    pub fn insert(&self, key: u64, score: Score) {
        self.slot(key).store(((key >> 48) as u32) << 16 | u32::from(score.0 as u16), Relaxed);
    }
}
