//! Which build of a program is running.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::Identity;
use crate::table::{arguments, tree_of};

/// Programs that are given the real program among their arguments.
const INTERPRETERS: [&str; 9] =
    ["sh", "bash", "dash", "python", "pypy", "perl", "ruby", "node", "java"];
/// An engine may open hundreds of gibibytes of tablebases. Past this much, smallest first, a loaded
/// file is known by its length.
const MOST_LOADED_BYTES: u64 = 1 << 30;

/// The SHA-256 of each file that makes up a program. What runs is listed by its name: what was
/// started, what that started in turn, and the scripts that they interpret. What it loads is listed
/// by its path, which has a slash.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Build(BTreeMap<String, String>);

impl Build {
    /// The SHA-256 of a file, in hexadecimal. An unchanged file is read only once.
    pub fn checksum(path: &Path) -> Option<String> {
        type Stamp = (u64, u64, u64, i64, i64);
        static KNOWN: LazyLock<Mutex<HashMap<Stamp, String>>> = LazyLock::new(Mutex::default);
        /// A smaller file could be rewritten within one tick of the clock that stamps it.
        const WORTH_KEEPING_BYTES: u64 = 1 << 16;

        // Opening a pipe would wait for its writer.
        let mut file = File::open(Some(path).filter(|path| path.is_file())?).ok()?;
        let about = file.metadata().ok()?;
        let stamp = (about.dev(), about.ino(), about.len(), about.ctime(), about.ctime_nsec());
        if let Some(known) = KNOWN.lock().ok()?.get(&stamp) {
            return Some(known.clone());
        }
        let mut hash = Sha256::new();
        io::copy(&mut file, &mut hash).ok()?;
        let checksum = format!("{:x}", hash.finalize());
        if about.len() >= WORTH_KEEPING_BYTES {
            KNOWN.lock().ok()?.insert(stamp, checksum.clone());
        }
        Some(checksum)
    }

    /// What runs, and the `loaded` files that are not among it.
    pub(crate) fn of(running: &[(String, PathBuf)], loaded: &Self) -> Self {
        let mut build = Self::default();
        running.iter().for_each(|(name, path)| build.add(name, path));
        let runs: BTreeSet<String> = build.0.values().cloned().collect();
        build.0.extend(loaded.0.clone().into_iter().filter(|(_, it)| !runs.contains(it)));
        build
    }

    pub(crate) fn of_loaded(files: BTreeMap<String, PathBuf>) -> Self {
        let sized = files.into_iter().filter_map(|(key, it)| Some((length(&it)?, key, it)));
        let mut total = 0;
        let identify = |(bytes, key, path): (u64, String, PathBuf)| {
            total += bytes;
            Some((key, identify(&path, total > MOST_LOADED_BYTES)?))
        };
        Self(BTreeSet::from_iter(sized).into_iter().filter_map(identify).collect())
    }

    /// The name and SHA-256 of the script that one process interprets, or else of its program.
    pub fn file_of(pid: u32) -> Option<(String, String)> {
        let Runs { name, image, script } = Runs::of(pid, Path::new("."))?;
        let script = script.and_then(|path| Some((file_name(&path), Self::checksum(&path)?)));
        script.or_else(|| Some((name, Self::checksum(&image)?)))
    }

