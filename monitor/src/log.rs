//! A watch's folder: the log, written as it goes, and the summary.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use store::{AppendLog, Layout, Refusal, RunFolder};

use crate::{FORMAT, Record, WatchSummary};

/// The name of the JSON Lines log in a watch's folder.
pub const LOG_FILE: &str = "affinity.jsonl";
pub(crate) const SUMMARY_FILE: &str = "summary.json";

const LAYOUT: Layout = Layout { kind: "watch", marker: LOG_FILE, outputs: &[SUMMARY_FILE] };

/// Room for the longest command line that Linux starts by default.
const LINE_LIMIT_BYTES: u64 = 4 << 20;

/// A folder that one watch writes to. A full disk ends the log, but not the watch, nor the game
/// that it wraps.
#[derive(Debug)]
pub struct Log {
    folder: RunFolder,
    file: Option<AppendLog>,
    written: Result<(), store::Error>,
}

impl Log {
    /// Creates and locks the folder. No file in it changes before the first [`Self::append`].
    pub fn claim(path: &Path, overwrites: bool) -> Result<Self, Refusal> {
        let folder = RunFolder::claim(path, LAYOUT)?;
        if !overwrites {
            folder.require_fresh()?;
        }
        Ok(Self { folder, file: None, written: Ok(()) })
    }

    /// The file of the log.
    pub fn path(&self) -> PathBuf {
        self.folder.path().join(LOG_FILE)
    }

    /// Adds `records` in one write. Returns the error that ends the log, once.
    pub fn append(&mut self, records: &[Record]) -> Option<&store::Error> {
        self.written.as_ref().ok()?;
        self.written = self.write(records);
        self.written.as_ref().err()
    }

    /// Writes the summary. It is an error if that or the log is not whole.
    pub fn close(self, summary: &WatchSummary) -> Result<(), store::Error> {
        self.written.and(store::write_json(&self.folder.path().join(SUMMARY_FILE), summary))
    }

    fn write(&mut self, records: &[Record]) -> Result<(), store::Error> {
        let file = match &mut self.file {
            Some(file) => file,
            None => {
                // An overwritten run's summary must not speak for the new log.
                _ = fs::remove_file(self.folder.path().join(SUMMARY_FILE));
                self.file.insert(AppendLog::open(&self.path(), 0)?)
            }
        };
        let line = |record| serde_json::to_string(record).expect("records are plain data") + "\n";
        file.append(records.iter().map(line).collect::<String>())
    }
}

/// Streams the records of a log. A last line that a kill tore is dropped; other damage is an error.
#[derive(Debug)]
pub struct LogReader {
    file: BufReader<File>,
    path: PathBuf,
    line_number: u64,
}

impl LogReader {
    /// Opens the log at `path`, usually a folder's [`LOG_FILE`].
    pub fn open(path: &Path) -> Result<Self, store::Error> {
        let file = BufReader::new(File::open(path).map_err(store::Error::io("read", path))?);
        Ok(Self { file, path: path.to_owned(), line_number: 0 })
    }

    fn read_record(&mut self) -> Result<Option<Record>, store::Error> {
        let mut bytes = Vec::new();
        loop {
            bytes.clear();
            self.line_number += 1;
            let read = self.file.by_ref().take(LINE_LIMIT_BYTES).read_until(b'\n', &mut bytes);
            match read.map_err(store::Error::io("read", &self.path))? as u64 {
                0 => return Ok(None),
                LINE_LIMIT_BYTES => return Err(self.damaged("it is longer than 4 MiB")),
                _ => {}
            }
            let text = String::from_utf8_lossy(&bytes);
            let line = text.trim_start_matches('\u{feff}').trim();
            if line.is_empty() {
                continue;
            }
            self.refuse_later_format(line)?;
            return match serde_json::from_str(line) {
                Ok(record) => Ok(Some(record)),
                Err(cause) if cause.is_eof() && !bytes.ends_with(b"\n") => Ok(None),
                Err(cause) => Err(self.damaged(&cause.to_string().replace(" line 1 ", " "))),
            };
        }
    }

    fn refuse_later_format(&self, line: &str) -> Result<(), store::Error> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }

        match line.contains("\"format\"").then(|| serde_json::from_str(line)) {
            Some(Ok(Versioned { format: found })) if found > FORMAT => {
                Err(store::Error::TooNew { path: self.path.clone(), found, newest: FORMAT })
            }
            _ => Ok(()),
        }
    }

    /// An error that names the line last read.
    pub(crate) fn damaged(&self, cause: &str) -> store::Error {
        store::Error::damaged(&self.path, format!("line {}: {cause}", self.line_number))
    }
}

impl Iterator for LogReader {
    type Item = Result<Record, store::Error>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read_record().transpose()
    }
}
