//! The thread count that `tune` saved for this processor.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::{env, fs};

use cores::processor_model;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::ThreadCount;

const FORMAT: u32 = 1;
const MAX_FILE_BYTES: u64 = 1 << 16;

#[derive(Serialize, Deserialize)]
struct Tuning {
    format: u32,
    threads: ThreadCount,
    processor: String,
    #[serde(flatten, skip_serializing)]
    unknown: BTreeMap<String, IgnoredAny>,
}

/// The file named by `SLOPFISH_CONFIG`, or else `slopfish/tuning.toml` in the user's configuration folder.
pub fn path() -> io::Result<PathBuf> {
    let named = env::var_os("SLOPFISH_CONFIG").filter(|path| !path.is_empty()).map(PathBuf::from);
    let path = named.or_else(|| Some(dirs::config_dir()?.join("slopfish").join("tuning.toml")));
    path.ok_or_else(|| io::Error::other("there is no configuration folder; set SLOPFISH_CONFIG"))
}

/// Makes `threads` the default on this processor, and returns the file that says so.
pub fn save(threads: ThreadCount) -> io::Result<PathBuf> {
    let path = path()?;
    let tuning =
        Tuning { format: FORMAT, threads, processor: processor_model(), unknown: BTreeMap::new() };
    let named = |cause| {
        io::Error::other(format!("cannot create the folder of {}: {cause}", path.display()))
    };
    fs::create_dir_all(path.parent().unwrap_or(Path::new(""))).map_err(named)?;
    let text = toml::to_string(&tuning).map_err(io::Error::other)?;
    store::write_atomically(&path, text).map_err(io::Error::other)?;
    Ok(path)
}

/// The count that is saved for this processor, if there is one.
pub fn saved_threads() -> Option<ThreadCount> {
    Some(read(&path().ok()?, &processor_model()).ok()?.threads)
}

/// The default thread count, with a notice if a saved one or any other key had to be set aside.
pub(crate) fn default_threads() -> (ThreadCount, Option<String>) {
    match path()
        .ok()
        .filter(|path| path.exists())
        .map(|path| (read(&path, &processor_model()), path))
    {
        None => (ThreadCount::BUILT_IN, None),
        Some((Ok(Tuning { threads, unknown, .. }), path)) => {
            let (keys, path) = (Vec::from_iter(unknown.keys()), path.display());
            let notice = format!("ignoring {keys:?} in {path}: it sets only the thread count");
            (threads, Some(notice).filter(|_| !keys.is_empty()))
        }
        Some((Err(cause), path)) => {
            let notice = format!("ignoring {}: {cause}; run `slopfish tune` again", path.display());
            (ThreadCount::BUILT_IN, Some(notice))
        }
    }
}

fn read(path: &Path, this_processor: &str) -> Result<Tuning, String> {
    let mut text = String::new();
    fs::File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES).read_to_string(&mut text))
        .map_err(|cause| format!("it cannot be read ({cause})"))?;
    let tuning: Tuning =
        toml::from_str(&text).map_err(|cause| format!("it is damaged ({})", cause.message()))?;
    if tuning.format > FORMAT {
        Err(format!("it has format {}, from a later release", tuning.format))
    } else if tuning.processor != this_processor {
        Err(format!("it was measured on {:?}, and this is {this_processor:?}", tuning.processor))
    } else {
        Ok(tuning)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const VERSION_1: &str = include_str!("../tests/data/tuning-v1.toml");

    fn read_text(text: &str, processor: &str) -> Result<usize, String> {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, text).unwrap();
        read(file.path(), processor).map(|tuning| tuning.threads.get())
    }

    #[test]
    fn version_1_opens_however_it_was_saved() {
        assert_eq!(read_text(VERSION_1, "Example"), Ok(22));
        assert_eq!(
            read_text(&format!("\u{feff}{}", VERSION_1.replace('\n', "\r\n")), "Example"),
            Ok(22)
        );
    }

    #[test]
    fn a_file_that_does_not_apply_is_set_aside_with_the_cause() {
        assert!(read_text(VERSION_1, "Other").unwrap_err().contains("measured on \"Example\""));
        for (old, new, cause) in [
            ("22", "0", "from 1 to 1024"),
            ("threads", "x", "damaged"),
            ("= 1", "= 2", "later release"),
        ] {
            assert!(
                read_text(&VERSION_1.replace(old, new), "Example").unwrap_err().contains(cause)
            );
        }
    }

    #[test]
    fn any_count_and_processor_name_round_trip() {
        let mut random = fastrand::Rng::with_seed(12);
        for _ in 0..200 {
            let threads = ThreadCount::new(random.usize(1..=ThreadCount::MAX)).unwrap();
            let processor: String = (0..20).map(|_| random.char('\0'..'\u{200}')).collect();
            let tuning = Tuning {
                format: FORMAT,
                threads,
                processor: processor.clone(),
                unknown: BTreeMap::new(),
            };
            let text = toml::to_string(&tuning).unwrap();
            assert_eq!(read_text(&text, &processor), Ok(threads.get()));
        }
    }
}