    /// The name and SHA-256 of each file that runs.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        let running = self.0.iter().filter(|(key, _)| !is_path(key));
        running.map(|(name, checksum)| (name.as_str(), checksum.as_str()))
    }

    /// How many files it loads besides.
    pub fn loaded_count(&self) -> usize {
        self.0.keys().filter(|key| is_path(key)).count()
    }

    /// Takes in what only `other` runs, as helpers come and go. What is loaded stays as the first
    /// build had it, since a later start may load what an earlier one wrote.
    /// Fails with the name of a file that differs between the two.
    pub fn merge(&mut self, other: &Self) -> Result<(), String> {
        let differs =
            |(name, own): &(&String, &String)| other.0.get(*name).is_some_and(|it| it != *own);
        if let Some((name, _)) = self.0.iter().find(differs) {
            return Err(name.trim_end_matches('+').to_owned());
        }
        let is_first = self.0.is_empty();
        self.0.extend(other.0.clone().into_iter().filter(|(key, _)| is_first || !is_path(key)));
        Ok(())
    }

    /// Returns whether it had any.
    pub(crate) fn forget(&mut self, is_unwanted: impl Fn(&str) -> bool) -> bool {
        self.0.extract_if(.., |key, _| is_unwanted(key.trim_end_matches('+'))).count() > 0
    }

    /// Reads the loaded files again, from `folder`, and fails with the path of one that differs.
    /// `loaded` are those that the program has loaded of late.
    pub(crate) fn confirm_loaded(&self, loaded: &Self, folder: &Path) -> Result<(), String> {
        let differs = |&(key, known): &(&String, &String)| {
            let path = folder.join(key);
            // A folder that is gone has moved, or was on another node.
            let is_edited = path.parent().is_some_and(Path::exists)
                && identify(&path, known.ends_with("bytes")).as_ref() != Some(known);
            is_edited || self.is_replaced(key, known, loaded)
        };
        let changed = self.0.iter().filter(|(key, _)| is_path(key)).find(differs);
        changed.map_or(Ok(()), |(key, _)| Err(key.clone()))
    }

    /// Whether the program now loads, in place of `key`, another file of that name from elsewhere.
    fn is_replaced(&self, key: &str, known: &str, loaded: &Self) -> bool {
        let is_namesake = |other: &String| {
            !self.0.contains_key(other)
                && Path::new(other).file_name() == Path::new(key).file_name()
        };
        let mut namesakes = loaded.0.iter().filter(|(other, _)| is_namesake(other)).peekable();
        !loaded.0.contains_key(key)
            && namesakes.peek().is_some()
            && namesakes.all(|(_, checksum)| checksum != known)
    }

    /// A wrapper often has the name of the program that it starts, which then gets a `+`.
    fn add(&mut self, name: &str, path: &Path) {
        let Some(checksum) = Self::checksum(path) else { return };
        let mut name = name.to_owned();
        while self.0.get(&name).is_some_and(|other| *other != checksum) {
            name.push('+');
        }
        self.0.insert(name, checksum);
    }
}

pub(crate) fn is_path(key: &str) -> bool {
    key.contains('/')
}

fn length(path: &Path) -> Option<u64> {
    Some(path.metadata().ok()?.len())
}

fn identify(path: &Path, by_length: bool) -> Option<String> {
    if by_length { Some(format!("{} bytes", length(path)?)) } else { Build::checksum(path) }
}

/// The names and paths of what the tree of `pid` runs. It was started from `program`, in `folder`.
pub(crate) fn running_files(pid: u32, program: &Path, folder: &Path) -> Vec<(String, PathBuf)> {
    let file = |process: Identity| match Runs::of(process.id, folder)? {
        // An interpreter is part of the machine, and differs between the nodes of a cluster.
        Runs { script: Some(script), .. } => Some((file_name(&script), script)),
        Runs { name, image, .. } => (!is_interpreter(&name)).then_some((name, image)),
    };
    let started = (file_name(program), program.to_owned());
    [started].into_iter().chain(tree_of(pid).into_iter().filter_map(file)).collect()
}

/// The files behind one process.
struct Runs {
    name: String,
    /// This opens what is running, even if another file has taken its name.
    image: PathBuf,
    script: Option<PathBuf>,
}

impl Runs {
    /// It may have left the `first_folder`, where it was told of its script.
    fn of(pid: u32, first_folder: &Path) -> Option<Self> {
        let image = PathBuf::from(format!("/proc/{pid}/exe"));
        let name =
            file_name(&fs::read_link(&image).ok()?).trim_end_matches(" (deleted)").to_owned();
        let folders = [first_folder.to_owned(), PathBuf::from(format!("/proc/{pid}/cwd"))];
        let find =
            |word: &String| folders.iter().rev().map(|it| it.join(word)).find(|it| it.is_file());
        let script = scripts_of(&name, || arguments(pid)).iter().find_map(find);
        Some(Self { name, image, script })
    }
}

/// The arguments that may be the script of `program`, if that is an interpreter. A word that follows
/// a flag may as well be the flag's value, so the list runs to the first that does not.
pub fn scripts_of(program: &str, arguments: impl FnOnce() -> Option<Vec<String>>) -> Vec<String> {
    let words = is_interpreter(program).then(arguments).flatten().unwrap_or_default();
    let mut scripts = Vec::new();
    for [previous, word] in words.array_windows().filter(|[_, word]| !word.starts_with('-')) {
        // After `-c` or `-ec` comes the program's text.
        if previous.rfind('-') == Some(0) && previous.ends_with('c') {
            break;
        }
        scripts.push(word.clone());
        if !previous.starts_with('-') {
            break;
        }
    }
    scripts
}

fn is_interpreter(program: &str) -> bool {
    INTERPRETERS.contains(&program.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.'))
}

pub(crate) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
