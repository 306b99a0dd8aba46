//! The lab's commands, through the binary.
#![cfg(all(feature = "lab", target_os = "linux"))]

#[path = "../support/mod.rs"]
mod support;

mod analyse;
mod analyse_records;
mod audit;
mod book;
mod builds;
mod clients;
mod compare;
mod compare_work;
mod full_disk;
mod game_properties;
mod leftovers;
mod match_clock;
mod match_endings;
mod match_folders;
mod match_limits;
mod match_peers;
mod match_settings;
mod monitor;
mod monitor_calls;
mod monitor_limits;
mod paper;
mod plot;
mod profile;
mod profile_engines;
mod report;
mod slurm;
mod spsa;
mod sweep;
mod sweep_engines;
mod tournament;
mod tournament_changes;
mod tournament_limits;
mod training;
mod tune;
