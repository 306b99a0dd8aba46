//! One entrant's use in one game, and the PGN tags that keep it.

use std::collections::HashMap;

use cores::CoreSet;
use shakmaty::Color;

use super::{Refereeing, Resource};
use crate::text::excerpt;

const VIOLATION_TAGS: [(Resource, &str); 3] = [
    (Resource::Cores, "CoreViolation"),
    (Resource::Memory, "MemoryViolation"),
    (Resource::OpponentTime, "TimeViolation"),
];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct GameUsage {
    /// Every core that any thread was allowed.
    pub cores: CoreSet,
    /// The most at once.
    pub threads: usize,
    /// Since the engine was started, which may be some games ago.
    pub peak_memory_kib: u64,
    pub own_turn_cpu_ms: u64,
    pub opponent_turn_cpu_ms: u64,
    /// `None` in a game that was stored without it.
    pub refereeing: Option<Refereeing>,
    /// Each with its evidence.
    pub violations: Vec<(Resource, String)>,
}

impl GameUsage {
    /// The names and values of its tags.
    pub fn tags(&self, color: Color) -> Vec<(String, String)> {
        let Self { cores, threads, peak_memory_kib, own_turn_cpu_ms, opponent_turn_cpu_ms, .. } =
            self;
        let figures = format!(
            "cores={cores} threads={threads} peak_memory_kib={peak_memory_kib} \
             own_turn_cpu_ms={own_turn_cpu_ms} opponent_turn_cpu_ms={opponent_turn_cpu_ms}"
        );
        let violations = VIOLATION_TAGS.iter().filter_map(|(resource, tag)| {
            let (_, evidence) = self.violations.iter().find(|(broken, _)| broken == resource)?;
            Some((tag_name(color, tag), evidence.clone()))
        });
        let refereeing = self.refereeing.map(|it| {
            let Refereeing { own_turn_ms, others_ms, given_back_ms, paused_turns, .. } = it;
            let affinity = if it.sampled_games == 0 { "calls" } else { "samples" };
            let figures = format!(
                "own_turn_ms={own_turn_ms} others_ms={others_ms} given_back_ms={given_back_ms} \
                 paused_turns={paused_turns} affinity={affinity}"
            );
            (tag_name(color, "Refereeing"), figures)
        });
        let usage = (tag_name(color, "Usage"), figures);
        [usage].into_iter().chain(refereeing).chain(violations).collect()
    }

    /// `Some(None)` for a game that was not measured, and `None` for damaged tags.
    pub fn from_tags<'a>(
        color: Color,
        tag: impl Fn(&str) -> Option<&'a str>,
    ) -> Option<Option<Self>> {
        let violations = VIOLATION_TAGS.iter().filter_map(|(resource, name)| {
            Some((*resource, excerpt(tag(&tag_name(color, name))?)))
        });
        let violations: Vec<_> = violations.collect();
        let Some(figures) = tag(&tag_name(color, "Usage")) else {
            return violations.is_empty().then_some(None);
        };
        let refereeing = tag(&tag_name(color, "Refereeing"));
        let words = [figures].into_iter().chain(refereeing).flat_map(str::split_whitespace);
        let figures: HashMap<_, _> = words.filter_map(|word| word.split_once('=')).collect();
        let number = |name| figures.get(name)?.parse::<u64>().ok();
        let refereeing = match refereeing {
            None => None,
            Some(_) => Some(Refereeing {
                own_turn_ms: number("own_turn_ms")?,
                others_ms: number("others_ms")?,
                given_back_ms: number("given_back_ms")?,
                paused_turns: number("paused_turns")?,
                sampled_games: (*figures.get("affinity")? != "calls").into(),
            }),
        };
        Some(Some(Self {
            cores: figures.get("cores")?.parse().ok()?,
            threads: number("threads")? as usize,
            peak_memory_kib: number("peak_memory_kib")?,
            own_turn_cpu_ms: number("own_turn_cpu_ms")?,
            opponent_turn_cpu_ms: number("opponent_turn_cpu_ms")?,
            refereeing,
            violations,
        }))
    }
}

fn tag_name(color: Color, suffix: &str) -> String {
    format!("{}{suffix}", color.fold_wb("White", "Black"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(tags: &[(String, String)], color: Color) -> Option<Option<GameUsage>> {
        GameUsage::from_tags(color, |wanted| {
            tags.iter().find(|(name, _)| name == wanted).map(|(_, value)| value.as_str())
        })
    }

    #[test]
    fn tags_keep_everything_and_damage_loses_no_violation_in_silence() {
        let usage = GameUsage {
            cores: "0,2-3".parse().unwrap(),
            threads: 5,
            peak_memory_kib: 70_000,
            own_turn_cpu_ms: 900,
            opponent_turn_cpu_ms: 4,
            refereeing: Some(Refereeing {
                own_turn_ms: 1500,
                others_ms: 600,
                given_back_ms: 580,
                paused_turns: 7,
                sampled_games: 1,
            }),
            violations: vec![(Resource::Memory, "held too much".to_owned())],
        };
        let mut tags = usage.tags(Color::Black);
        assert_eq!(read(&tags, Color::Black), Some(Some(usage)));
        assert_eq!(read(&tags, Color::White), Some(None));
        assert_eq!(read(&tags[1..], Color::Black), None);
        tags[0].1 = tags[0].1.replace("70000", "much");
        assert_eq!(read(&tags, Color::Black), None);
    }
}
