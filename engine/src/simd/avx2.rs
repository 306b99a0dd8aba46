//! AVX2, with the bit instructions that every AVX2 processor has.

use std::arch::x86_64::*;

use super::{Block, Isa};

/// Proof that the processor has the features that [`enter`] enables.
#[derive(Clone, Copy, Debug)]
pub struct Avx2(());

impl Avx2 {
    pub(super) fn detect() -> Option<Self> {
        let supported = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("lzcnt")
            && is_x86_feature_detected!("popcnt")
            && is_x86_feature_detected!("fma");
        supported.then_some(Self(()))
    }
}

#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt,fma")]
#[inline(never)]
fn enter<R>(body: impl FnOnce() -> R) -> R {
    body()
}

impl Isa for Avx2 {
    #[inline(always)]
    fn enter<R>(self, body: impl FnOnce() -> R) -> R {
        // SAFETY: `self` exists only where `detect` found these features.
        unsafe { enter(body) }
    }

    #[inline(always)]
    fn add(self, values: Block, weights: &Block) -> Block {
        let mut values: [__m256i; 4] = bytemuck::cast(values);
        for (value, &weight) in
            values.iter_mut().zip(bytemuck::cast_ref::<_, [__m256i; 4]>(weights))
        {
            // SAFETY: `self` proves AVX2, and the intrinsic touches only registers.
            *value = unsafe { _mm256_add_epi16(*value, weight) };
        }
        bytemuck::cast(values)
    }

    #[inline(always)]
    fn subtract(self, values: Block, weights: &Block) -> Block {
        let mut values: [__m256i; 4] = bytemuck::cast(values);
        for (value, &weight) in
            values.iter_mut().zip(bytemuck::cast_ref::<_, [__m256i; 4]>(weights))
        {
            // SAFETY: `self` proves AVX2, and the intrinsic touches only registers.
            *value = unsafe { _mm256_sub_epi16(*value, weight) };
        }
        bytemuck::cast(values)
    }

    #[inline(always)]
    fn squared_clipped_dot(self, values: &[Block], weights: &[Block], ceiling: i16) -> i32 {
        // SAFETY: `self` proves AVX2, and these intrinsics touch only registers.
        unsafe {
            let (zero, ceiling) = (_mm256_setzero_si256(), _mm256_set1_epi16(ceiling));
            let mut sum = zero;
            for (values, weights) in values.iter().zip(weights) {
                let values: &[__m256i; 4] = bytemuck::cast_ref(values);
                let weights: &[__m256i; 4] = bytemuck::cast_ref(weights);
                for (&value, &weight) in values.iter().zip(weights) {
                    let clipped = _mm256_min_epi16(_mm256_max_epi16(value, zero), ceiling);
                    // The square would overflow 16 bits; clipped × weight does not.
                    let products = _mm256_madd_epi16(_mm256_mullo_epi16(clipped, weight), clipped);
                    sum = _mm256_add_epi32(sum, products);
                }
            }
            bytemuck::cast::<_, [i32; 8]>(sum).into_iter().fold(0, i32::wrapping_add)
        }
    }

    #[inline(always)]
    fn gather_bit(self, words: [u64; 8], bit: usize) -> u8 {
        let [low, high]: [__m256i; 2] = bytemuck::cast(words);
        // SAFETY: `self` proves AVX2, and these intrinsics touch only registers.
        unsafe {
            let to_sign = _mm_cvtsi32_si128(63 - bit as i32);
            let low = _mm256_movemask_pd(_mm256_castsi256_pd(_mm256_sll_epi64(low, to_sign)));
            let high = _mm256_movemask_pd(_mm256_castsi256_pd(_mm256_sll_epi64(high, to_sign)));
            (low | high << 4) as u8
        }
    }

    #[inline(always)]
    fn prefetch<T>(self, item: &T) {
        // SAFETY: a prefetch of a live reference has no visible effect.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(item).cast()) }
    }
}
