//! The instruction sets that the search is compiled for, chosen at run time.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
#[cfg(target_arch = "aarch64")]
mod neon;
mod portable;

use bytemuck::{Pod, Zeroable};

#[cfg(target_arch = "x86_64")]
pub use avx2::Avx2;
#[cfg(target_arch = "x86_64")]
pub use avx512::Avx512;
#[cfg(target_arch = "aarch64")]
pub use neon::Neon;
pub use portable::Portable;

/// Layer widths are multiples of this.
pub const BLOCK_LANES: usize = 64;

/// A piece of a layer, aligned to cache lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Block(pub [i16; BLOCK_LANES]);

/// An instruction set. Holding a value proves that the processor has it.
pub trait Isa: Copy {
    /// Calls `body` in a function compiled for this instruction set. Code that is inlined into the
    /// closure may use its instructions, so each recursive search function enters through here.
    fn enter<R>(self, body: impl FnOnce() -> R) -> R;

    /// The wrapping sums, by lane. From a plain loop, the compiler may keep `values` in memory.
    #[inline(always)]
    fn add(self, values: Block, weights: &Block) -> Block {
        Block(std::array::from_fn(|lane| values.0[lane].wrapping_add(weights.0[lane])))
    }

    /// The wrapping differences, by lane.
    #[inline(always)]
    fn subtract(self, values: Block, weights: &Block) -> Block {
        Block(std::array::from_fn(|lane| values.0[lane].wrapping_sub(weights.0[lane])))
    }

    /// The wrapping sum of `clamp(value, 0, ceiling)² × weight`. Each `clamp × weight` must fit 16 bits.
    fn squared_clipped_dot(self, values: &[Block], weights: &[Block], ceiling: i16) -> i32;

    /// Bit `bit` of each word, with the first word's lowest.
    fn gather_bit(self, words: [u64; 8], bit: usize) -> u8;

    /// Hints that `item` will soon be read.
    fn prefetch<T>(self, item: &T);
}

/// Which code runs the search. All give identical results.
#[derive(Clone, Copy, Debug)]
pub enum InstructionSet {
    /// Plain Rust, for any processor.
    Portable,
    /// AVX2 with BMI and POPCNT.
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
    /// AVX-512 F, BW, DQ and VL, beside all that AVX2 needs.
    #[cfg(target_arch = "x86_64")]
    Avx512(Avx512),
    /// NEON.
    #[cfg(target_arch = "aarch64")]
    Neon(Neon),
}

impl InstructionSet {
    /// Those that this processor supports, with the fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        let detected = [
            #[cfg(target_arch = "x86_64")]
            Avx512::detect().map(Self::Avx512),
            #[cfg(target_arch = "x86_64")]
            Avx2::detect().map(Self::Avx2),
            #[cfg(target_arch = "aarch64")]
            Neon::detect().map(Self::Neon),
            Some(Self::Portable),
        ];
        detected.into_iter().flatten()
    }

    /// The fastest that this processor supports.
    pub fn fastest() -> Self {
        Self::available().next().unwrap_or(Self::Portable)
    }

    /// Calls `body`. If it is marked `#[inline(always)]`, it is compiled for this instruction set.
    #[inline(always)]
    pub fn enter<R>(self, body: impl FnOnce() -> R) -> R {
        dispatch!(self, |_isa| body())
    }

    /// "portable", "AVX2", "AVX-512" or "NEON".
    pub fn name(self) -> &'static str {
        match self {
            Self::Portable => "portable",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => "AVX2",
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => "AVX-512",
            #[cfg(target_arch = "aarch64")]
            Self::Neon(_) => "NEON",
        }
    }
}

/// Evaluates `$body`, compiled for an [`InstructionSet`], with `$isa` bound to its [`Isa`].
macro_rules! dispatch {
    ($set:expr, |$isa:ident| $body:expr) => {
        match $set {
            $crate::simd::InstructionSet::Portable => {
                let $isa = $crate::simd::Portable;
                $body
            }
            #[cfg(target_arch = "x86_64")]
            $crate::simd::InstructionSet::Avx2($isa) => dispatch!(@enter $isa, $body),
            #[cfg(target_arch = "x86_64")]
            $crate::simd::InstructionSet::Avx512($isa) => dispatch!(@enter $isa, $body),
            #[cfg(target_arch = "aarch64")]
            $crate::simd::InstructionSet::Neon($isa) => dispatch!(@enter $isa, $body),
        }
    };
    (@enter $isa:ident, $body:expr) => {
        $crate::simd::Isa::enter(
            $isa,
            #[inline(always)]
            || $body,
        )
    };
}
pub(crate) use dispatch;
