//! A watch's folder: the log, written as it goes, and the summary.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use store::{AppendLog, Layout};

use crate::{Error, FORMAT, Record, WatchSummary};

/// The name of the JSON Lines log in a watch's folder.
pub const LOG_FILE: &str = "affinity.jsonl";
/// The name of the summary in a watch's folder.
pub const SUMMARY_FILE: &str = "summary.json";

const LAYOUT: Layout = Layout { kind: "watch", marker: LOG_FILE, outputs: &[SUMMARY_FILE] };

/// Room for the longest command line that Linux starts by default.
const LINE_LIMIT_BYTES: u64 = 4 << 20;

/// What to do when the folder already holds a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IfTaken {
    /// Stop with an error.
    Refuse,
    /// Replace the run.
    Overwrite,
    /// Always write to a new subfolder: `1`, `2` and so on.
    Number,
}

/// A folder that one watch writes to.
#[derive(Debug)]
pub struct RunFolder {
    folder: store::RunFolder,
    log: Option<AppendLog>,
}

impl RunFolder {
    /// Creates and locks the folder. No file in it changes before the first [`Self::append`].
    pub fn claim(path: &Path, if_taken: IfTaken) -> Result<Self, Error> {
        let path = match if_taken {
            IfTaken::Number => &store::RunFolder::numbered(path, "", |_| false)?,
            _ => path,
        };
        let folder = store::RunFolder::claim(path, LAYOUT)?;
        if if_taken != IfTaken::Overwrite {
            folder.require_fresh()?;
        }
        Ok(Self { folder, log: None })
    }

    /// Where the files are.
    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Adds `records` to the log in one write.
    pub fn append(&mut self, records: &[Record]) -> Result<(), store::Error> {
        let log = match &mut self.log {
            Some(log) => log,
            None => {
                // An overwritten run's summary must not speak for the new log.
                _ = fs::remove_file(self.folder.path().join(SUMMARY_FILE));
                self.log.insert(AppendLog::open(&self.folder.path().join(LOG_FILE), 0)?)
            }
        };
        let line = |record| serde_json::to_string(record).expect("records are plain data") + "\n";
        log.append(records.iter().map(line).collect::<String>())
    }

    /// Writes the summary.
    pub fn save(&self, summary: &WatchSummary) -> Result<(), store::Error> {
        store::write_json(&self.folder.path().join(SUMMARY_FILE), summary)
    }
}

/// Streams the records of a log. A last line that a kill tore is dropped; other damage is an error.
#[derive(Debug)]
pub struct LogReader {
    file: BufReader<File>,
    path: PathBuf,
    line_number: u64,
    failed: bool,
}

impl LogReader {
    /// Opens the log at `path`, usually a folder's [`LOG_FILE`].
    pub fn open(path: &Path) -> Result<Self, store::Error> {
        let file = BufReader::new(File::open(path).map_err(store::Error::io("read", path))?);
        Ok(Self { file, path: path.to_owned(), line_number: 0, failed: false })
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
        if self.failed {
            return None;
        }
        let record = self.read_record();
        self.failed = record.is_err();
        record.transpose()
    }
}
