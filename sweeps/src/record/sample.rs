//! `samples.csv`: one row per search. It holds only numbers; an empty cell means unavailable.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use serde::{Deserialize, Serialize};
use store::{AppendLog, Error};

use super::{FORMAT, Run};

pub(crate) const FILE: &str = "samples.csv";

/// One timed search.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Sample {
    /// The version of this row.
    pub format: u32,
    /// The value of the engine's `Threads` option.
    pub threads: u32,
    /// The pass over the counts, from 1.
    pub repeat: u32,
    /// The position, from 1.
    pub position: u32,
    /// The engine's final node count.
    pub nodes: u64,
    /// From `go` to `bestmove`, by the sweep's clock.
    pub elapsed_ms: f64,
    /// The last depth that the engine reported.
    pub depth: Option<u32>,
    /// The most threads that `/proc` showed at once.
    pub os_threads: u32,
    /// How often every thread's affinity was read.
    pub affinity_checks: u64,
    /// Threads that were allowed on, or ran on, another core.
    pub stray_threads: u32,
    /// The engine's peak resident memory since it started.
    pub memory_mib: Option<f64>,
    /// The engine's processor time.
    pub cpu_ms: Option<f64>,
    /// Time spent waiting for a core, summed over the threads.
    pub run_queue_wait_ms: Option<f64>,
    /// The share of the cores' time that went to other programs.
    pub busy_share: Option<f64>,
    /// The share of the cores' time that the hypervisor kept.
    pub steal_share: Option<f64>,
    /// Context switches of all threads.
    pub context_switches: Option<u64>,
    /// Moves of a thread to another core.
    pub migrations: Option<u64>,
    /// Page faults.
    pub page_faults: Option<u64>,
    /// Processor cycles in user space.
    pub cycles: Option<u64>,
    /// Instructions retired in user space.
    pub instructions: Option<u64>,
    /// Last-level cache misses.
    pub cache_misses: Option<u64>,
    /// Mispredicted branches.
    pub branch_misses: Option<u64>,
}

impl Sample {
    /// Reads `samples.csv` in `folder`, without a last row that a kill tore.
    pub fn load(folder: &Path) -> Result<Vec<Self>, Error> {
        let path = folder.join(FILE);
        let bytes = fs::read(&path).map_err(Error::io("read", &path))?;
        // A finished run has no torn row, though an editor may have dropped its last newline.
        let finished = Run::load(folder).is_ok_and(|run| run.finished);
        parse(if finished { &bytes } else { whole_lines(&bytes) }, &path)
    }

    /// Nodes per second.
    pub fn nps(&self) -> f64 {
        self.nodes as f64 * 1000.0 / self.elapsed_ms
    }

    /// Reads the samples in `folder`, and opens their file for more.
    pub(crate) fn reopen(folder: &Path) -> Result<(Vec<Self>, AppendLog), Error> {
        let path = folder.join(FILE);
        let bytes = match fs::read(&path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Vec::new(),
            read => read.map_err(Error::io("read", &path))?,
        };
        let lines = whole_lines(&bytes);
        Ok((parse(lines, &path)?, AppendLog::open(&path, lines.len() as u64)?))
    }

    pub(crate) fn append_to(&self, log: &mut AppendLog) -> Result<(), Error> {
        let first = log.length_bytes() == 0;
        let mut row = csv::WriterBuilder::new().has_headers(first).from_writer(Vec::new());
        row.serialize(self).expect("numbers serialise to memory");
        log.append(row.into_inner().expect("memory needs no flush"))
    }
}

fn whole_lines(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.iter().rposition(|&byte| matches!(byte, b'\n' | b'\r')).map_or(0, |end| end + 1)]
}

fn parse(bytes: &[u8], path: &Path) -> Result<Vec<Sample>, Error> {
    let damaged = |cause: csv::Error| Error::damaged(path, cause);
    let mut rows = csv::ReaderBuilder::new().trim(csv::Trim::All).flexible(true).from_reader(bytes);
    let columns: csv::StringRecord =
        rows.headers().map_err(damaged)?.iter().map(str::to_lowercase).collect();
    if !columns.is_empty() && !columns.iter().any(|column| column == "format") {
        let cause = "its first line is not the column names, separated by commas";
        return Err(Error::damaged(path, cause));
    }
    let mut samples = Vec::new();
    for row in rows.records() {
        let row = row.map_err(damaged)?;
        if row.iter().all(str::is_empty) {
            continue;
        }
        let sample = parse_row(&row, &columns)
            .map_err(|cause| Error::damaged(path, format!("row {}: {cause}", samples.len() + 1)))?;
        if sample.format > FORMAT {
            return Err(Error::TooNew { path: path.into(), found: sample.format, newest: FORMAT });
        }
        if !(sample.elapsed_ms > 0.0 && sample.elapsed_ms.is_finite()) {
            let cause = format!("row {}: elapsed_ms is not a time", samples.len() + 1);
            return Err(Error::damaged(path, cause));
        }
        samples.push(sample);
    }
    Ok(samples)
}

fn parse_row(row: &csv::StringRecord, columns: &csv::StringRecord) -> Result<Sample, String> {
    if row.len() != columns.len() {
        return Err(format!("it has {} cells for {} columns", row.len(), columns.len()));
    }
    row.deserialize(Some(columns)).map_err(|error| match error.kind() {
        csv::ErrorKind::Deserialize { err, .. } => match err.field().map(|index| index as usize) {
            Some(index) => format!("{} cannot be {:?}", &columns[index], &row[index]),
            None => err.to_string(),
        },
        _ => error.to_string(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAVED: &str = include_str!("../../tests/fixtures/v1/samples.csv");

    fn read(text: &str) -> Result<Vec<Sample>, Error> {
        parse(whole_lines(text.as_bytes()), Path::new(FILE))
    }

    #[test]
    fn a_file_that_a_spreadsheet_saved_again_loses_no_row() {
        let samples = read(SAVED).unwrap();
        assert_eq!(samples.len(), 18);
        for text in [
            SAVED.replace('\n', "\r"),
            format!("\u{feff}{}", SAVED.replace('\n', "\r\n")),
            SAVED.replace('\n', "\n  \n,,,\n"),
            SAVED.to_uppercase(),
        ] {
            assert_eq!(read(&text).unwrap(), samples, "{text:?}");
        }
    }

    #[test]
    fn a_refusal_names_the_cause() {
        for (text, cause) in [
            (SAVED.replace(',', ";"), "separated by commas"),
            (SAVED.replace("\n1,1,", "\n1,n/a,"), "row 1: threads cannot be \"n/a\""),
            (SAVED.replace("\n1,1,", "\n1,1,1,"), "row 1: it has 23 cells for 22 columns"),
        ] {
            let message = read(&text).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }

    #[test]
    fn any_sample_round_trips_and_unavailable_stays_so() {
        let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(15));
        let mut sample = |_| Sample {
            format: FORMAT,
            threads: random.u32(1..),
            nodes: random.u64(..),
            elapsed_ms: 0.001 + random.f64() * 1e6,
            depth: random.bool().then(|| random.u32(..)),
            memory_mib: random.bool().then(|| random.f64()),
            branch_misses: random.bool().then(|| random.u64(..2)),
            ..Sample::default()
        };
        let samples: Vec<_> = (0..200).map(&mut sample).collect();
        for sample in &samples {
            sample.append_to(&mut Sample::reopen(folder.path()).unwrap().1).unwrap();
        }
        assert_eq!(Sample::load(folder.path()).unwrap(), samples);
    }
}
