//! The inputs that some moves switch on and off, and their effect on a layer.

use arrayvec::ArrayVec;

use super::Network;
use super::inputs::View;
use crate::board::Change;
use crate::simd::{Block, Isa};

/// So many blocks fit the vector registers.
const BLOCKS_AT_ONCE: usize = 4;

/// At most one quiet move and the captures after it, of which there cannot be more than 30.
#[derive(Default)]
pub struct Edits {
    pub added: ArrayVec<u16, 32>,
    removed: ArrayVec<u16, 64>,
}

impl Edits {
    #[inline(always)]
    pub fn note(&mut self, view: View, change: &Change) {
        self.removed.push(view.input(change.lifted) as u16);
        if let Some(lifted) = change.also_lifted {
            let input = view.input(lifted) as u16;
            // In an exchange, the man that is taken has only just arrived.
            if self.added.last() == Some(&input) {
                self.added.pop();
            } else {
                self.removed.push(input);
            }
        }
        self.added.push(view.input(change.placed) as u16);
        if let Some(placed) = change.also_placed {
            self.added.push(view.input(placed) as u16);
        }
    }

    /// Makes `after` from `before`, and forgets the edits.
    #[inline(always)]
    pub fn apply(
        &mut self,
        isa: impl Isa,
        network: &Network,
        before: &[Block],
        after: &mut [Block],
    ) {
        if after.len().is_multiple_of(BLOCKS_AT_ONCE) {
            self.apply_by::<BLOCKS_AT_ONCE>(isa, network, before, after);
        } else {
            self.apply_by::<1>(isa, network, before, after);
        }
        self.added.clear();
        self.removed.clear();
    }

    /// `BLOCKS` blocks stay in registers while every edit is made to them.
    #[inline(always)]
    fn apply_by<const BLOCKS: usize>(
        &self,
        isa: impl Isa,
        network: &Network,
        before: &[Block],
        after: &mut [Block],
    ) {
        let parts = after.as_chunks_mut::<BLOCKS>().0.iter_mut().zip(before.as_chunks().0);
        for (part, (after, before)) in parts.enumerate() {
            let row = |input: u16| &network.row(input.into()).as_chunks::<BLOCKS>().0[part];
            let mut sums: [Block; BLOCKS] = *before;
            for &input in &self.added {
                for (sum, weights) in sums.iter_mut().zip(row(input)) {
                    *sum = isa.add(*sum, weights);
                }
            }
            for &input in &self.removed {
                for (sum, weights) in sums.iter_mut().zip(row(input)) {
                    *sum = isa.subtract(*sum, weights);
                }
            }
            *after = sums;
        }
    }
}
