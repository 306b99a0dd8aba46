//! What a match or a tournament says on standard error as it goes.

use std::collections::BTreeSet;
use std::io::{Write, stderr};

use arbiter::{Ending, Event, Format, Tally};

use crate::lab::progress::Progress;

pub struct Commentary {
    format: Format,
    progress: Option<Progress>,
    /// Each engine's first forfeit of a kind is told, and the rest are left to the result.
    forfeits_told: BTreeSet<(String, Ending)>,
}

impl Commentary {
    pub fn new(format: Format) -> Self {
        Self { format, progress: None, forfeits_told: BTreeSet::new() }
    }

    pub fn tell(&mut self, event: Event) {
        match event {
            Event::Checked(check) => self.note(&check.to_string()),
            Event::Withdrawn(name) => {
                self.note(&format!(
                    "The games that {name} has played no longer count; withdrawn.pgn keeps them."
                ));
            }
            Event::Warning(warning) => self.note(&format!("warning: {warning}")),
            Event::Forfeit(name, incident) => {
                if self.forfeits_told.insert((name.to_owned(), incident.ending)) {
                    self.note(&format!(
                        "{name} forfeits game {}: {}",
                        incident.game, incident.ending
                    ));
                }
            }
            Event::Played(tally) => self.advance(tally),
            Event::Saved => {}
        }
    }

    fn advance(&mut self, tally: &Tally) {
        let (games, due) = tally.games();
        let (kind, standing) = match self.format {
            Format::Match => ("match", tally.score()),
            Format::RoundRobin | Format::Gauntlet => ("tournament", "games".to_owned()),
        };
        if self.progress.is_none() && tally.is_finished() {
            return self.note(&format!("This {kind} is already finished; nothing was played."));
        } else if self.progress.is_none() && games > 0 {
            self.note(&format!("Resuming after {games} games."));
        }
        let progress = self.progress.get_or_insert_with(|| Progress::new(due.into(), games.into()));
        progress.update(games.into(), &standing);
    }

    fn note(&self, line: &str) {
        match &self.progress {
            Some(progress) => progress.note(line),
            None => _ = writeln!(stderr(), "{line}"),
        }
    }
}
