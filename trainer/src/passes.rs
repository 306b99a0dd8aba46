//! The forward and the backward pass.
//!
//! The weights and their gradient overflow a core's cache. So a group of examples goes through one
//! section of them at a time.

use bulletformat::{BulletFormat, ChessBoard};
use engine::Position;
use engine::nnue::inputs::{self, View};
use engine::nnue::{SCORE_SCALE, Shape};

use crate::model::Model;
use crate::record;

/// Neurons handled at once: they fit the vector registers, and every width is a multiple.
const LANES: usize = 64;
type Block = [f32; LANES];

/// One position as the network sees it. It is reused, to spare allocations.
#[derive(Default)]
pub struct Example {
    /// The mover's view, then the opponent's.
    pieces: [Vec<usize>; 2],
    tactics: Vec<usize>,
    bucket: usize,
    /// The expected result for the mover, from 0 to 1.
    target: f32,
    /// The first layer's sums, and then the loss's slope by each. The mover's half comes first.
    layer: Vec<Block>,
    /// The logit of the predicted result.
    output: f32,
}

impl Example {
    #[inline(always)]
    pub fn set_position(&mut self, shape: Shape, position: &Position) {
        for (pieces, side) in self.pieces.iter_mut().zip([position.turn(), !position.turn()]) {
            pieces.clear();
            View::of(position, side).for_each_piece(position, |input| pieces.push(input));
        }
        self.tactics.clear();
        inputs::for_each_tactic(shape.tactics(), position, |input| self.tactics.push(input));
        self.bucket = inputs::output_bucket(position, shape.buckets());
    }

    /// The target blends the search's score with the game's result, which has `result_weight`.
    #[inline(always)]
    pub fn set_record(&mut self, shape: Shape, record: &ChessBoard, result_weight: f32) {
        self.set_position(shape, &record::unpack(record).expect("records are checked on loading"));
        let expectation = sigmoid(f32::from(record.score) / SCORE_SCALE as f32);
        self.target = expectation + result_weight * (record.result() - expectation);
    }
}

/// Where the sections after the piece inputs start, and the length of rows.
struct Layout {
    // In blocks.
    tactics: usize,
    biases: usize,
    outputs: usize,
    blocks: usize,
    tactic_blocks: usize,
    /// In weights.
    output_biases: usize,
}

impl Layout {
    #[inline(always)]
    fn of(shape: Shape) -> Self {
        let [pieces, tactics, biases, outputs, _] = shape.sections();
        Self {
            tactics: pieces / LANES,
            biases: (pieces + tactics) / LANES,
            outputs: (pieces + tactics + biases) / LANES,
            blocks: shape.width() / LANES,
            tactic_blocks: shape.tactic_width() / LANES,
            output_biases: pieces + tactics + biases + outputs,
        }
    }
}

impl Model {
    /// Predicts each example's result. Returns the sum of the squared errors.
    #[inline(always)]
    pub fn forward(&self, examples: &mut [Example]) -> f32 {
        let Layout { tactics, biases, outputs, blocks, tactic_blocks, output_biases } =
            Layout::of(self.shape);
        let weights = self.weights.as_chunks::<LANES>().0;
        for example in &mut *examples {
            example.layer.resize(2 * blocks, [0.0; LANES]);
            for (half, inputs) in example.layer.chunks_exact_mut(blocks).zip(&example.pieces) {
                for (block, sum) in half.iter_mut().enumerate() {
                    *sum = gather(weights[biases + block], &weights[block..], blocks, inputs);
                }
            }
        }
        let mut loss = 0.0;
        for example in examples {
            for (block, sum) in example.layer[..tactic_blocks].iter_mut().enumerate() {
                *sum = gather(*sum, &weights[tactics + block..], tactic_blocks, &example.tactics);
            }
            let mut products = [0.0; LANES];
            let output_weights = &weights[outputs + example.bucket * 2 * blocks..];
            for (sums, output_weights) in example.layer.iter().zip(output_weights) {
                for lane in 0..LANES {
                    products[lane] += sums[lane].clamp(0.0, 1.0).powi(2) * output_weights[lane];
                }
            }
            example.output = total(&products) + self.weights[output_biases + example.bucket];
            loss += (sigmoid(example.output) - example.target).powi(2);
        }
        loss
    }

