//! AVX-512, which holds a whole cache line of a layer in one register.

use std::arch::x86_64::*;

use super::{Avx2, Block, Isa};

/// Proof that the processor has the features that [`enter`] enables.
#[derive(Clone, Copy, Debug)]
pub struct Avx512(Avx2);

impl Avx512 {
    pub(super) fn detect() -> Option<Self> {
        let supported = is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512dq")
            && is_x86_feature_detected!("avx512vl");
        Avx2::detect().filter(|_| supported).map(Self)
    }
}

#[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,avx2,bmi1,bmi2,lzcnt,popcnt,fma")]
#[inline(never)]
fn enter<R>(body: impl FnOnce() -> R) -> R {
    body()
}

impl Isa for Avx512 {
    #[inline(always)]
    fn enter<R>(self, body: impl FnOnce() -> R) -> R {
        // SAFETY: `self` exists only where `detect` found these features.
        unsafe { enter(body) }
    }

    #[inline(always)]
    fn add(self, values: Block, weights: &Block) -> Block {
        let mut values: [__m512i; 2] = bytemuck::cast(values);
        for (value, &weight) in
            values.iter_mut().zip(bytemuck::cast_ref::<_, [__m512i; 2]>(weights))
        {
            // SAFETY: `self` proves AVX-512, and the intrinsic touches only registers.
            *value = unsafe { _mm512_add_epi16(*value, weight) };
        }
        bytemuck::cast(values)
    }

    #[inline(always)]
    fn subtract(self, values: Block, weights: &Block) -> Block {
        let mut values: [__m512i; 2] = bytemuck::cast(values);
        for (value, &weight) in
            values.iter_mut().zip(bytemuck::cast_ref::<_, [__m512i; 2]>(weights))
        {
            // SAFETY: `self` proves AVX-512, and the intrinsic touches only registers.
            *value = unsafe { _mm512_sub_epi16(*value, weight) };
        }
        bytemuck::cast(values)
    }

    #[inline(always)]
    fn squared_clipped_dot(self, values: &[Block], weights: &[Block], ceiling: i16) -> i32 {
        // SAFETY: `self` proves AVX-512 F and BW, and these intrinsics touch only registers.
        unsafe {
            let (zero, ceiling) = (_mm512_setzero_si512(), _mm512_set1_epi16(ceiling));
            let mut sum = zero;
            for (values, weights) in values.iter().zip(weights) {
                let values: &[__m512i; 2] = bytemuck::cast_ref(values);
                let weights: &[__m512i; 2] = bytemuck::cast_ref(weights);
                for (&value, &weight) in values.iter().zip(weights) {
                    let clipped = _mm512_min_epi16(_mm512_max_epi16(value, zero), ceiling);
                    // The square would overflow 16 bits; clipped × weight does not.
                    let products = _mm512_madd_epi16(_mm512_mullo_epi16(clipped, weight), clipped);
                    sum = _mm512_add_epi32(sum, products);
                }
            }
            _mm512_reduce_add_epi32(sum)
        }
    }

    #[inline(always)]
    fn gather_bit(self, words: [u64; 8], bit: usize) -> u8 {
        // SAFETY: `self` proves AVX-512 F, and these intrinsics touch only registers.
        unsafe { _mm512_test_epi64_mask(bytemuck::cast(words), _mm512_set1_epi64(1 << bit)) }
    }

    #[inline(always)]
    fn prefetch<T>(self, item: &T) {
        self.0.prefetch(item);
    }
}
