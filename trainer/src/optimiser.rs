//! AdamW and its learning-rate schedule.

use crate::model::{MAX_WEIGHT, Model};

const MOMENTUM_DECAY: f32 = 0.9;
const VARIANCE_DECAY: f32 = 0.999;
const WEIGHT_DECAY: f32 = 0.05;
const WARM_UP_SHARE: f32 = 0.02;
const FINAL_RATE_SHARE: f32 = 0.01;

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

    /// Takes step number `step`, from 1, along a `gradient` summed over `examples`, and clears it.
    #[inline(always)]
    pub fn step(
        &mut self,
        model: &mut Model,
        gradient: &mut Model,
        examples: usize,
        rate: f32,
        step: u64,
    ) {
        let unbias = |decay: f32| 1.0 - decay.powf(step as f32);
        let stride = rate * unbias(VARIANCE_DECAY).sqrt() / unbias(MOMENTUM_DECAY);
        let (per_example, kept) = ((examples as f32).recip(), 1.0 - rate * WEIGHT_DECAY);
        let state = self.momentum.iter_mut().zip(&mut self.variance);
        for ((weight, slope), (momentum, variance)) in
            model.weights.iter_mut().zip(&mut gradient.weights).zip(state)
        {
            let slope = std::mem::take(slope) * per_example;
            *momentum = flush(MOMENTUM_DECAY * *momentum + (1.0 - MOMENTUM_DECAY) * slope);
            *variance = flush(VARIANCE_DECAY * *variance + (1.0 - VARIANCE_DECAY) * slope * slope);
            let moved = *weight * kept - stride * *momentum / (variance.sqrt() + 1e-9);
            *weight = moved.clamp(-MAX_WEIGHT, MAX_WEIGHT);
        }
    }
}

/// The state of a rare input decays into denormal numbers, which are very slow.
#[inline(always)]
fn flush(value: f32) -> f32 {
    if value.abs() < 1e-30 { 0.0 } else { value }
}
