//! Which build of a program is running.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::Identity;
use crate::table::{arguments, tree_of};

/// Programs whose first plain argument is the real program.
const INTERPRETERS: [&str; 9] =
    ["sh", "bash", "dash", "python", "pypy", "perl", "ruby", "node", "java"];

/// The SHA-256 of each file that makes up a running program, by file name: what was started, what
/// that started in turn, and the scripts that they interpret.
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

    /// The build of process `pid`, which was started from `program`. Call it once the program has
    /// answered, when any wrapper has started the real one.
    pub fn running(pid: u32, program: &Path) -> Self {
        let mut build = Self::default();
        build.add(&file_name(program), program);
        for Identity { id: pid, .. } in tree_of(pid) {
            match Runs::of(pid) {
                // An interpreter is part of the machine, and differs between the nodes of a cluster.
                Some(Runs { script: Some(script), .. }) => build.add(&file_name(&script), &script),
                Some(Runs { name, image, .. }) if !is_interpreter(&name) => {
                    build.add(&name, &image)
                }
                _ => {}
            }
        }
        build
    }

    /// The name and SHA-256 of the script that one process interprets, or else of its program.
    pub fn file_of(pid: u32) -> Option<(String, String)> {
        let Runs { name, image, script } = Runs::of(pid)?;
        let script = script.and_then(|path| Some((file_name(&path), Self::checksum(&path)?)));
        script.or_else(|| Some((name, Self::checksum(&image)?)))
    }

    /// Each file's name and SHA-256.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, checksum)| (name.as_str(), checksum.as_str()))
    }

    /// Takes in the files that only `other` has, as helpers come and go.
    /// Fails with the name of a file that differs between the two.
    pub fn merge(&mut self, other: &Self) -> Result<(), String> {
        let differs =
            |(name, own): &(&String, &String)| other.0.get(*name).is_some_and(|it| it != *own);
        if let Some((name, _)) = self.0.iter().find(differs) {
            return Err(name.trim_end_matches('+').to_owned());
        }
        self.0.extend(other.0.clone());
        Ok(())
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

/// The files behind one process.
struct Runs {
    name: String,
    /// This opens what is running, even if another file has taken its name.
    image: PathBuf,
    script: Option<PathBuf>,
}

impl Runs {
    fn of(pid: u32) -> Option<Self> {
        let image = PathBuf::from(format!("/proc/{pid}/exe"));
        let name =
            file_name(&fs::read_link(&image).ok()?).trim_end_matches(" (deleted)").to_owned();
        let script = script_of(&name, || arguments(pid));
        let script = script.map(|word| Path::new(&format!("/proc/{pid}/cwd")).join(word));
        Some(Self { name, image, script })
    }
}

/// The script that `program` was given, if it is an interpreter.
pub fn script_of(program: &str, arguments: impl FnOnce() -> Option<Vec<String>>) -> Option<String> {
    let words = is_interpreter(program).then(arguments)??.into_iter().skip(1);
    // After `-c` or `-ec` comes the program's text.
    let is_inline = |word: &String| word.rfind('-') == Some(0) && word.ends_with('c');
    words.take_while(|word| !is_inline(word)).find(|word| !word.starts_with('-'))
}

fn is_interpreter(program: &str) -> bool {
    INTERPRETERS.contains(&program.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.'))
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use std::io::Read;
    use std::process::{Command, Stdio};

    use super::*;
    use crate::Tree;

    #[test]
    fn a_change_behind_an_unchanged_wrapper_is_another_build() {
        let folder = tempfile::tempdir().unwrap();
        let wrapper = folder.path().join("wrapper.sh");
        fs::write(&wrapper, "sh inner.sh; true").unwrap();
        let build = |inner: &str| {
            fs::write(folder.path().join("inner.sh"), inner).unwrap();
            let mut command = Command::new("sh");
            command.arg(&wrapper).current_dir(&folder).stdin(Stdio::piped()).stdout(Stdio::piped());
            let mut tree = Tree::start(&mut command, None).unwrap();
            tree.child().stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
            Build::running(tree.pid(), &wrapper)
        };
        let mut first = build("echo one; read _");
        assert_eq!(first.merge(&build("echo one; read _")), Ok(()));
        assert_eq!(first.merge(&build("echo two; read _")), Err("inner.sh".to_owned()));
    }
}
