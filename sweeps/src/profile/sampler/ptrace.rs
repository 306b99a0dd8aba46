//! The system calls that stop one thread for a moment and look into it. rustix has none of them.
//!
//! A thread is traced only for that moment, so its signals and children need no handling. The kernel
//! lets go of any that is still seized when the tracing thread ends.

use std::ffi::c_void;
use std::{io, mem, ptr, thread};

use crate::profile::code::Registers;

/// A frame's saved registers lie close together, and a recursive search has large frames.
const CHUNK_BYTES: usize = 1024;

/// A thread that has been asked to stop. One that waits for a core stops when it gets one.
pub struct Seized {
    pub pid: u32,
    pub tid: u32,
}

pub enum Progress {
    NotYet,
    /// The signal that it was about to get, or 0.
    Stopped {
        signal: i32,
    },
    Gone,
}

/// Whether the kernel lets the lab trace the process. It is not disturbed.
pub fn try_tracing(pid: u32) -> io::Result<()> {
    let seize = move || Seized { pid, tid: pid }.request(libc::PTRACE_SEIZE as _, 0);
    thread::Builder::new().spawn(seize)?.join().expect("a system call does not panic")
}

impl Seized {
    pub fn new(pid: u32, tid: u32) -> io::Result<Self> {
        let thread = Self { pid, tid };
        thread.request(libc::PTRACE_SEIZE as _, 0)?;
        // It fails only for a thread that has just ended, which `progress` then tells.
        _ = thread.request(libc::PTRACE_INTERRUPT as _, 0);
        Ok(thread)
    }

    pub fn progress(&self) -> Progress {
        match self.wait(libc::WSTOPPED | libc::WEXITED | libc::WNOWAIT) {
            Ok(None) => Progress::NotYet,
            // The stop that was asked for has an event above the signal's byte.
            Ok(Some((libc::CLD_TRAPPED, status))) => {
                Progress::Stopped { signal: if status >> 8 == 0 { status } else { 0 } }
            }
            _ => {
                // Only its tracer can reap a thread, and its process cannot end until then.
                _ = self.wait(libc::WEXITED);
                Progress::Gone
            }
        }
    }

    /// Of a stopped thread. A 32-bit program has none.
    pub fn registers(&self) -> Option<Registers> {
        // SAFETY: the structure is all integers, and the kernel writes no more than `iov_len`.
        let (status, all, length) = unsafe {
            let mut all: libc::user_regs_struct = mem::zeroed();
            let mut room =
                libc::iovec { iov_base: (&raw mut all).cast(), iov_len: mem::size_of_val(&all) };
            let set = libc::NT_PRSTATUS as usize;
            (libc::ptrace(libc::PTRACE_GETREGSET, self.tid, set, &raw mut room), all, room.iov_len)
        };
        (status == 0 && length == mem::size_of_val(&all)).then(|| Registers::from_ptrace(&all))?
    }

    /// Of a stopped thread.
    pub fn is_in_system_call(&self) -> bool {
        let mut code = [0; 8];
        self.registers().is_some_and(|it| self.read(it.program_counter.wrapping_sub(4), &mut code))
            && Registers::is_system_call(code)
    }

    /// A reader of words from its memory.
    pub fn memory(&self) -> impl FnMut(u64) -> Option<u64> {
        let (mut start, mut chunk) = (None, [0; CHUNK_BYTES]);
        move |address| {
            let offset = address as usize % CHUNK_BYTES;
            let wanted = address - offset as u64;
            if start != Some(wanted) {
                start = self.read(wanted, &mut chunk).then_some(wanted);
            }
            start.and(chunk[offset..].first_chunk()).map(|bytes| u64::from_ne_bytes(*bytes))
        }
    }

    /// Lets a stopped thread run on, with the signal that it was about to get.
    pub fn release(self, signal: i32) {
        _ = self.request(libc::PTRACE_DETACH as _, signal as usize);
    }

    /// C libraries differ in the type of `request`.
    fn request(&self, request: i64, data: usize) -> io::Result<()> {
        // SAFETY: the three requests that come here take no pointers.
        let status =
            unsafe { libc::ptrace(request as _, self.tid, ptr::null_mut::<c_void>(), data) };
        if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
    }

    /// The code and the status of what has happened to it, if anything has.
    fn wait(&self, options: i32) -> io::Result<Option<(i32, i32)>> {
        // SAFETY: all zeros is a valid `siginfo_t`, and `waitid` fills in the fields that are read.
        unsafe {
            let mut info: libc::siginfo_t = mem::zeroed();
            let options = options | libc::WNOHANG | libc::__WALL;
            if libc::waitid(libc::P_PID, self.tid, &mut info, options) != 0 {
                return Err(io::Error::last_os_error());
            }
            Ok((info.si_pid() != 0).then(|| (info.si_code, info.si_status())))
        }
    }

    fn read(&self, address: u64, into: &mut [u8]) -> bool {
        let here = libc::iovec { iov_base: into.as_mut_ptr().cast(), iov_len: into.len() };
        let there = libc::iovec { iov_base: address as *mut c_void, iov_len: into.len() };
        // SAFETY: it writes only to `into`, and the kernel checks the other process's address.
        let copied = unsafe { libc::process_vm_readv(self.tid as i32, &here, 1, &there, 1, 0) };
        copied == into.len() as isize
    }
}
