//! The first layer along the search path, updated only when an evaluation needs it.
//!
//! Forced nodes are never evaluated, so many moves cost the network nothing.

use arrayvec::ArrayVec;
use bytemuck::Zeroable;
use memmap2::MmapMut;

use super::inputs::{View, output_bucket};
use super::tactics::{TACTIC_WIDTH, for_each_tactic_with};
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
}

/// A stack of first layers, one for each move on the path from the root.
pub struct Accumulators {
    /// Blocks, by level and then side. They are mapped and not on the heap, so that a thread holds
    /// only the levels that it has reached, and frees them when it ends.
    values: MmapMut,
    levels: Vec<Level>,
    top: usize,
}

impl Accumulators {
    /// A stack for networks of `network`'s width, or `None` if memory is short.
    pub fn new(network: &Network) -> Option<Self> {
        let values =
            MmapMut::map_anon((MAX_PLY + 1) * 2 * size_of_val(&network.biases[..])).ok()?;
        Some(Self { values, levels: vec![Level::default(); MAX_PLY + 1], top: 0 })
    }

    /// Empties the stack: the next position evaluated is the root.
    pub fn reset(&mut self) {
        self.top = 0;
        self.levels[0] = Level::default();
    }

    /// Notes that `played` is made in `position`. At most 128 moves can be on the stack.
    pub fn push_move(&mut self, position: &Position, played: Move) {
        self.push(position.change(played));
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, change: Change) {
        self.top += 1;
        self.levels[self.top] = Level { change: Some(change), computed: [None; 2] };
    }

    /// Notes that the last move is taken back.
    #[inline(always)]
    pub fn pop(&mut self) {
        self.top -= 1;
    }

    /// The worth to the mover of `position`, to which the moves on the stack lead.
    pub fn evaluate(
        &mut self,
        code: impl Into<InstructionSet>,
        network: &Network,
        position: &Position,
    ) -> Score {
        self.evaluate_on(code.into(), network, position)
    }

    /// It is not generic, so it is compiled here with the engine's settings, whoever calls it.
    fn evaluate_on(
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
            self.catch_up(network, position, side);
        }
        let blocks = network.biases.len();
        let values: &[Block] = bytemuck::cast_slice(&self.values);
        let half = |side: Color| &values[(self.top * 2 + side as usize) * blocks..][..blocks];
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
    fn catch_up(&mut self, network: &Network, position: &Position, side: Color) {
        let (view, blocks) = (View::of(position, side), network.biases.len());
        let start = |level: usize| (level * 2 + side as usize) * blocks;
        let values: &mut [Block] = bytemuck::cast_slice_mut(&mut self.values);
        let nearest = self.levels[..=self.top]
            .iter()
            .rposition(|level| level.computed[side as usize].is_some());
        match nearest.filter(|&level| self.levels[level].computed[side as usize] == Some(view)) {
            Some(nearest) => {
                for level in nearest + 1..=self.top {
                    let (below, here) = values.split_at_mut(start(level));
                    if let Some(change) = &self.levels[level].change {
                        update(
                            network,
                            view,
                            change,
                            &below[start(level - 1)..],
                            &mut here[..blocks],
                        );
                    }
                    self.levels[level].computed[side as usize] = Some(view);
                }
            }
            None => {
                refresh(network, view, position, &mut values[start(self.top)..][..blocks]);
                self.levels[self.top].computed[side as usize] = Some(view);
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
    for_each_tactic_with(
        isa,
        position,
        #[inline(always)]
        |input| {
            for (block, weights) in front.iter_mut().zip(&rows[input]) {
                add(block, weights);
            }
        },
    );
    isa.squared_clipped_dot(&front, &output_weights[..BLOCKS], ACTIVATION_ONE)
}

/// Works `layer` out from nothing. Each block stays in registers while all pieces are added.
#[inline(always)]
fn refresh(network: &Network, view: View, position: &Position, layer: &mut [Block]) {
    let mut rows = ArrayVec::<&[Block], 32>::new();
    view.for_each_piece(
        position,
        #[inline(always)]
        |input| rows.push(network.row(input)),
    );
    for (index, (block, &biases)) in layer.iter_mut().zip(&network.biases).enumerate() {
        let mut sum = biases;
        for row in &rows {
            add(&mut sum, &row[index]);
        }
        *block = sum;
    }
}

#[inline(always)]
fn update(network: &Network, view: View, change: &Change, before: &[Block], after: &mut [Block]) {
    let row = |piece_on_square| network.row(view.input(piece_on_square));
    let (placed, lifted) = (row(change.placed), row(change.lifted));
    match (change.also_placed, change.also_lifted) {
        (_, None) => combine(after, before, [placed], [lifted]),
        (None, Some(victim)) => combine(after, before, [placed], [lifted, row(victim)]),
        (Some(to), Some(from)) => combine(after, before, [placed, row(to)], [lifted, row(from)]),
    }
}

/// One pass over memory for the whole move.
#[inline(always)]
fn combine<const ADDED: usize, const REMOVED: usize>(
    after: &mut [Block],
    before: &[Block],
    added: [&[Block]; ADDED],
    removed: [&[Block]; REMOVED],
) {
    for (index, (after, before)) in after.iter_mut().zip(before).enumerate() {
        let mut block = Block::zeroed();
        add(&mut block, before);
        for row in added {
            add(&mut block, &row[index]);
        }
        for row in removed {
            for lane in 0..BLOCK_LANES {
                block.0[lane] = block.0[lane].wrapping_sub(row[index].0[lane]);
            }
        }
        *after = block;
    }
}

#[inline(always)]
fn add(sum: &mut Block, weights: &Block) {
    for lane in 0..BLOCK_LANES {
        sum.0[lane] = sum.0[lane].wrapping_add(weights.0[lane]);
    }
}
