//! A watch of an engine's affinity.

mod chart;
mod cpu;
pub mod facts;
mod masks;
mod timeline;

use std::path::{Path, PathBuf};

use monitor::{LOG_FILE, WatchSummary};
use stats::{Finding, text};

use self::timeline::Timeline;
use super::kind::{Chart, Kind, numbers};
use crate::table::{Block, Cell, Table};

const METHOD: &str = "Each sample reads, from /proc, every thread’s allowed mask and the CPU that \
    it last ran on. A mask that allows another core is a violation even while the thread sleeps. \
    A last CPU from before the pin is not. \
    A launched command’s own changes of a mask are also recorded as they are made. Any other change \
    can be missed if it is undone before the next sample.";

/// A watch, and where its log is kept.
pub struct Watch {
    timeline: Timeline,
    log: Option<PathBuf>,
}

impl Watch {
    /// For the terminal, which needs nothing from the `log` but its name.
    pub fn new(summary: WatchSummary, log: Option<PathBuf>) -> Self {
        Self { timeline: Timeline::blank(summary), log }
    }
}

impl Kind for Watch {
    fn is_begun_in(folder: &Path) -> bool {
        folder.join(LOG_FILE).is_file()
    }

    fn open(folder: &Path, _: bool) -> Result<Self, store::Error> {
        Ok(Self { timeline: Timeline::read(&folder.join(LOG_FILE))?, log: Some(LOG_FILE.into()) })
    }

    fn is_finished(&self) -> bool {
        self.timeline.summary.ending.is_some()
    }

    fn finding(&self) -> Finding {
        self.timeline.summary.finding()
    }

    fn answer(&self) -> String {
        facts::headline(&self.timeline.summary)
    }

    fn charts(&self) -> Vec<Chart> {
        vec![Chart::new("affinity", chart::figure(&self.timeline))]
    }

    fn table(&self) -> Table {
        let stretches = self.timeline.stretches(|column| (column.threads, column.offending));
        Table::of(stretches.into_iter().filter(|(_, (threads, _))| *threads > 0))
            .column("From (s)", |([from_ms, _], _)| Cell::number(from_ms / 1000.0, 2))
            .column("To (s)", |([_, to_ms], _)| Cell::number(to_ms / 1000.0, 2))
            .column("Threads", |(_, (threads, _))| *threads)
            .column("In violation", |(_, (_, offending))| *offending)
            .done()
    }

    fn brief_table(&self) -> Option<Table> {
        let rows = Table::of(totals(&self.timeline.summary));
        Some(rows.column("Over the watch", |row| row.1).column("Value", |row| row.2.clone()).done())
    }

    fn numbers(&self) -> Vec<(String, Cell)> {
        numbers(totals(&self.timeline.summary).map(|(name, _, cell)| (name, cell)))
    }

    fn results(&self) -> Vec<Block> {
        facts::evidence(&self.timeline.summary, self.log.as_deref())
    }

    fn details(&self) -> Vec<Block> {
        let watch = &self.timeline.summary;
        let (setup, usage) = (&watch.setup, watch.usage.as_ref());
        let (pinned, offending) = (watch.confirmed_threads, watch.offending_threads);
        let limit = usage.and_then(|usage| usage.max_memory_mib);
        let processor = text::processors(&setup.processor);
        vec![
            Block::heading("Method"),
            Block::facts([
                ("Expected on", setup.cores.in_words()),
                ("Threads", format!("{pinned} seen pinned, {offending} in violation")),
                ("Planned interval", format!("{} ms", setup.interval_ms)),
                (
                    "Peak memory",
                    usage.and_then(|it| it.memory_evidence.clone()).unwrap_or_default(),
                ),
                ("Memory limit", limit.map_or("none".to_owned(), |mib| format!("{mib} MiB"))),
                ("Machine", format!("{processor}, {} online", setup.online_cores.in_words())),
            ]),
            Block::paragraph(METHOD),
        ]
    }
}

/// Each with its macro's name, and its name in a table.
fn totals(watch: &WatchSummary) -> [(&'static str, &'static str, Cell); 5] {
    let usage = watch.usage.as_ref().filter(|usage| usage.peak_memory_kib.is_some());
    let cores = usage.map(|usage| usage.cpu_ms as f64 / watch.duration_ms.max(1) as f64);
    let mib = usage.and_then(|usage| usage.peak_memory_kib).map(|kib| kib as f64 / 1024.0);
    [
        ("Seconds", "Length (s)", Cell::number(watch.duration_ms as f64 / 1000.0, 1)),
        ("Threads", "Most threads at once", watch.most_threads.into()),
        ("Offenders", "Threads in violation", Cell::number(watch.offending_threads as f64, 0)),
        ("Cores", "Mean CPU in use (cores)", Cell::number(cores, 2)),
        ("Memory", "Peak memory (MiB)", Cell::number(mib, 1)),
    ]
}
