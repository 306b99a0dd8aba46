//! The lab: one file per subcommand.

mod analyse;
mod audit;
mod book;
mod compare;
mod completions;
mod datagen;
mod flags;
mod games;
pub mod help;
mod input;
mod interrupt;
mod latency;
mod manual;
mod monitor;
mod openings;
mod play_match;
mod plot;
mod profile;
mod progress;
mod report;
mod results;
mod scorer;
mod spsa;
mod sweep;
mod tournament;
mod train;
mod tune;
mod usage;

use crate::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    Tune(tune::Args),
    Sweep(sweep::Args),
    Spsa(spsa::Args),
    Compare(compare::Args),
    Latency(latency::Args),
    Monitor(monitor::Args),
    Match(play_match::Args),
    Tournament(tournament::Args),
    Audit(audit::Args),
    Analyse(analyse::Args),
    Openings(openings::Args),
    Plot(plot::Args),
    Report(report::Args),
    Datagen(datagen::Args),
    Train(train::Args),
    Book(book::Args),
    Profile(profile::Args),
    Completions(completions::Args),
    Man(manual::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<Outcome> {
        interrupt::survive_file_size_limit()?;
        match self {
            Self::Tune(args) => tune::run(args),
            Self::Sweep(args) => sweep::run(args),
            Self::Spsa(args) => spsa::run(args),
            Self::Compare(args) => compare::run(args),
            Self::Latency(args) => latency::run(args),
            Self::Monitor(args) => monitor::run(args),
            Self::Match(args) => play_match::run(args),
            Self::Tournament(args) => tournament::run(args),
            Self::Audit(args) => audit::run(args),
            Self::Analyse(args) => analyse::run(args),
            Self::Openings(args) => openings::run(args),
            Self::Plot(args) => plot::run(args),
            Self::Report(args) => report::run(args),
            Self::Datagen(args) => datagen::run(args),
            Self::Train(args) => train::run(args),
            Self::Book(args) => book::run(args),
            Self::Profile(args) => profile::run(args),
            Self::Completions(args) => completions::run(args),
            Self::Man(args) => manual::run(args),
        }
    }
}
