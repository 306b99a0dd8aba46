//! A module for each kind of run. A new kind implements [`Kind`], and takes a line in [`KINDS`].

mod analysis;
mod comparison;
mod matches;
mod profile;
mod spsa;
mod sweep;
mod tournament;
mod training;
pub mod watch;

// What several kinds share.
mod by_threads;
pub mod clocks;
mod games;
mod kind;
mod rating;
mod speed;

use std::any::Any;
use std::path::Path;

pub use kind::{Chart, Games, Kind, Part};

pub static KINDS: [Entry; 9] = [
    Entry::of::<sweeps::SweepSummary>("sweep", "Sweep"),
    Entry::of::<sweeps::compare::ComparisonSummary>("comparison", "Comparison"),
    Entry::of::<sweeps::profile::ProfileSummary>("profile", "Profile"),
    Entry { is_compared_by_folder: true, ..Entry::of::<arbiter::MatchSummary>("match", "Match") },
    Entry::of::<arbiter::TournamentSummary>("tournament", "Tournament"),
    Entry::of::<arbiter::spsa::SpsaSummary>("spsa", "Tuning"),
    Entry::of::<arbiter::AnalysisSummary>("analysis", "Analysis"),
    Entry::of::<watch::Watch>("monitor", "Affinity"),
    Entry { owns_its_folders: false, ..Entry::of::<trainer::History>("training", "Training") },
];

type Opened = Result<Box<dyn Kind>, store::Error>;
type NamedRun<'a> = (&'a str, &'a dyn Kind);

/// A kind, before any run of it is read.
pub struct Entry {
    /// The `kind` in its summary.
    pub tag: &'static str,
    /// What a report calls it.
    pub title: &'static str,
    /// Whether a folder inside such a run is a part of it, and no run of its own.
    pub owns_its_folders: bool,
    /// Whether only runs with the same parent are shown side by side.
    pub is_compared_by_folder: bool,
    pub is_begun_in: fn(&Path) -> bool,
    pub open: fn(&Path, bool) -> Opened,
    /// The flag says whether the user chose their names.
    pub together: fn(&[NamedRun], bool) -> Option<Part>,
}

impl Entry {
    const fn of<K: Kind>(tag: &'static str, title: &'static str) -> Self {
        Self {
            tag,
            title,
            owns_its_folders: true,
            is_compared_by_folder: false,
            is_begun_in: K::is_begun_in,
            open: |folder, is_cut| Ok(Box::new(K::open(folder, is_cut)?)),
            together: |runs, are_named| {
                let own =
                    runs.iter().map(|&(name, run)| Some((name, (run as &dyn Any).downcast_ref()?)));
                let own = own.collect::<Option<Vec<_>>>()?;
                if are_named { K::together_by_name(&own) } else { K::together(&own) }
            },
        }
    }
}
