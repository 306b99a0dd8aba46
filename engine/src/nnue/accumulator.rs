//! The first layer along the search path, updated only when an evaluation needs it.
//!
//! Forced nodes are never evaluated, so they get no layer: a whole exchange is applied at once.

use memmap2::MmapMut;

use super::edits::Edits;
use super::inputs::{View, output_bucket};
use super::tactics::{TACTIC_WIDTH, Tactics, for_each_tactic_with};
use super::{ACTIVATION_ONE, Network, OUTPUT_ONE, SCORE_SCALE};
use crate::board::{Change, Color, Move, Position};
use crate::score::{MAX_PLY, Score};
use crate::simd::{BLOCK_LANES, Block, InstructionSet, Isa, dispatch};

#[derive(Clone, Copy, Default)]
struct Level {
    /// What leads here from the level below.
    change: Option<Change>,
    /// By side: the view for which the values are up to date.
    computed: [Option<View>; 2],
    /// Where the values go. A level that is passed over leaves its place to the next.
    slot: u8,
}

/// A stack of first layers, one for each move on the path from the root.
pub struct Accumulators {
    /// Blocks, by slot and then side. They are mapped and not on the heap, so that a thread holds
    /// only the slots that it has reached, and frees them when it ends.
    values: MmapMut,
    /// Never empty.
    levels: Vec<Level>,
}

impl Accumulators {
    /// A stack for networks of `network`'s width, or `None` if memory is short.
    pub fn new(network: &Network) -> Option<Self> {
        let values =
            MmapMut::map_anon((MAX_PLY + 1) * 2 * size_of_val(&network.biases[..])).ok()?;
        let mut levels = Vec::with_capacity(MAX_PLY / 2);
        levels.push(Level::default());
        Some(Self { values, levels })
    }

    /// Empties the stack: the next position evaluated is the root.
    pub fn reset(&mut self) {
        self.levels.truncate(1);
        self.levels[0] = Level::default();
    }

    /// Frees the layers' memory. The path is kept, and its layers are computed again when needed.
    pub(crate) fn release(&mut self) {
        self.levels.iter_mut().for_each(|level| level.computed = [None; 2]);
        crate::reclaim::release(&mut self.values);
    }

    /// Notes that `played` is made in `position`. At most 128 moves can be on the stack.
    pub fn push_move(&mut self, position: &Position, played: Move) {
        self.push(position.change(played));
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, change: Change) {
        let below = self.top();
        let is_capture = change.also_lifted.is_some() && change.also_placed.is_none();
        let keeps_values = !is_capture || below.computed != [None; 2];
        let slot = below.slot + u8::from(keeps_values);
        self.levels.push(Level { change: Some(change), computed: [None; 2], slot });
    }

    #[inline(always)]
    fn top(&self) -> &Level {
        &self.levels[self.levels.len() - 1]
    }

    /// Notes that the last move is taken back.
    #[inline(always)]
    pub fn pop(&mut self) {
        self.levels.pop();
    }

    /// The worth to the mover of `position`, to which the moves on the stack lead.
    pub fn evaluate(
        &mut self,
        code: InstructionSet,
        network: &Network,
        position: &Position,
    ) -> Score {
        dispatch!(code, |isa| self.evaluate_with(isa, network, position))
    }

    #[inline(always)]
    pub(crate) fn evaluate_with(
        &mut self,
        isa: impl Isa,
        network: &Network,
        position: &Position,
    ) -> Score {
        for side in Color::ALL {
            self.catch_up(isa, network, position, side);
        }
        let blocks = network.biases.len();
        let values: &[Block] = bytemuck::cast_slice(&self.values);
        let slot = usize::from(self.top().slot);
        let half = |side: Color| &values[(slot * 2 + side as usize) * blocks..][..blocks];
        let (ours, theirs) = (half(position.turn()), half(!position.turn()));
        let bucket = output_bucket(position, network.shape().buckets());
        let weights = &network.output_weights[bucket * 2 * blocks..][..2 * blocks];
        let tactic_blocks = network.shape().tactic_width() / BLOCK_LANES;
        let front = match tactic_blocks {
            0 => 0,
            1 => dot_with_tactics::<1>(isa, network, position, ours, weights),
            _ => dot_with_tactics::<{ TACTIC_WIDTH / BLOCK_LANES }>(
                isa, network, position, ours, weights,
            ),
        };
        let sum = front
            .wrapping_add(isa.squared_clipped_dot(
                &ours[tactic_blocks..],
                &weights[tactic_blocks..],
                ACTIVATION_ONE,
            ))
            .wrapping_add(isa.squared_clipped_dot(theirs, &weights[blocks..], ACTIVATION_ONE));
        let (activation_one, output_one) = (i64::from(ACTIVATION_ONE), i64::from(OUTPUT_ONE));
        let output = i64::from(sum) / activation_one + i64::from(network.output_biases[bucket]);
        Score::estimate((output * i64::from(SCORE_SCALE) / (activation_one * output_one)) as i32)
    }

    /// Brings one side's top layer up to date, from the nearest level that has the same view.
    #[inline(always)]
    fn catch_up(&mut self, isa: impl Isa, network: &Network, position: &Position, side: Color) {
        let (view, blocks) = (View::of(position, side), network.biases.len());
        let start = |level: &Level| (usize::from(level.slot) * 2 + side as usize) * blocks;
        let values: &mut [Block] = bytemuck::cast_slice_mut(&mut self.values);
        let levels = &mut self.levels[..];
        let top = levels.len() - 1;
        let mut edits = Edits::default();
        let nearest = levels.iter().rposition(|level| level.computed[side as usize].is_some());
        let Some(mut base) =
            nearest.filter(|&level| levels[level].computed[side as usize] == Some(view))
        else {
            view.for_each_piece(
                position,
                #[inline(always)]
                |input| edits.added.push(input as u16),
            );
            edits.apply(
                isa,
                network,
                &network.biases,
                &mut values[start(&levels[top])..][..blocks],
            );
            levels[top].computed[side as usize] = Some(view);
            return;
        };
        for level in base + 1..=top {
            if let Some(change) = &levels[level].change {
                edits.note(view, change);
            }
            if levels.get(level + 1).is_none_or(|next| next.slot != levels[level].slot) {
                let (below, here) = values.split_at_mut(start(&levels[level]));
                edits.apply(isa, network, &below[start(&levels[base])..], &mut here[..blocks]);
                levels[level].computed[side as usize] = Some(view);
                base = level;
            }
        }
    }
}

/// The output of the mover's first `BLOCKS`, which stay in registers while the tactic inputs are added.
#[inline(always)]
fn dot_with_tactics<const BLOCKS: usize>(
    isa: impl Isa,
    network: &Network,
    position: &Position,
    layer: &[Block],
    output_weights: &[Block],
) -> i32 {
    let mut front: [Block; BLOCKS] = std::array::from_fn(|block| layer[block]);
    let rows = network.tactic_weights().as_chunks::<BLOCKS>().0;
    // The motifs are told by the length and not by the shape, so that most rows need no bounds check.
    assert!(rows.len() >= Tactics::Offers.inputs());
    for_each_tactic_with(
        isa,
        rows.len() >= Tactics::All.inputs(),
        position,
        #[inline(always)]
        |input| {
            for (block, weights) in front.iter_mut().zip(&rows[input]) {
                *block = isa.add(*block, weights);
            }
        },
    );
    isa.squared_clipped_dot(&front, &output_weights[..BLOCKS], ACTIVATION_ONE)
}
