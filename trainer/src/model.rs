//! The network in floating point: its output, its gradient and its quantisation.

use bulletformat::{BulletFormat, ChessBoard};
use engine::Position;
use engine::nnue::inputs::{self, View};
use engine::nnue::{
    ACTIVATION_ONE, MAX_OUTPUT_WEIGHT, Network, NetworkError, OUTPUT_ONE, SCORE_SCALE, Shape,
};

use crate::record;

/// Neurons handled at once: they fit the vector registers, and every width is a multiple.
const LANES: usize = 64;
type Block = [f32; LANES];

/// Every weight stays within this, so that it survives quantisation.
pub const MAX_WEIGHT: f32 = MAX_OUTPUT_WEIGHT as f32 / OUTPUT_ONE as f32;

/// One position as the network sees it. It is reused, to spare allocations.
#[derive(Default)]
pub struct Example {
    /// The mover's view, then the opponent's.
    pieces: [Vec<usize>; 2],
    tactics: Vec<usize>,
    bucket: usize,
    /// The expected result for the mover, from 0 to 1.
    target: f32,
    /// After a forward pass: the first layer, clipped. The mover's half comes first.
    clipped: Vec<Block>,
}

impl Example {
    #[inline(always)]
    pub fn set_position(&mut self, shape: Shape, position: &Position) {
        for (pieces, side) in self.pieces.iter_mut().zip([position.turn(), !position.turn()]) {
            pieces.clear();
            View::of(position, side).for_each_piece(position, |input| pieces.push(input));
        }
        self.tactics.clear();
        if shape.has_tactics() {
            inputs::for_each_tactic(position, |input| self.tactics.push(input));
        }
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

/// Weights, or a gradient, in the order of [`Shape::sections`].
#[derive(Clone)]
pub struct Model {
    pub shape: Shape,
    pub weights: Vec<f32>,
}

impl Model {
    pub fn zeros(shape: Shape) -> Self {
        Self { shape, weights: vec![0.0; shape.sections().iter().sum()] }
    }

    pub fn random(shape: Shape, seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        // By section: the middle and the half-width of the initial range.
        let ranges = [
            (0.0, 0.05),
            (0.0, 0.02),
            (0.2, 0.0),
            (0.0, (shape.width() as f32).sqrt().recip()),
            (0.0, 0.0),
        ];
        let weights = per_weight(shape, ranges)
            .map(|(middle, spread)| middle + spread * (2.0 * random.f32() - 1.0));
        Self { shape, weights: weights.collect() }
    }

    pub fn from_network(network: &Network) -> Self {
        let weights = network
            .weights()
            .zip(scales(network.shape()))
            .map(|(weight, scale)| f32::from(weight) / scale);
        Self { shape: network.shape(), weights: weights.collect() }
    }

    pub fn quantise(&self) -> Result<Network, NetworkError> {
        let weights = self
            .weights
            .iter()
            .zip(scales(self.shape))
            .map(|(weight, scale)| (weight * scale).round() as i16);
        Network::from_weights(self.shape, &weights.collect::<Vec<_>>())
    }

    /// Where the sections after the piece inputs start: the first three in blocks, the last in weights.
    #[inline(always)]
    fn layout(&self) -> [usize; 4] {
        let [pieces, tactics, biases, outputs, _] = self.shape.sections();
        let first_layer = pieces + tactics + biases;
        [pieces / LANES, (pieces + tactics) / LANES, first_layer / LANES, first_layer + outputs]
    }

    /// The logit of the mover's expected result.
    #[inline(always)]
    pub fn forward(&self, example: &mut Example) -> f32 {
        let [tactics, biases, outputs, output_biases] = self.layout();
        let (weights, blocks) = (self.weights.as_chunks::<LANES>().0, self.shape.width() / LANES);
        let tactic_blocks = self.shape.tactic_width() / LANES;
        let mut products = [0.0; 8];
        example.clipped.resize(2 * blocks, [0.0; LANES]);
        for (index, clipped) in example.clipped.iter_mut().enumerate() {
            let (half, block) = if index < blocks { (0, index) } else { (1, index - blocks) };
            let mut sum = weights[biases + block];
            for input in &example.pieces[half] {
                add(&mut sum, &weights[input * blocks + block]);
            }
            if index < tactic_blocks {
                for input in &example.tactics {
                    add(&mut sum, &weights[tactics + input * tactic_blocks + index]);
                }
            }
            let output_weights = &weights[outputs + example.bucket * 2 * blocks + index];
            for lane in 0..LANES {
                clipped[lane] = sum[lane].clamp(0.0, 1.0);
            }
            for (clipped, weights) in
                clipped.as_chunks::<8>().0.iter().zip(output_weights.as_chunks::<8>().0)
            {
                for lane in 0..8 {
                    products[lane] += clipped[lane] * clipped[lane] * weights[lane];
                }
            }
        }
        products.iter().sum::<f32>() + self.weights[output_biases + example.bucket]
    }

    /// The squared error of the predicted result.
    #[inline(always)]
    pub fn loss(&self, example: &mut Example) -> f32 {
        (sigmoid(self.forward(example)) - example.target).powi(2)
    }

    /// Adds the gradient of the loss to `gradient`, touching only the inputs that are on. Returns the loss.
    #[inline(always)]
    pub fn backward(&self, example: &mut Example, gradient: &mut Self) -> f32 {
        let predicted = sigmoid(self.forward(example));
        let error = predicted - example.target;
        let slope = 2.0 * error * predicted * (1.0 - predicted);

        let [tactics, biases, outputs, output_biases] = self.layout();
        let (weights, blocks) = (self.weights.as_chunks::<LANES>().0, self.shape.width() / LANES);
        let tactic_blocks = self.shape.tactic_width() / LANES;
        gradient.weights[output_biases + example.bucket] += slope;
        let gradient = gradient.weights.as_chunks_mut::<LANES>().0;
        for (index, clipped) in example.clipped.iter().enumerate() {
            let (half, block) = if index < blocks { (0, index) } else { (1, index - blocks) };
            let output = outputs + example.bucket * 2 * blocks + index;
            let (mut outgoing, mut incoming) = ([0.0; LANES], [0.0; LANES]);
            for lane in 0..LANES {
                outgoing[lane] = slope * clipped[lane] * clipped[lane];
                let steepness = if clipped[lane] < 1.0 { 2.0 * clipped[lane] } else { 0.0 };
                incoming[lane] = slope * weights[output][lane] * steepness;
            }
            add(&mut gradient[output], &outgoing);
            add(&mut gradient[biases + block], &incoming);
            for input in &example.pieces[half] {
                add(&mut gradient[input * blocks + block], &incoming);
            }
            if index < tactic_blocks {
                for input in &example.tactics {
                    add(&mut gradient[tactics + input * tactic_blocks + index], &incoming);
                }
            }
        }
        error * error
    }
}

/// Each section's value, repeated for each of its weights.
fn per_weight<T: Clone>(shape: Shape, values: [T; 5]) -> impl Iterator<Item = T> {
    values
        .into_iter()
        .zip(shape.sections())
        .flat_map(|(value, count)| std::iter::repeat_n(value, count))
}

fn scales(shape: Shape) -> impl Iterator<Item = f32> {
    let (activation, output) = (f32::from(ACTIVATION_ONE), f32::from(OUTPUT_ONE));
    per_weight(shape, [activation, activation, activation, output, activation * output])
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
    use engine::Backend;
    use engine::nnue::Accumulators;

    use super::*;

    fn example(model: &Model, position: &Position) -> Example {
        let mut example = Example { target: 0.9, ..Example::default() };
        example.set_position(model.shape, position);
        example
    }

    #[test]
    fn gradients_match_finite_differences_in_every_section() {
        let mut model = Model::random(Shape::new(128, 4, true).unwrap(), 7);
        let mut example = example(&model, &engine::bench::positions()[4]);
        let mut gradient = Model::zeros(model.shape);
        model.backward(&mut example, &mut gradient);
        let mut large_slopes = [0; 5];
        for (index, section) in per_weight(model.shape, [0, 1, 2, 3, 4]).enumerate() {
            let (original, step) = (model.weights[index], 0.004);
            let [low, high] = [-step, step].map(|change| {
                model.weights[index] = original + change;
                model.loss(&mut example)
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
        let fresh = Model::random(Shape::new(128, 4, true).unwrap(), 3);
        for (model, tolerance) in [(fresh, 15.0), (Model::from_network(&Network::embedded()), 1.5)]
        {
            let network = model.quantise().unwrap();
            let mut largest = 0.0f32;
            for position in engine::bench::positions() {
                let float = model.forward(&mut example(&model, &position)) * SCORE_SCALE as f32;
                let quantised = Accumulators::new(&network).unwrap().evaluate(
                    Backend::fastest(),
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
