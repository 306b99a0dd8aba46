//! The programs and libraries that engines have loaded.

use std::collections::HashMap;
use std::fs::{self, File};
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use framehop::ExplicitModuleSectionInfo;
use object::{Object, ObjectSection};
use procfs::process::MemoryMap;

/// Where distributions install the symbols that they strip.
const DEBUG_FILES: &str = "/usr/lib/debug/.build-id";

pub type UnwindTables = ExplicitModuleSectionInfo<Arc<[u8]>>;

#[derive(Default)]
pub struct Image {
    /// The file's name, without its folder.
    pub name: String,
    /// Held open, so that a program that is rebuilt during the run keeps its names.
    file: Option<File>,
    pub debug_file: Option<PathBuf>,
    /// What turns an offset in the file into an address of its code.
    pub address_less_offset: u64,
    pub unwind_tables: UnwindTables,
}

/// Each is read once in a run, however many processes load it.
#[derive(Default)]
pub struct Images {
    all: Vec<Image>,
    by_inode: HashMap<((i32, i32), u64), usize>,
}

impl Images {
    pub(super) fn get(&self, index: usize) -> &Image {
        &self.all[index]
    }

    /// The image that process `pid` has mapped from `path`.
    pub(super) fn index_of(&mut self, pid: u32, map: &MemoryMap, path: &Path) -> usize {
        *self.by_inode.entry((map.dev, map.inode)).or_insert_with(|| {
            self.all.push(Image::open(pid, path));
            self.all.len() - 1
        })
    }
}

impl Image {
    fn open(pid: u32, path: &Path) -> Self {
        // These reach a program that has been deleted, and a library in another root.
        let program = PathBuf::from(format!("/proc/{pid}/exe"));
        let source = if program.read_link().is_ok_and(|it| it == path) {
            program
        } else {
            Path::new(&format!("/proc/{pid}/root")).join(path.strip_prefix("/").unwrap_or(path))
        };
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let name = name.trim_end_matches(" (deleted)").to_owned();
        let file = source.is_file().then(|| File::open(source).ok()).flatten();
        let mut image = Self { name, file, ..Self::default() };
        let bytes = image.own_path().and_then(|path| fs::read(path).ok()).unwrap_or_default();
        if let Ok(parsed) = object::File::parse(&*bytes) {
            image.learn_from(&parsed);
        }
        image
    }

    fn learn_from(&mut self, parsed: &object::File) {
        let section = |name| parsed.section_by_name(name);
        let range = |name| section(name).map(|it| it.address()..it.address() + it.size());
        let data = |name| Some(Arc::from(section(name)?.data().ok()?));
        self.unwind_tables = UnwindTables {
            text_svma: range(".text"),
            got_svma: range(".got"),
            eh_frame_svma: range(".eh_frame"),
            eh_frame: data(".eh_frame"),
            eh_frame_hdr_svma: range(".eh_frame_hdr"),
            eh_frame_hdr: data(".eh_frame_hdr"),
            ..UnwindTables::default()
        };
        let shift = |code: object::Section| Some(code.address().wrapping_sub(code.file_range()?.0));
        self.address_less_offset = section(".text").and_then(shift).unwrap_or_default();
        if let Ok(Some([first, rest @ ..])) = parsed.build_id() {
            let rest: String = rest.iter().map(|byte| format!("{byte:02x}")).collect();
            let path = PathBuf::from(format!("{DEBUG_FILES}/{first:02x}/{rest}.debug"));
            self.debug_file = path.is_file().then_some(path);
        }
    }

    fn own_path(&self) -> Option<PathBuf> {
        self.file.as_ref().map(|file| format!("/proc/self/fd/{}", file.as_raw_fd()).into())
    }

    /// The file that has its names, if any does.
    pub fn symbols_path(&self) -> Option<PathBuf> {
        self.debug_file.clone().or_else(|| self.own_path())
    }
}
