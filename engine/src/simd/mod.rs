//! The instruction sets that the search is compiled for, chosen at run time.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod portable;

use bytemuck::{Pod, Zeroable};

#[cfg(target_arch = "x86_64")]
pub use avx2::Avx2;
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

    /// The wrapping sum of `clamp(value, 0, ceiling)² × weight`. Each `clamp × weight` must fit 16 bits.
    fn squared_clipped_dot(self, values: &[Block], weights: &[Block], ceiling: i16) -> i32;

    /// Bit `bit` of each word, with the first word's lowest.
    fn gather_bit(self, words: [u64; 8], bit: usize) -> u8;

    /// Hints that `item` will soon be read.
    fn prefetch<T>(self, item: &T);
}

/// Which code runs the search. All give identical results.
#[derive(Clone, Copy, Debug)]
pub enum Backend {
    /// Plain Rust, for any processor.
    Portable,
    /// AVX2 with BMI and POPCNT.
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
}

impl Backend {
    /// The fastest that this processor supports.
    pub fn fastest() -> Self {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = Avx2::detect() {
            return Self::Avx2(avx2);
        }
        Self::Portable
    }

    /// Calls `body`. If it is marked `#[inline(always)]`, it is compiled for this backend.
    #[inline(always)]
    pub fn enter<R>(self, body: impl FnOnce() -> R) -> R {
        dispatch!(self, |_isa| body())
    }

    /// "portable" or "AVX2".
    pub fn name(self) -> &'static str {
        match self {
            Self::Portable => "portable",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => "AVX2",
        }
    }
}

/// Evaluates `$body`, compiled for the backend, with `$isa` bound to its [`Isa`].
macro_rules! dispatch {
    ($backend:expr, |$isa:ident| $body:expr) => {
        match $backend {
            $crate::simd::Backend::Portable => {
                let $isa = $crate::simd::Portable;
                $body
            }
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Backend::Avx2($isa) => $crate::simd::Isa::enter(
                $isa,
                #[inline(always)]
                || $body,
            ),
        }
    };
}
pub(crate) use dispatch;