    /// After a forward pass, adds its loss's gradient to `gradient`, touching only the inputs that are on.
    #[inline(always)]
    pub fn backward(&self, examples: &mut [Example], gradient: &mut Self) {
        let Layout { tactics, biases, outputs, blocks, tactic_blocks, output_biases } =
            Layout::of(self.shape);
        let weights = self.weights.as_chunks::<LANES>().0;
        for example in &mut *examples {
            let predicted = sigmoid(example.output);
            let slope = 2.0 * (predicted - example.target) * predicted * (1.0 - predicted);
            gradient.weights[output_biases + example.bucket] += slope;
            let gradient = gradient.weights.as_chunks_mut::<LANES>().0;
            for (index, sums) in example.layer.iter_mut().enumerate() {
                let output = outputs + example.bucket * 2 * blocks + index;
                let (mut outgoing, mut incoming) = ([0.0; LANES], [0.0; LANES]);
                for lane in 0..LANES {
                    let clipped = sums[lane].clamp(0.0, 1.0);
                    outgoing[lane] = slope * clipped * clipped;
                    let steepness = if clipped < 1.0 { 2.0 * clipped } else { 0.0 };
                    incoming[lane] = slope * weights[output][lane] * steepness;
                }
                add(&mut gradient[output], &outgoing);
                *sums = incoming;
            }
            for (block, &slopes) in example.layer[..tactic_blocks].iter().enumerate() {
                scatter(slopes, &mut gradient[tactics + block..], tactic_blocks, &example.tactics);
            }
        }
        let gradient = gradient.weights.as_chunks_mut::<LANES>().0;
        for example in examples {
            for (half, inputs) in example.layer.chunks_exact(blocks).zip(&example.pieces) {
                for (block, &slopes) in half.iter().enumerate() {
                    add(&mut gradient[biases + block], &slopes);
                    scatter(slopes, &mut gradient[block..], blocks, inputs);
                }
            }
        }
    }
}

/// `sum` plus the first block of each input's row, where a row is `stride` blocks.
#[inline(always)]
fn gather(mut sum: Block, rows: &[Block], stride: usize, inputs: &[usize]) -> Block {
    for input in inputs {
        add(&mut sum, &rows[input * stride]);
    }
    sum
}

/// Adds `slopes` to the blocks that [`gather`] reads.
#[inline(always)]
fn scatter(slopes: Block, rows: &mut [Block], stride: usize, inputs: &[usize]) {
    for input in inputs {
        add(&mut rows[input * stride], &slopes);
    }
}

/// Eight sums at a time: the compiler may not reorder a single one.
#[inline(always)]
fn total(block: &Block) -> f32 {
    let mut sums = [0.0; 8];
    for part in block.as_chunks::<8>().0 {
        for lane in 0..8 {
            sums[lane] += part[lane];
        }
    }
    sums.iter().sum()
}

#[inline(always)]
fn add(sum: &mut Block, block: &Block) {
    for lane in 0..LANES {
        sum[lane] += block[lane];
    }
}

#[inline(always)]
fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + (-logit).exp())
}

#[cfg(test)]
mod tests {
    use engine::InstructionSet;
    use engine::nnue::{Accumulators, Network, Tactics};

    use super::*;
    use crate::model::per_weight;

    fn example(model: &Model, position: &Position) -> [Example; 1] {
        let mut example = Example { target: 0.9, ..Example::default() };
        example.set_position(model.shape, position);
        [example]
    }

    #[test]
    fn gradients_match_finite_differences_in_every_section() {
        let mut model = Model::random(Shape::new(128, 4, Tactics::All).unwrap(), 7);
        let mut example = example(&model, &engine::bench::positions()[4]);
        let mut gradient = Model::zeros(model.shape);
        model.forward(&mut example);
        model.backward(&mut example, &mut gradient);
        let mut large_slopes = [0; 5];
        for (index, section) in per_weight(model.shape, [0, 1, 2, 3, 4]).enumerate() {
            let (original, step) = (model.weights[index], 0.004);
            let [low, high] = [-step, step].map(|change| {
                model.weights[index] = original + change;
                model.forward(&mut example)
            });
            model.weights[index] = original;
            let (numeric, analytic) = ((high - low) / (2.0 * step), gradient.weights[index]);
            assert!(
                (numeric - analytic).abs() < 1e-4 + 0.01 * analytic.abs(),
                "{index}: {numeric} {analytic}"
            );
            large_slopes[section] += usize::from(analytic.abs() > 1e-3);
        }
        assert!(!large_slopes.contains(&0), "{large_slopes:?}");
    }

    #[test]
    fn the_engine_agrees_with_the_float_model() {
        // Fresh weights suffer rounding; those of the embedded network only the engine's arithmetic.
        let fresh = Model::random(Shape::new(128, 4, Tactics::All).unwrap(), 3);
        for (model, tolerance) in [(fresh, 15.0), (Model::from_network(&Network::embedded()), 1.5)]
        {
            let network = model.quantise().unwrap();
            let mut largest = 0.0f32;
            for position in engine::bench::positions() {
                let mut example = example(&model, &position);
                model.forward(&mut example);
                let float = example[0].output * SCORE_SCALE as f32;
                let quantised = Accumulators::new(&network).unwrap().evaluate(
                    InstructionSet::fastest(),
                    &network,
                    &position,
                );
                assert!(
                    (float - quantised.centipawns() as f32).abs() < tolerance,
                    "{float} {quantised:?}"
                );
                largest = largest.max(float.abs());
            }
            assert!(largest > 2.0 * tolerance, "{largest}");
        }
    }
}
