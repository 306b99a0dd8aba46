//! NEON, for 64-bit ARM.

use std::arch::aarch64::*;
use std::arch::{asm, is_aarch64_feature_detected};

use super::{Block, Isa, Portable};

/// Proof that the processor has NEON.
#[derive(Clone, Copy, Debug)]
pub struct Neon(());

impl Neon {
    pub(super) fn detect() -> Option<Self> {
        is_aarch64_feature_detected!("neon").then_some(Self(()))
    }
}

#[target_feature(enable = "neon")]
#[inline(never)]
fn enter<R>(body: impl FnOnce() -> R) -> R {
    body()
}

impl Isa for Neon {
    #[inline(always)]
    fn enter<R>(self, body: impl FnOnce() -> R) -> R {
        // SAFETY: `self` exists only where `detect` found NEON.
        unsafe { enter(body) }
    }

    #[inline(always)]
    fn squared_clipped_dot(self, values: &[Block], weights: &[Block], ceiling: i16) -> i32 {
        // SAFETY: `self` proves NEON, and these intrinsics touch only registers.
        unsafe {
            let (zero, ceiling) = (vdupq_n_s16(0), vdupq_n_s16(ceiling));
            let (mut low, mut high) = (vdupq_n_s32(0), vdupq_n_s32(0));
            for (values, weights) in values.iter().zip(weights) {
                let values: &[int16x8_t; 8] = bytemuck::cast_ref(values);
                let weights: &[int16x8_t; 8] = bytemuck::cast_ref(weights);
                for (&value, &weight) in values.iter().zip(weights) {
                    let clipped = vminq_s16(vmaxq_s16(value, zero), ceiling);
                    // The square would overflow 16 bits; clipped × weight does not.
                    let weighted = vmulq_s16(clipped, weight);
                    low = vmlal_s16(low, vget_low_s16(weighted), vget_low_s16(clipped));
                    high = vmlal_high_s16(high, weighted, clipped);
                }
            }
            vaddvq_s32(vaddq_s32(low, high))
        }
    }

    /// NEON has no instruction that collects one bit of each lane.
    #[inline(always)]
    fn gather_bit(self, words: [u64; 8], bit: usize) -> u8 {
        Portable.gather_bit(words, bit)
    }

    #[inline(always)]
    fn prefetch<T>(self, item: &T) {
        let address = std::ptr::from_ref(item);
        // SAFETY: a prefetch of a live reference has no visible effect. Its intrinsic is unstable.
        unsafe {
            asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
        }
    }
}
