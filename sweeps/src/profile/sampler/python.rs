//! The Python functions that a stopped thread of CPython is in.

use std::collections::HashMap;
use std::path::Path;
use std::time::{Duration, Instant};

use procfs::process::{MMapPath, Process};
use py_spy::config::{LineNo, LockingStrategy};
use py_spy::{Config, PythonSpy, StackTrace};

use crate::profile::code::{Frame, Stack};

/// A new process may not have started its interpreter yet. The wait doubles with every try.
const FIRST_RETRY: Duration = Duration::from_millis(10);

/// The interpreters among an engine's processes.
#[derive(Default)]
pub struct Interpreters(HashMap<u32, Search>);

enum Search {
    Found(Box<PythonSpy>),
    Failed { at: Instant, wait: Duration },
}

/// Whether the process has loaded CPython, as its program or as a library.
pub fn is_python(pid: u32) -> bool {
    let is_interpreter = |path: &Path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.trim_start_matches("lib").starts_with("python")
    };
    let maps = Process::new(pid as i32).and_then(|process| process.maps());
    let mut maps = maps.into_iter().flatten();
    maps.any(|map| matches!(&map.pathname, MMapPath::Path(path) if is_interpreter(path)))
}

impl Interpreters {
    /// Looks for an interpreter in the process. That is slow, so no thread should be kept waiting.
    pub fn prepare(&mut self, pid: u32) {
        let wait = match self.0.get(&pid) {
            None => FIRST_RETRY,
            Some(Search::Failed { at, wait }) if at.elapsed() > *wait => *wait * 2,
            Some(_) => return,
        };
        let config = Config {
            blocking: LockingStrategy::AlreadyLocked,
            gil_only: true,
            collect_thread_names: false,
            lineno: LineNo::NoLine,
            ..Config::default()
        };
        let spy = is_python(pid).then(|| PythonSpy::new(pid as i32, &config).ok()).flatten();
        let failed = || Search::Failed { at: Instant::now(), wait };
        self.0.insert(pid, spy.map_or_else(failed, |spy| Search::Found(Box::new(spy))));
    }

    /// `None` if the thread is in no Python function.
    pub fn stack(&mut self, pid: u32, tid: u32) -> Option<Stack> {
        let Some(Search::Found(spy)) = self.0.get_mut(&pid) else { return None };
        // Before 3.11 a thread does not know its id, and the first of a forked process can have
        // its parent's.
        let may_be_it = |trace: &StackTrace| {
            trace.os_thread_id.is_none_or(|id| {
                id == u64::from(tid) || !Path::new(&format!("/proc/{pid}/task/{id}")).exists()
            })
        };
        let mut trace = spy.get_stack_traces().ok()?.into_iter().find(may_be_it);
        if trace.is_none() {
            // It is in a library that has given up the interpreter's lock. Reading all is slower.
            spy.config.gil_only = false;
            let all = spy.get_stack_traces();
            spy.config.gil_only = true;
            trace = all.ok()?.into_iter().rfind(may_be_it);
        }
        let named = |frame: py_spy::Frame| {
            let file = frame.short_filename.unwrap_or(frame.filename);
            Frame::Named(format!("{} ({file})", frame.name))
        };
        Some(trace?.frames.into_iter().map(named).collect()).filter(|it: &Stack| !it.is_empty())
    }
}
