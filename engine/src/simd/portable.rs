//! Plain Rust, for any processor.

use super::{Block, Isa};

#[derive(Clone, Copy, Debug)]
pub struct Portable;

impl Isa for Portable {
    #[inline(never)]
    fn enter<R>(self, body: impl FnOnce() -> R) -> R {
        body()
    }

    #[inline(always)]
    fn squared_clipped_dot(self, values: &[Block], weights: &[Block], ceiling: i16) -> i32 {
        let (values, weights): (&[i16], &[i16]) =
            (bytemuck::cast_slice(values), bytemuck::cast_slice(weights));
        values.iter().zip(weights).fold(0, |sum: i32, (&value, &weight)| {
            let clipped = value.clamp(0, ceiling);
            sum.wrapping_add(i32::from(clipped.wrapping_mul(weight)) * i32::from(clipped))
        })
    }

    #[inline(always)]
    fn gather_bit(self, words: [u64; 8], bit: usize) -> u8 {
        words.iter().rev().fold(0, |gathered, word| gathered << 1 | (word >> bit & 1) as u8)
    }

    #[inline(always)]
    fn prefetch<T>(self, _item: &T) {}
}
