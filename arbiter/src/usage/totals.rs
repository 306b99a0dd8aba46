//! An entrant's use over all its games.

use std::fmt;

use cores::CoreSet;
use serde::{Deserialize, Serialize};
use stats::{Warning, WarningKind};

use super::GameUsage;

const BUSY_SHARE: f64 = 0.1;
/// The kernel counts idle time in ticks, so a little time shows nothing.
const CLEARLY_BUSY_MS: u64 = 500;

/// What a contest limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Resource {
    /// No thread may be allowed a core outside the entrant's own.
    Cores,
    /// Resident memory, where the settings limit it.
    Memory,
    /// The processor on the opponent's turn, unless the entrant may ponder.
    OpponentTime,
}

impl Resource {
    /// What an entrant did that broke this limit.
    pub(crate) fn offence(self) -> &'static str {
        match self {
            Self::Cores => "left its cores",
            Self::Memory => "went over the memory limit",
            Self::OpponentTime => "worked on its opponent's time",
        }
    }
}

/// A limit that an entrant broke.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Violation {
    /// Which limit.
    pub resource: Resource,
    /// In how many games.
    pub games: u32,
    /// The lowest number among them.
    pub first_game: u32,
    /// What was seen in that game.
    pub evidence: String,
}

/// Continues a sentence that starts with the entrant's name.
impl fmt::Display for Violation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.resource.offence())?;
        match self.games {
            1 => write!(out, " in game {}", self.first_game)?,
            games => write!(out, " in {games} games, first in game {}", self.first_game)?,
        }
        write!(out, ": {}", self.evidence)
    }
}

/// How an entrant's cores were shared, and what the referee did about it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Refereeing {
    /// How long it was to move.
    pub own_turn_ms: u64,
    /// For how much of that time other programs or the hypervisor had its cores.
    pub others_ms: u64,
    /// How much of that time was not charged to it.
    pub given_back_ms: u64,
    /// In how many of its opponent's turns it was paused.
    pub paused_turns: u64,
    /// In how many games its masks were only sampled. In the others, every change was seen too.
    pub sampled_games: u32,
}

impl Refereeing {
    fn busy_share(self) -> Option<f64> {
        (self.own_turn_ms > 0).then(|| (self.others_ms as f64 / self.own_turn_ms as f64).min(1.0))
    }

    /// If the cores were clearly busy in the turns of these entrants.
    pub(crate) fn warning(entrants: impl Iterator<Item = Self>) -> Option<Warning> {
        let all = entrants.reduce(Self::plus)?;
        (all.others_ms >= CLEARLY_BUSY_MS && all.busy_share()? > BUSY_SHARE).then(|| {
            let fact = format!(
                "Other programs or the hypervisor took over {:.0}% of the games' cores. The clocks \
                 gave that time back, but an engine that goes by the clock on the wall searched less.",
                100.0 * BUSY_SHARE
            );
            Warning::new(WarningKind::BusyCores, fact).advising("Stop them, or choose another --core.")
        })
    }

    fn plus(self, other: Self) -> Self {
        Self {
            own_turn_ms: self.own_turn_ms.saturating_add(other.own_turn_ms),
            others_ms: self.others_ms.saturating_add(other.others_ms),
            given_back_ms: self.given_back_ms.saturating_add(other.given_back_ms),
            paused_turns: self.paused_turns.saturating_add(other.paused_turns),
            sampled_games: self.sampled_games.saturating_add(other.sampled_games),
        }
    }
}

/// What an entrant's processes used in the games that were measured.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct UsageTotals {
    /// How many games were measured. With none, the other figures mean nothing.
    pub games: u32,
    /// Every core that any thread was allowed.
    pub cores: CoreSet,
    /// The most threads at once.
    pub most_threads: usize,
    /// The most resident memory at once, with shared pages counted once.
    pub peak_memory_mib: Option<f64>,
    /// Processor time while it was to move.
    pub own_turn_cpu_ms: u64,
    /// Processor time while its opponent was.
    pub opponent_turn_cpu_ms: u64,
    /// `None` if no game recorded it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub refereeing: Option<Refereeing>,
    /// The share of its turns in which other programs or the hypervisor had its cores.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub busy_share: Option<f64>,
    /// At most one for each resource.
    pub violations: Vec<Violation>,
}

impl UsageTotals {
    /// Takes in game `number`. The order of the games does not matter.
    pub(crate) fn add(&mut self, number: u32, game: &GameUsage) {
        self.games += 1;
        self.cores = self.cores.iter().chain(game.cores.iter()).collect();
        self.most_threads = self.most_threads.max(game.threads);
        let memory_mib = (game.peak_memory_kib as f64 / 102.4).round() / 10.0;
        self.peak_memory_mib = Some(memory_mib.max(self.peak_memory_mib.unwrap_or(0.0)));
        self.own_turn_cpu_ms = self.own_turn_cpu_ms.saturating_add(game.own_turn_cpu_ms);
        self.opponent_turn_cpu_ms =
            self.opponent_turn_cpu_ms.saturating_add(game.opponent_turn_cpu_ms);
        self.refereeing =
            self.refereeing.into_iter().chain(game.refereeing).reduce(Refereeing::plus);
        self.busy_share = self.refereeing.and_then(Refereeing::busy_share);
        for (resource, evidence) in game.violations.iter().cloned() {
            let this = Violation { resource, games: 1, first_game: number, evidence };
            match self.violations.binary_search_by_key(&resource, |known| known.resource) {
                Err(place) => self.violations.insert(place, this),
                Ok(place) => {
                    let known = &mut self.violations[place];
                    known.games += 1;
                    if number < known.first_game {
                        *known = Violation { games: known.games, ..this };
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn games_add_up_in_any_order() {
        let total = |numbers: [u32; 3]| {
            let mut totals = UsageTotals::default();
            for number in numbers {
                let game = GameUsage {
                    cores: CoreSet::single(number as usize),
                    peak_memory_kib: 1024 * u64::from(number),
                    own_turn_cpu_ms: 100,
                    violations: Vec::from_iter(
                        (number > 1).then(|| (Resource::Memory, format!("{number} MiB"))),
                    ),
                    ..GameUsage::default()
                };
                totals.add(number, &game);
            }
            totals
        };
        let totals = total([3, 1, 2]);
        assert_eq!(totals, total([1, 2, 3]));
        assert_eq!((totals.peak_memory_mib, totals.own_turn_cpu_ms), (Some(3.0), 300));
        assert_eq!(totals.cores.to_string(), "1-3");
        let said = totals.violations[0].to_string();
        assert_eq!(said, "went over the memory limit in 2 games, first in game 2: 2 MiB");
    }
}
