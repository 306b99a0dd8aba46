//! What the evidence of a watch supports saying.

use processes::Evidence;
use stats::text::{count, duration};
use stats::{Finding, Warning, WarningKind};

use crate::{Program, Role, Target, Verdict, WatchSummary};

/// A sample that is later than this shows that the monitor was stopped or starved.
const LATENESS_LIMIT_MS: u64 = 10_000;

impl WatchSummary {
    /// The verdict with its reason, and what may keep it from meaning what the user hoped.
    pub fn finding(&self) -> Finding {
        let reason = &self.reason;
        let mut finding = match self.verdict {
            Verdict::Pass => {
                let headline =
                    format!("Pass: {reason} in a watch of {}", duration(self.duration_ms));
                Finding::new(stats::Verdict::Pass, headline)
            }
            Verdict::Violation => {
                let first_ms = self.offences.iter().map(|offence| offence.stray.since_ms).min();
                let when =
                    first_ms.map(|ms| format!(", first seen {} into the watch", duration(ms)));
                let headline = format!("Violation: {reason}{}", when.unwrap_or_default());
                Finding::new(stats::Verdict::Violation, headline)
            }
            Verdict::Inconclusive => Finding::inconclusive(format!("Inconclusive: {reason}")),
        };
        if self.setup.cores == self.setup.online_cores {
            let fact = "These are all of the machine's cores, so no thread could fail.";
            finding.warnings.add(Warning::new(WarningKind::Settings, fact));
        }
        if let (Target::Command(_), Some(Evidence::Sampling { reason })) =
            (&self.setup.target, &self.setup.evidence)
        {
            let fact = format!("An escape between two samples can be missed, because {reason}.");
            finding.warnings.add(Warning::new(WarningKind::Machine, fact));
        }
        finding.warnings.extend(self.hint());
        finding
    }

    /// What the verdict rests on, as the end of a sentence.
    pub fn evidence(&self) -> String {
        match &self.setup.evidence {
            Some(calls @ Evidence::Calls) => {
                format!("{calls}; {} made", count(self.changes, "call"))
            }
            Some(sampling) => sampling.to_string(),
            None => "samples of /proc alone".to_owned(),
        }
    }

    /// A pass needs evidence: the absence of a violation is not enough.
    pub(crate) fn decide(&self) -> (Verdict, String) {
        let cores = self.setup.cores.in_words();
        let unsure = |reason: &str| (Verdict::Inconclusive, reason.to_owned());
        let usage = self.usage.clone().unwrap_or_default();
        let limit = usage.max_memory_mib.map(|mib| format!("{mib} MiB"));
        let strays = (!self.offences.is_empty()).then(|| {
            format!("{} not confined to {cores}", count(self.offending_threads, "thread"))
        });
        let excess = limit.as_ref().filter(|_| usage.is_over_limit());
        let excess = excess.map(|limit| format!("memory went over the limit of {limit}"));
        let violations: Vec<String> = strays.into_iter().chain(excess).collect();
        if !violations.is_empty() {
            (Verdict::Violation, violations.join(", and "))
        } else if self.programs.iter().any(|program| program.unconfirmed > 0) {
            unsure("a process was last seen unpinned, before its start-up grace had run out")
        } else if self.unread_changes > 0 {
            unsure("a thread set a mask that it kept the monitor from reading")
        } else if self.incomplete_samples > self.complete_samples {
            unsure("most samples could not read every thread")
        } else if self.confirmed_threads == 0 {
            unsure("no thread was seen")
        } else if self.longest_gap_ms > self.setup.interval_ms.saturating_add(LATENESS_LIMIT_MS) {
            unsure(&format!("no sample was taken for {} s", self.longest_gap_ms / 1000))
        } else if limit.is_some() && usage.peak_memory_kib.is_none() {
            unsure("the memory could not be read")
        } else {
            let within = limit.map(|limit| format!(", within {limit}")).unwrap_or_default();
            let confirmed = count(self.confirmed_threads, "thread");
            (Verdict::Pass, format!("{confirmed} stayed on {cores}{within}"))
        }
    }

    fn hint(&self) -> Option<Warning> {
        let is_suspect = |program: &Program| program.offending + program.unconfirmed > 0;
        let has_suspect_parent = self.programs.iter().any(|it| is_suspect(it) && it.has_children);
        let pinned = self.programs.iter().filter(|it| it.role == Role::Judged && !is_suspect(it));
        let pinned: Vec<String> = pinned.map(|program| format!("{:?}", program.name)).collect();
        let (setup, warn) = (&self.setup, |fact: &str| Warning::new(WarningKind::Settings, fact));
        if has_suspect_parent && !pinned.is_empty() && setup.only.is_empty() {
            let advice = "To judge an engine without its wrappers, pass --only NAME.";
            let fact =
                format!("A wrapper was not pinned, but {} stayed pinned.", pinned.join(", "));
            Some(warn(&fact).advising(advice))
        } else if self.most_threads > 0 {
            let is_launch = matches!(setup.target, Target::Command(_));
            (is_launch && self.confirmed_threads == 0 && setup.grace_ms > 0).then(|| {
                warn("The command never pinned itself.").advising("--pin launches it pinned.")
            })
        } else if setup.only.is_empty() && !matches!(setup.target, Target::Name(_)) {
            Some(warn("The process ended before its first sample."))
        } else {
            let fact = "Nothing ran under that name, or not for long enough.";
            Some(
                warn(fact)
                    .advising("`ps -e` shows names. Other users' processes need --all-users."),
            )
        }
    }
}
