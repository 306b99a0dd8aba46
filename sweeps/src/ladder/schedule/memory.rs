//! Projects a count's memory from smaller counts, before the machine has to find it.

use std::collections::BTreeMap;

/// Allowance for growth that is not quite linear.
const MARGIN: f64 = 1.1;
/// A slope is trusted up to this multiple of the largest count that it was measured on.
const REACH: u32 = 8;

pub(super) struct MemoryModel {
    cap_mib: f64,
    peak_mib: BTreeMap<u32, f64>,
}

#[derive(Debug, PartialEq)]
pub(super) enum Outlook {
    /// It needs at most about this many MiB.
    Fits(f64),
    /// Too little is known: measure this smaller count first.
    Probe(u32),
    TooLarge(String),
}

impl MemoryModel {
    pub fn new(cap_mib: u64) -> Self {
        Self { cap_mib: cap_mib as f64, peak_mib: BTreeMap::new() }
    }

    pub fn observe(&mut self, threads: u32, memory_mib: f64) {
        let peak = self.peak_mib.entry(threads).or_default();
        *peak = peak.max(memory_mib);
    }

    /// Whether `needed_mib` more fit beside the `running` counts.
    pub fn has_room(&self, running: &[u32], needed_mib: f64) -> bool {
        let taken_mib: f64 = running.iter().filter_map(|count| self.peak_mib.get(count)).sum();
        taken_mib + needed_mib <= self.cap_mib
    }

    /// `fewest` is the lowest count that the engine offers.
    pub fn outlook(&self, threads: u32, fewest: u32) -> Outlook {
        let mut known = self.peak_mib.range(..=threads).map(|(&count, &mib)| (count, mib));
        let Some((largest, largest_mib)) = known.next_back() else {
            return if threads > fewest {
                Outlook::Probe(fewest)
            } else {
                Outlook::Fits(self.cap_mib)
            };
        };
        // Even if nothing were shared between the threads.
        let at_worst_mib = largest_mib * f64::from(threads) / f64::from(largest);
        let (mib_per_thread, reach) = match known.next() {
            Some((smallest, mib)) => ((largest_mib - mib) / f64::from(largest - smallest), REACH),
            None => (0.0, 2),
        };
        let projected = |count: u32| {
            largest_mib + mib_per_thread.max(0.0) * MARGIN * f64::from(count - largest)
        };
        match threads.min(largest.saturating_mul(reach)) {
            next if next == threads && projected(threads) <= self.cap_mib => {
                Outlook::Fits(projected(threads))
            }
            _ if at_worst_mib <= self.cap_mib => Outlook::Fits(at_worst_mib),
            next if projected(next) > self.cap_mib => Outlook::TooLarge(format!(
                "would need about {:.0} MiB, and the cap is {:.0} MiB",
                projected(threads),
                self.cap_mib
            )),
            next => Outlook::Probe(next),
        }
    }
}
