//! What every measurement of speed shares: engines that take turns on their cores, the instruments
//! around a search, the folder of samples, and the statistics of paired searches.

mod engine;
mod executor;
mod folder;
mod machine;
mod names;
mod paired;
mod placement;
mod probe;
mod response;
mod rows;
mod seat;
mod settings;
mod spent;
mod stopwatch;
mod timekeeping;
pub(crate) mod warnings;

pub use engine::EngineInfo;
pub(crate) use engine::{DEFAULT_HASH_MIB, blame, table_size, threads_option};
pub(crate) use executor::{Executor, Fault, Rig, round_order};
pub(crate) use folder::{FORMAT, Folder, Record, SUMMARY_FILE, first_difference};
pub use machine::Machine;
pub(crate) use machine::available_memory_mib;
pub(crate) use names::names;
pub(crate) use paired::{Timing, log_ratios};
pub(crate) use placement::{Place, engine_cores};
pub(crate) use probe::Probe;
pub(crate) use rows::{Row, Rows};
pub(crate) use seat::{Seat, Timed, ended_early};
pub use settings::{Goal, middlegames};
pub(crate) use settings::{
    MOST_POSITIONS, MOVETIME_MS, check_times, check_words, fens, option, played_middlegames,
    reachable, within,
};
pub(crate) use spent::milliseconds;
pub(crate) use stopwatch::Stopwatch;
pub(crate) use timekeeping::Timekeeping;

/// In RFC 3339, to the second.
pub(crate) fn now() -> String {
    format!("{:.0}", jiff::Timestamp::now())
}

/// A standard normal deviate, for seeded simulations.
#[cfg(test)]
pub(crate) fn normal(random: &mut fastrand::Rng) -> f64 {
    (0..12).map(|_| random.f64()).sum::<f64>() - 6.0
}

/// The same few cases on every run.
#[cfg(test)]
pub(crate) fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
