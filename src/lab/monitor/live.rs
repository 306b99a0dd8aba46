//! The watch so far, on standard error.

use std::io::{Write, stderr};
use std::time::{Duration, Instant};

use console::{StyledObject, style};
use indicatif::{ProgressBar, ProgressStyle};
use monitor::{Event, Monitor, Record, Sample, Verdict, WatchSummary};
use plots::watch_facts::{headline, offence_lines, programs, seconds, target, used};

const SHOWN_OFFENCES: usize = 5;

pub struct View {
    /// Without a panel, plain lines.
    panel: Option<ProgressBar>,
    /// Without an interval, silence.
    interval: Option<Duration>,
    last_shown: Option<Instant>,
}

impl View {
    pub fn panel() -> Self {
        let style = ProgressStyle::with_template("{msg}").expect("a valid template");
        let panel = Some(ProgressBar::no_length().with_style(style));
        Self { panel, interval: Some(Duration::from_millis(250)), last_shown: None }
    }

    pub fn lines() -> Self {
        Self { panel: None, interval: Some(Duration::from_secs(5)), last_shown: None }
    }

    pub fn quiet() -> Self {
        Self { panel: None, interval: None, last_shown: None }
    }

    /// `records` are each monitor's from its latest sample.
    pub fn update(&mut self, monitors: &[Monitor], records: &[Vec<Record>]) {
        let is_due = |interval| self.last_shown.is_none_or(|at| at.elapsed() >= interval);
        if !self.interval.is_some_and(is_due) {
            return;
        }
        self.last_shown = Some(Instant::now());
        let describe = |(monitor, records): (&Monitor, &Vec<Record>)| {
            let Event::Sample(sample) = &records.last()?.event else { return None };
            let (summary, census) = (monitor.summary(), census(sample));
            let elapsed = seconds(summary.duration_ms);
            Some(match (&self.panel, monitors.len()) {
                (Some(_), 1) => panel_lines(&summary, sample).join("\n"),
                (Some(_), _) => format!("{}: {census}\n  {}", target(&summary), so_far(&summary)),
                (None, 1) => format!("{elapsed}: {census}"),
                (None, _) => format!("{elapsed}, {}: {census}", target(&summary)),
            })
        };
        let text = monitors.iter().zip(records).filter_map(describe).collect::<Vec<_>>().join("\n");
        match &self.panel {
            Some(panel) => panel.set_message(text),
            None => _ = writeln!(stderr(), "{text}"),
        }
    }
}

impl Drop for View {
    fn drop(&mut self) {
        self.panel.iter().for_each(ProgressBar::finish_and_clear);
    }
}

fn census(sample: &Sample) -> String {
    let Sample { threads, pinned, in_grace, offending, .. } = sample;
    match threads {
        0 => "waiting for a process to judge".to_owned(),
        _ => format!(
            "threads {threads}, pinned {pinned}, starting {in_grace}, offending {offending}"
        ),
    }
}

fn so_far(summary: &WatchSummary) -> StyledObject<String> {
    let verdict = style(headline(summary)).for_stderr().bold();
    match summary.verdict {
        Verdict::Pass => verdict.green(),
        Verdict::Violation => verdict.red(),
        Verdict::Inconclusive => verdict.yellow(),
    }
}

fn panel_lines(summary: &WatchSummary, sample: &Sample) -> Vec<String> {
    let last_cpus: Vec<String> =
        sample.last_cpus.iter().map(|(cpu, threads)| format!("{threads} on core {cpu}")).collect();
    let mut lines = vec![
        format!(
            "Watching  {} on {}; Ctrl-C ends the watch",
            target(summary),
            summary.setup.cores.in_words()
        ),
        format!("Now       {}", census(sample)),
        format!("Last ran  {}", last_cpus.join(", ")),
        format!("Judged    {}", programs(summary, |p| p.role == monitor::Role::Judged)),
        format!(
            "Samples   {} in {}, longest gap {} ms",
            summary.samples,
            seconds(summary.duration_ms),
            summary.longest_gap_ms
        ),
        format!("Used      {}", used(summary)),
        format!("So far    {}", so_far(summary)),
    ];
    lines.extend(offence_lines(summary).into_iter().rev().take(SHOWN_OFFENCES).rev());
    lines
}
