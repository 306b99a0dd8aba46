//! The verdict from a stored log.

use std::path::Path;

use crate::consistency::Consistency;
use crate::log::SUMMARY_FILE;
use crate::summariser::Summariser;
use crate::{Event, FORMAT, LOG_FILE, LogReader, Verdict, WatchSummary};

impl WatchSummary {
    /// Works the summary out from the log at `path` alone. A log that breaks off never passes, and
    /// one that contradicts itself is refused.
    pub fn rebuild(path: &Path) -> Result<Self, store::Error> {
        let mut records = LogReader::open(path)?;
        let first = records.next().transpose()?;
        let mut summariser = match first.map(|record| (record.time, record.event)) {
            Some((time, Event::Start { setup, .. })) => Summariser::new(time, setup),
            _ => return Err(store::Error::damaged(path, "it does not begin with a start line")),
        };
        let mut consistency = Consistency::default();
        while let Some(record) = records.next().transpose()? {
            consistency.check(&record).map_err(|contradiction| records.damaged(contradiction))?;
            summariser.add(&record);
        }
        let mut summary = summariser.summary();
        if summary.verdict == Verdict::Pass && summary.ending.is_none() {
            summary.verdict = Verdict::Inconclusive;
            summary.reason = format!("the log breaks off; until then {}", summary.reason);
        }
        Ok(summary)
    }

    /// As [`Self::rebuild`], and refuses a log that contradicts the summary in its folder.
    pub fn replay(path: &Path) -> Result<Self, store::Error> {
        let saved_path = path.with_file_name(SUMMARY_FILE);
        // The summary is written last, so reading it first is safe while the watch goes on.
        let has_summary = path.ends_with(LOG_FILE) && saved_path.exists();
        let saved = has_summary.then(|| store::read_json(&saved_path, FORMAT)).transpose()?;
        let rebuilt = Self::rebuild(path)?;
        match saved {
            Some(saved) if !rebuilt.agrees_with(&saved) => {
                Err(store::Error::damaged(path, format!("it contradicts {}", saved_path.display())))
            }
            Some(saved) if saved.is_violation() && !rebuilt.is_violation() => {
                let reason = format!("{}, after the log broke off", saved.reason);
                Ok(Self { reason, ..saved })
            }
            _ => Ok(rebuilt),
        }
    }

    fn is_violation(&self) -> bool {
        self.verdict == Verdict::Violation
    }

    fn agrees_with(&self, saved: &Self) -> bool {
        if self.ending.is_none() {
            // A watch outlasts its log on a full disk, so the summary may know more.
            return (self.started, &self.setup) == (saved.started, &saved.setup)
                && self.samples <= saved.samples
                && self.offending_threads <= saved.offending_threads;
        }
        // Releases may differ in their wording, and in how much evidence a pass needs.
        let evidence = Self { verdict: self.verdict, reason: self.reason.clone(), ..saved.clone() };
        *self == evidence && self.is_violation() == saved.is_violation()
    }
}
