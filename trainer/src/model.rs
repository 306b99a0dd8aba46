//! The network in floating point, and its quantisation.

use engine::nnue::{
    ACTIVATION_ONE, MAX_OUTPUT_WEIGHT, Network, NetworkError, OUTPUT_ONE, Shape, Tactics,
};

use crate::weights::Weights;

/// Every weight stays within this, so that it survives quantisation.
pub const MAX_WEIGHT: f32 = MAX_OUTPUT_WEIGHT as f32 / OUTPUT_ONE as f32;

/// Weights, or a gradient, in the order of [`Shape::sections`].
#[derive(Clone)]
pub struct Model {
    pub shape: Shape,
    pub weights: Weights,
}

impl Model {
    pub fn zeros(shape: Shape) -> Self {
        Self { shape, weights: Weights::zeros(shape.weight_count()) }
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

    /// The same function, with weights of zero for the tactic inputs that it lacks, if it has any.
    pub fn with_all_tactics(self) -> Self {
        if self.shape.tactics() == Tactics::None {
            return self;
        }
        let (shape, [pieces, tactics, ..]) = (self.shape.with(Tactics::All), self.shape.sections());
        let (inputs, rest) = self.weights.split_at(pieces + tactics);
        let added = std::iter::repeat_n(&0.0, shape.sections()[1] - tactics);
        Self { shape, weights: inputs.iter().chain(added).chain(rest).copied().collect() }
    }

    pub fn quantise(&self) -> Result<Network, NetworkError> {
        let weights = self
            .weights
            .iter()
            .zip(scales(self.shape))
            .map(|(weight, scale)| (weight * scale).round() as i16);
        Network::from_weights(self.shape, &weights.collect::<Vec<_>>())
    }
}

/// Each section's value, repeated for each of its weights.
pub fn per_weight<T: Clone>(shape: Shape, values: [T; 5]) -> impl Iterator<Item = T> {
    values
        .into_iter()
        .zip(shape.sections())
        .flat_map(|(value, count)| std::iter::repeat_n(value, count))
}

fn scales(shape: Shape) -> impl Iterator<Item = f32> {
    let (activation, output) = (f32::from(ACTIVATION_ONE), f32::from(OUTPUT_ONE));
    per_weight(shape, [activation, activation, activation, output, activation * output])
}
