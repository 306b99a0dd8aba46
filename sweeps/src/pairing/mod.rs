//! The statistics that sweeps and comparisons share. Nothing here touches a process or a clock.

mod paired;
mod response;

pub(crate) use paired::{Timing, log_ratios};

/// A standard normal deviate, for seeded simulations.
#[cfg(test)]
pub(crate) fn normal(random: &mut fastrand::Rng) -> f64 {
    (0..12).map(|_| random.f64()).sum::<f64>() - 6.0
}
