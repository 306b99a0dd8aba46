//! Files that survive a kill: atomic replacement, append-only logs and versioned JSON.

mod folder;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use folder::{Layout, Refusal, RunFolder};

const DRAFT_PREFIX: &str = ".tmp";
const DRAFT_RANDOM_LETTERS: usize = 6;
/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// Why a stored file could not be read or written.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The operating system refused.
    #[error("cannot {action} {}: {cause}", path.display())]
    Io {
        /// What was tried, as a verb.
        action: &'static str,
        /// The file or folder.
        path: PathBuf,
        /// The system's reason.
        cause: io::Error,
    },
    /// The content is not the expected record.
    #[error("{} is damaged or of another kind: {cause}", path.display())]
    Damaged {
        /// The file.
        path: PathBuf,
        /// What was wrong in it.
        cause: String,
    },
    /// A later release wrote the file.
    #[error("{} has format {found}, and this release reads up to {newest}; upgrade slopfish", path.display())]
    TooNew {
        /// The file.
        path: PathBuf,
        /// Its format version.
        found: u32,
        /// The newest version that this release reads.
        newest: u32,
    },
    /// Another process holds the folder.
    #[error("another run is writing to {}; wait for it or choose another folder", .0.display())]
    Busy(PathBuf),
}

impl Error {
    /// For `map_err`: names the file and what was tried ("read", "write").
    pub fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { action, path: path.to_owned(), cause }
    }

    /// `path` does not hold what it should.
    pub fn damaged(path: &Path, cause: impl ToString) -> Self {
        Self::Damaged { path: path.to_owned(), cause: cause.to_string() }
    }
}

/// Replaces `path` so that a reader finds the old content or the new, never a part.
/// A symbolic link stays, and its target is replaced.
pub fn write_atomically(path: &Path, content: impl AsRef<[u8]>) -> Result<(), Error> {
    let replace = || -> io::Result<()> {
        // A rename would put a plain file in the place of a device such as /dev/null.
        if path.metadata().is_ok_and(|existing| !existing.is_file()) {
            return Err(io::Error::other("it is not a regular file; move it, or name another"));
        }
        let target = |link: &PathBuf| Some(link.with_file_name("").join(link.read_link().ok()?));
        let links = std::iter::successors(Some(path.to_owned()), target);
        let path = links.take(MOST_LINKS).last().unwrap_or_default();
        let folder = path.parent().unwrap_or(Path::new("."));
        let mut draft = tempfile::Builder::new();
        draft.prefix(DRAFT_PREFIX).rand_bytes(DRAFT_RANDOM_LETTERS);
        // Created like any other file, where a temporary one would be private to its owner.
        let draft = draft.make_in(folder, |draft| File::create_new(draft))?;
        draft.as_file().write_all(content.as_ref())?;
        draft.as_file().sync_data()?;
        draft.persist(&path)?;
        Ok(())
    };
    replace().map_err(Error::io("write", path))
}

/// Atomically replaces `path` with `record` as indented JSON.
pub fn write_json(path: &Path, record: &impl Serialize) -> Result<(), Error> {
    let json = serde_json::to_string_pretty(record).map_err(|cause| Error::damaged(path, cause))?;
    write_atomically(path, json + "\n")
}

/// Reads a JSON record whose `format` field is at most `newest`.
pub fn read_json<T: DeserializeOwned>(path: &Path, newest: u32) -> Result<T, Error> {
    #[derive(Deserialize)]
    struct Versioned {
        format: u32,
    }

    let text = fs::read_to_string(path).map_err(Error::io("read", path))?;
    let json = text.trim_start_matches('\u{feff}');
    let damaged = |cause: serde_json::Error| Error::damaged(path, cause);
    let found = serde_json::from_str::<Versioned>(json).map_err(damaged)?.format;
    if found > newest {
        return Err(Error::TooNew { path: path.to_owned(), found, newest });
    }
    serde_json::from_str(json).map_err(damaged)
}

/// `text` for a cell of a CSV file. A spreadsheet would run one that begins like a formula.
pub fn spreadsheet_text(text: &str) -> String {
    if text.starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text.to_owned() }
}

/// A file that only grows, by whole records.
#[derive(Debug)]
pub struct AppendLog {
    file: File,
    path: PathBuf,
    length: u64,
}

impl AppendLog {
    /// Opens or creates `path`, keeping its first `whole_bytes`. The rest is a record that a kill tore.
    pub fn open(path: &Path, whole_bytes: u64) -> Result<Self, Error> {
        let file = File::options().create(true).append(true).open(path);
        let file = file.map_err(Error::io("open", path))?;
        if file.metadata().map_err(Error::io("open", path))?.len() < whole_bytes {
            return Err(Error::damaged(path, format!("it is shorter than {whole_bytes} bytes")));
        }
        file.set_len(whole_bytes).map_err(Error::io("write", path))?;
        Ok(Self { file, path: path.to_owned(), length: whole_bytes })
    }

    /// Appends `record`. If that fails, as on a full disk, none of it stays.
    pub fn append(&mut self, record: impl AsRef<[u8]>) -> Result<(), Error> {
        if let Err(cause) = self.file.write_all(record.as_ref()) {
            _ = self.file.set_len(self.length);
            return Err(Error::io("write", &self.path)(cause));
        }
        self.length += record.as_ref().len() as u64;
        Ok(())
    }

    /// Waits until what was appended would survive a power cut.
    pub fn sync(&self) -> Result<(), Error> {
        self.file.sync_data().map_err(Error::io("write", &self.path))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn json_round_trips_and_a_later_format_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("record.json");
        write_json(&path, &json!({"format": 2})).unwrap();
        assert_eq!(read_json::<Value>(&path, 2).unwrap(), json!({"format": 2}));
        assert!(matches!(read_json::<Value>(&path, 1), Err(Error::TooNew { found: 2, .. })));
    }

    #[test]
    #[cfg(unix)]
    fn only_a_regular_file_is_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("pipe");
        assert!(std::process::Command::new("mkfifo").arg(&path).status().unwrap().success());
        let message = write_atomically(&path, "text").unwrap_err().to_string();
        assert!(message.contains("not a regular file") && !path.is_file(), "{message}");
    }

    #[test]
    fn a_log_drops_its_torn_tail_and_is_never_padded() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("log");
        fs::write(&path, "one\ntw").unwrap();
        AppendLog::open(&path, 4).unwrap().append("two\n").unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "one\ntwo\n");
        assert!(matches!(AppendLog::open(&path, 9), Err(Error::Damaged { .. })));
    }

    #[test]
    #[cfg(unix)]
    fn a_link_stays_a_link_even_before_its_target_exists() {
        let folder = tempfile::tempdir().unwrap();
        let link = folder.path().join("link");
        std::os::unix::fs::symlink("target", &link).unwrap();
        for text in ["first", "second"] {
            write_atomically(&link, text).unwrap();
            assert_eq!(fs::read_to_string(folder.path().join("target")).unwrap(), text);
        }
        assert!(link.is_symlink());
    }
}
