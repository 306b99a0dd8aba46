//! AdamW and its learning-rate schedule.

use engine::InstructionSet;
use rayon::prelude::*;

use crate::model::{MAX_WEIGHT, Model};

const MOMENTUM_DECAY: f32 = 0.9;
const VARIANCE_DECAY: f32 = 0.999;
const WEIGHT_DECAY: f32 = 0.05;
const WARM_UP_SHARE: f32 = 0.02;
const FINAL_RATE_SHARE: f32 = 0.01;
/// Weights that one thread moves at a time.
const STRETCH: usize = 4096;

/// The share of the peak rate when `done` of the training is: a short climb, then a straight descent.
pub fn schedule(done: f32) -> f32 {
    (done / WARM_UP_SHARE).min(1.0 - done).max(FINAL_RATE_SHARE)
}

pub struct AdamW {
    pub momentum: Vec<f32>,
    pub variance: Vec<f32>,
}

impl AdamW {
    pub fn new(model: &Model) -> Self {
        Self { momentum: vec![0.0; model.weights.len()], variance: vec![0.0; model.weights.len()] }
    }

    /// Takes step number `step`, from 1, along the sum of `gradients` over `examples`, and clears them.
    pub fn step(
        &mut self,
        model: &mut Model,
        gradients: &mut [Model],
        examples: usize,
        rate: f32,
        step: u64,
    ) {
        let unbias = |decay: f32| 1.0 - decay.powf(step as f32);
        let pace = Pace {
            stride: rate * unbias(VARIANCE_DECAY).sqrt() / unbias(MOMENTUM_DECAY),
            per_example: (examples as f32).recip(),
            kept: 1.0 - rate * WEIGHT_DECAY,
        };
        let mut slopes: Vec<_> =
            gradients.iter_mut().map(|gradient| gradient.weights.chunks_mut(STRETCH)).collect();
        let state = self.momentum.chunks_mut(STRETCH).zip(self.variance.chunks_mut(STRETCH));
        let stretches: Vec<_> = (model.weights.chunks_mut(STRETCH).zip(state))
            .map(|(weights, (momentum, variance))| {
                let slopes = slopes.iter_mut().filter_map(Iterator::next).collect();
                Stretch { weights, momentum, variance, slopes }
            })
            .collect();
        stretches.into_par_iter().for_each(|stretch| {
            InstructionSet::fastest().enter(
                #[inline(always)]
                move || stretch.step(pace),
            );
        });
    }
}

/// What one step does to every weight.
#[derive(Clone, Copy)]
struct Pace {
    stride: f32,
    per_example: f32,
    kept: f32,
}

/// Some of the weights, for one thread to move.
struct Stretch<'a> {
    weights: &'a mut [f32],
    momentum: &'a mut [f32],
    variance: &'a mut [f32],
    /// Their part of each gradient.
    slopes: Vec<&'a mut [f32]>,
}

impl Stretch<'_> {
    #[inline(always)]
    fn step(mut self, pace: Pace) {
        let Some((sums, others)) = self.slopes.split_first_mut() else { return };
        for other in others {
            for (sum, part) in sums.iter_mut().zip(other.iter_mut()) {
                *sum += std::mem::take(part);
            }
        }
        let state = self.momentum.iter_mut().zip(self.variance);
        for ((weight, sum), (momentum, variance)) in
            self.weights.iter_mut().zip(sums.iter_mut()).zip(state)
        {
            let slope = std::mem::take(sum) * pace.per_example;
            *momentum = flush(MOMENTUM_DECAY * *momentum + (1.0 - MOMENTUM_DECAY) * slope);
            *variance = flush(VARIANCE_DECAY * *variance + (1.0 - VARIANCE_DECAY) * slope * slope);
            let moved = *weight * pace.kept - pace.stride * *momentum / (variance.sqrt() + 1e-9);
            *weight = moved.clamp(-MAX_WEIGHT, MAX_WEIGHT);
        }
    }
}

/// The state of a rare input decays into denormal numbers, which are very slow.
#[inline(always)]
fn flush(value: f32) -> f32 {
    if value.abs() < 1e-30 { 0.0 } else { value }
}
