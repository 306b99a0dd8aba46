//! Numbers that start on a cache line. From a plain `Vec`, every other vector load would span two.

use std::ops::{Deref, DerefMut};

use bytemuck::{Pod, Zeroable};

const PER_LINE: usize = 16;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine([f32; PER_LINE]);

#[derive(Clone)]
pub struct Weights {
    lines: Vec<CacheLine>,
    count: usize,
}

impl Weights {
    pub fn zeros(count: usize) -> Self {
        Self { lines: vec![CacheLine::zeroed(); count.div_ceil(PER_LINE)], count }
    }
}

impl FromIterator<f32> for Weights {
    fn from_iter<I: IntoIterator<Item = f32>>(numbers: I) -> Self {
        let numbers = Vec::from_iter(numbers);
        let mut weights = Self::zeros(numbers.len());
        weights.copy_from_slice(&numbers);
        weights
    }
}

impl Deref for Weights {
    type Target = [f32];

    #[inline(always)]
    fn deref(&self) -> &[f32] {
        &bytemuck::cast_slice(&self.lines)[..self.count]
    }
}

impl DerefMut for Weights {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f32] {
        &mut bytemuck::cast_slice_mut(&mut self.lines)[..self.count]
    }
}
