//! The likeliest strengths, by Newton's method.

use super::Encounter;

/// A pull towards zero that keeps every strength finite, and is too weak to move an estimate.
const PULL: f64 = 1e-5;
/// The pull that holds a rating at a value to be tested.
const TETHER: f64 = 1e3;
const MOST_NEWTON_STEPS: usize = 100;
/// A fit ends when a step would raise the log-likelihood by less.
const SETTLED_GAIN: f64 = 1e-10;

pub type Matrix = Vec<Vec<f64>>;

/// Holds a weighted sum of the strengths at `value`.
#[derive(Clone, Copy)]
pub struct Tether<'a> {
    pub weights: &'a [f64],
    pub value: f64,
}

pub fn log_likelihood(encounters: &[Encounter], strengths: &[f64]) -> f64 {
    // The logarithm of the expected score, in a form that cannot overflow.
    let log_score = |lead: f64| lead.min(0.0) - (-lead.abs()).exp().ln_1p();
    let term = |&Encounter { players: [one, other], games, points }: &Encounter| {
        let lead = strengths[one] - strengths[other];
        points * log_score(lead) + (games - points) * log_score(-lead)
    };
    encounters.iter().map(term).sum()
}

/// Moves `strengths` to the likeliest by Newton's method, and gives their covariance.
pub fn maximise(
    encounters: &[Encounter],
    strengths: &mut Vec<f64>,
    tether: Option<Tether>,
) -> Matrix {
    let merit = |strengths: &[f64]| {
        let strain = tether.map_or(0.0, |it| (dot(it.weights, strengths) - it.value).powi(2));
        log_likelihood(encounters, strengths)
            - (PULL * dot(strengths, strengths) + TETHER * strain) / 2.0
    };
    let mut covariance = Vec::new();
    for _ in 0..MOST_NEWTON_STEPS {
        let (gradient, information) = derivatives(encounters, strengths, tether);
        covariance = inverse(information);
        let steps = Vec::from_iter(covariance.iter().map(|row| dot(row, &gradient)));
        // Far from the answer, a whole step can overshoot it.
        let shares = std::iter::successors(Some(1.0), |share| Some(share / 2.0));
        let mut tries =
            shares.take_while(|share| share * dot(&steps, &gradient) > SETTLED_GAIN).map(|share| {
                Vec::from_iter(strengths.iter().zip(&steps).map(|(it, step)| it + share * step))
            });
        let so_far = merit(strengths);
        let Some(better) = tries.find(|moved| merit(moved) > so_far) else { break };
        *strengths = better;
    }
    covariance
}

/// The gradient of what [`maximise`] raises, and its negated Hessian.
fn derivatives(
    encounters: &[Encounter],
    strengths: &[f64],
    tether: Option<Tether>,
) -> (Vec<f64>, Matrix) {
    let players = strengths.len();
    let mut gradient = Vec::from_iter(strengths.iter().map(|strength| -PULL * strength));
    let mut information = vec![vec![0.0; players]; players];
    (0..players).for_each(|player| information[player][player] = PULL);
    for &Encounter { players: [one, other], games, points } in encounters {
        let score = expected_score(strengths[one] - strengths[other]);
        let (surprise, weight) = (points - games * score, games * score * (1.0 - score));
        for (own, opponent, sign) in [(one, other, 1.0), (other, one, -1.0)] {
            gradient[own] += sign * surprise;
            information[own][own] += weight;
            information[own][opponent] -= weight;
        }
    }
    if let Some(Tether { weights, value }) = tether {
        let strain = dot(weights, strengths) - value;
        for ((slope, row), own) in gradient.iter_mut().zip(&mut information).zip(weights) {
            *slope -= TETHER * strain * own;
            row.iter_mut().zip(weights).for_each(|(cell, other)| *cell += TETHER * own * other);
        }
    }
    (gradient, information)
}

fn expected_score(lead: f64) -> f64 {
    1.0 / (1.0 + (-lead).exp())
}

pub fn dot(one: &[f64], other: &[f64]) -> f64 {
    one.iter().zip(other).map(|(a, b)| a * b).sum()
}

/// Gauss-Jordan elimination in place. A positive definite matrix needs no search for a pivot.
fn inverse(mut matrix: Matrix) -> Matrix {
    for pivot in 0..matrix.len() {
        let mut pivot_row = std::mem::take(&mut matrix[pivot]);
        let divisor = std::mem::replace(&mut pivot_row[pivot], 1.0);
        pivot_row.iter_mut().for_each(|cell| *cell /= divisor);
        for row in matrix.iter_mut().filter(|row| !row.is_empty()) {
            let factor = std::mem::take(&mut row[pivot]);
            row.iter_mut().zip(&pivot_row).for_each(|(cell, above)| *cell -= factor * above);
        }
        matrix[pivot] = pivot_row;
    }
    matrix
}
