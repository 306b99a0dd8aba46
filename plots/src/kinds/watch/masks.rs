//! Each mask that a watch's threads had, and when one was given it.

use std::collections::{BTreeMap, HashMap, HashSet};

use cores::CoreSet;
use monitor::{Event, Record, Role};
use stats::text;

use crate::draw::{Axis, Colour, Mark, Panel, Shape, Symbol};

/// Later masks share one more row.
const OWN_ROWS: usize = 5;

/// In the order of drawing, so that the worst lies on top.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sighting {
    First,
    Change,
    Offence,
}

impl Sighting {
    fn meaning(self) -> (Symbol, &'static str) {
        match self {
            Self::First => (Symbol(Shape::Hollow, Colour::Muted), "First seen"),
            Self::Change => (Symbol(Shape::Diamond, Colour::Ink), "Change of mask"),
            Self::Offence => (Symbol(Shape::Cross, Colour::Vermilion), "Change past the limit"),
        }
    }
}

#[derive(Default)]
pub struct Masks {
    column_ms: f64,
    rows: Vec<CoreSet>,
    /// The time of the first in each row and column, as more could not be told apart.
    sightings: BTreeMap<(Sighting, usize, u64), f64>,
    changes: u64,
    judged: HashSet<u32>,
    /// The masks that each judged process's new threads have had.
    inherited: HashMap<u32, Vec<CoreSet>>,
    by_thread: HashMap<u32, CoreSet>,
}

impl Masks {
    pub fn over(duration_ms: u64, columns: usize) -> Self {
        Self { column_ms: duration_ms.max(1) as f64 / columns as f64, ..Self::default() }
    }

    pub fn add(&mut self, record: &Record, expected: &CoreSet) {
        match &record.event {
            Event::Process { pid, role: Role::Judged, .. } => _ = self.judged.insert(*pid),
            Event::Process { pid, .. } | Event::Exit { pid } => {
                self.judged.remove(pid);
                self.inherited.remove(pid);
            }
            Event::Change(change) if self.judged.contains(&change.pid) => {
                let Some(allowed) = change.allowed.as_ref().filter(|it| **it != change.before)
                else {
                    return;
                };
                self.by_thread.insert(change.tid, allowed.clone());
                self.note(change.offends, allowed, change.at_us as f64 / 1000.0);
            }
            Event::Threads { pid, tids, allowed } => {
                let at_ms = record.at_ms as f64;
                for &tid in tids {
                    match self.by_thread.insert(tid, allowed.clone()) {
                        Some(before) if before == *allowed => {}
                        Some(_) => self.note(!allowed.without(expected).is_empty(), allowed, at_ms),
                        None => self.note_new_thread(*pid, allowed, at_ms),
                    }
                }
            }
            _ => {}
        }
    }

    fn note(&mut self, offends: bool, mask: &CoreSet, at_ms: f64) {
        self.changes += 1;
        self.see(if offends { Sighting::Offence } else { Sighting::Change }, mask, at_ms);
    }

    fn note_new_thread(&mut self, pid: u32, mask: &CoreSet, at_ms: f64) {
        let known = self.inherited.entry(pid).or_default();
        if !known.contains(mask) {
            known.push(mask.clone());
            self.see(Sighting::First, mask, at_ms);
        }
    }

    fn see(&mut self, sighting: Sighting, mask: &CoreSet, at_ms: f64) {
        let known = self.rows.iter().position(|row| row == mask);
        let row = known.unwrap_or(self.rows.len()).min(OWN_ROWS);
        if known.is_none() && self.rows.len() <= OWN_ROWS {
            self.rows.push(mask.clone());
        }
        self.sightings.entry((sighting, row, (at_ms / self.column_ms) as u64)).or_insert(at_ms);
    }

    /// `None` if the log has no masks.
    pub fn panel(&self, unit_ms: f64, row_height: i32) -> Option<Panel> {
        let label = |(row, mask): (usize, &CoreSet)| match row {
            OWN_ROWS => "other masks".to_owned(),
            _ => text::name(&mask.in_words()),
        };
        let changes = match self.changes {
            0 => "no change was seen".to_owned(),
            count => text::count(count, "change"),
        };
        let y = Axis::rows(&format!("Masks: {changes}"), self.rows.iter().enumerate().map(label));
        let rules = (0..self.rows.len())
            .map(|row| Mark::Line(vec![(0.0, row as f64), (f64::MAX, row as f64)], Colour::Grid));
        let symbols = self.sightings.iter().map(|(&(sighting, row, _), at_ms)| {
            Mark::Symbol((at_ms / unit_ms, row as f64), sighting.meaning().0)
        });
        let height = row_height * self.rows.len() as i32;
        (height > 0).then(|| Panel::new(y, height, rules.chain(symbols).collect()))
    }

    pub fn legend(&self) -> Vec<(Symbol, String)> {
        let mut used = Vec::from_iter(self.sightings.keys().map(|key| key.0));
        used.dedup();
        used.into_iter()
            .map(Sighting::meaning)
            .map(|(symbol, name)| (symbol, name.to_owned()))
            .collect()
    }
}
