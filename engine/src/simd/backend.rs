//! The choice between portable code and AVX2, which the trainer's arithmetic uses.

use super::InstructionSet;
#[cfg(target_arch = "x86_64")]
use super::{Avx2, Isa};

/// Portable code or AVX2. Callers may match on it, so further choices are in [`InstructionSet`].
#[derive(Clone, Copy, Debug)]
pub enum Backend {
    /// Plain Rust, for any processor.
    Portable,
    /// AVX2 with BMI and POPCNT.
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
}

impl Backend {
    /// The faster of the two that this processor supports.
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
        match self {
            Self::Portable => body(),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(isa) => isa.enter(body),
        }
    }

    /// "portable" or "AVX2".
    pub fn name(self) -> &'static str {
        InstructionSet::from(self).name()
    }
}

impl From<Backend> for InstructionSet {
    fn from(backend: Backend) -> Self {
        match backend {
            Backend::Portable => Self::Portable,
            #[cfg(target_arch = "x86_64")]
            Backend::Avx2(isa) => Self::Avx2(isa),
        }
    }
}
