//! The files that a tree reads and writes.

use std::collections::BTreeSet;
use std::ffi::{CStr, OsStr};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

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

/// The files that a tree has used, by their absolute paths.
#[derive(Clone, Debug, Default)]
pub struct Files {
    pub(crate) read: BTreeSet<PathBuf>,
    pub(crate) written: BTreeSet<PathBuf>,
}

impl Files {
    pub(super) fn note(&mut self, caller: &Caller, usage: FileUse) {
        let Some(path) = path_in(caller, usage) else { return };
        if writes(caller, usage.access) {
            self.written.insert(path);
        } else if path.is_file() {
            self.read.insert(path);
        }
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
    flags as i32 & (libc::O_WRONLY | libc::O_RDWR | libc::O_CREAT) != 0
}
