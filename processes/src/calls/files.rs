//! The files that a tree reads and writes.

use std::collections::BTreeSet;
use std::ffi::{CStr, OsStr};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

use super::caller::Caller;

/// What a call does to which file, by the places of its arguments.
#[derive(Clone, Copy)]
pub struct FileUse {
    /// The descriptor of the folder where a relative path starts.
    pub folder: Option<usize>,
    pub path: usize,
    pub access: Access,
}

#[derive(Clone, Copy)]
pub enum Access {
    Read,
    Write,
    /// As the flags of `open` in this argument say.
    ByFlags(usize),
    /// As those say to which this argument points.
    ByFlagsAt(usize),
}

/// The flags of `open` that allow a change.
pub const WRITING_FLAGS: i32 = libc::O_WRONLY | libc::O_RDWR | libc::O_CREAT;

/// The files that trees have used, by their absolute paths.
#[derive(Clone, Debug, Default)]
pub(crate) struct Files {
    pub read: BTreeSet<PathBuf>,
    pub written: BTreeSet<PathBuf>,
}

/// Where trees note the files that they use. Clones share it, and outlast the trees.
#[derive(Clone, Debug, Default)]
pub struct FileLog {
    /// `None` until the kernel has agreed to tell.
    files: Arc<Mutex<Option<Files>>>,
    pub(super) notes_reading: bool,
}

impl FileLog {
    /// Notes what is read as well as what is written. That slows every use of a file's name, so
    /// such a tree must not be timed.
    pub fn with_reading() -> Self {
        Self { notes_reading: true, ..Self::default() }
    }

    /// Those since the last taking.
    pub(crate) fn take(&self) -> Option<Files> {
        self.files().as_mut().map(std::mem::take)
    }

    pub(super) fn begin(&self) {
        self.files().get_or_insert_default();
    }

    pub(super) fn note(&self, caller: &Caller, usage: FileUse) {
        let Some(path) = path_in(caller, usage) else { return };
        if writes(caller, usage.access) {
            self.files().get_or_insert_default().written.insert(path);
        } else if self.notes_reading && path.is_file() {
            self.files().get_or_insert_default().read.insert(path);
        }
    }

    fn files(&self) -> MutexGuard<'_, Option<Files>> {
        self.files.lock().expect("no holder panics")
    }
}

fn path_in(caller: &Caller, usage: FileUse) -> Option<PathBuf> {
    let mut bytes = [0; libc::PATH_MAX as usize];
    let length = caller.read(caller.arguments[usage.path], &mut bytes).ok()?;
    let name = CStr::from_bytes_until_nul(&bytes[..length]).ok().filter(|it| !it.is_empty())?;
    let path = Path::new(OsStr::from_bytes(name.to_bytes()));
    let link = match usage.folder.map(|place| caller.arguments[place] as i32) {
        _ if path.is_absolute() => return Some(path.to_owned()),
        None | Some(libc::AT_FDCWD) => "cwd".to_owned(),
        Some(descriptor) => format!("fd/{descriptor}"),
    };
    Some(fs::read_link(format!("/proc/{}/{link}", caller.tid)).ok()?.join(path))
}

fn writes(caller: &Caller, access: Access) -> bool {
    let flags = match access {
        Access::Read => return false,
        Access::Write => return true,
        Access::ByFlags(place) => caller.arguments[place],
        Access::ByFlagsAt(place) => {
            let mut bytes = [0; 8];
            _ = caller.read(caller.arguments[place], &mut bytes);
            u64::from_ne_bytes(bytes)
        }
    };
    flags as i32 & WRITING_FLAGS != 0
}
