//! A thread that waits in a reported call: what it asks for, and the answer.

use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::ptr;

use rustix::io::Errno;

use super::filter::{self, Call};

pub struct Caller<'a> {
    pub tid: u32,
    pub call: Option<Call>,
    pub arguments: [u64; 6],
    id: u64,
    calls: &'a OwnedFd,
}

/// How a call ends.
pub enum Answer {
    /// The kernel makes it.
    GoOn,
    /// The lab has dealt with it, and this is the result.
    Done(Result<(), Errno>),
}

impl<'a> Caller<'a> {
    pub fn next(calls: &'a OwnedFd) -> Option<Self> {
        // SAFETY: all zeros is a valid `seccomp_notif`, which is what this request fills in.
        let notice = unsafe {
            let mut notice: libc::seccomp_notif = std::mem::zeroed();
            request(calls, libc::SECCOMP_IOCTL_NOTIF_RECV, &mut notice).ok()?;
            notice
        };
        let (call, arguments) = filter::decode(&notice.data);
        Some(Self { tid: notice.pid, call, arguments, id: notice.id, calls })
    }

    /// Whether it has not been killed or interrupted. If so, all that was read by its id was its own.
    pub fn still_waits(&self) -> bool {
        let mut id = self.id;
        // SAFETY: this request reads a `u64`.
        unsafe { request(self.calls, libc::SECCOMP_IOCTL_NOTIF_ID_VALID, &mut id) }.is_ok()
    }

    /// Copies from its memory, as far as that is mapped. Returns how many bytes there were.
    pub fn read(&self, address: u64, bytes: &mut [u8]) -> Result<usize, Errno> {
        let own = libc::iovec { iov_base: bytes.as_mut_ptr().cast(), iov_len: bytes.len() };
        let its = libc::iovec { iov_base: ptr::without_provenance_mut(address as usize), ..own };
        // SAFETY: the kernel writes only to `bytes`, and checks the other process's address.
        let copied = unsafe { libc::process_vm_readv(self.tid as i32, &own, 1, &its, 1, 0) };
        usize::try_from(copied).map_err(|_| last_error())
    }

    pub fn answer(&self, answer: Answer) {
        let (result, flags) = match answer {
            Answer::GoOn => (Ok(()), libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
            Answer::Done(result) => (result, 0),
        };
        let error = result.err().map_or(0, |error| -error.raw_os_error());
        let mut response = libc::seccomp_notif_resp { id: self.id, val: 0, error, flags };
        // SAFETY: this request reads a `seccomp_notif_resp`.
        _ = unsafe { request(self.calls, libc::SECCOMP_IOCTL_NOTIF_SEND, &mut response) };
    }
}

/// # Safety
/// `T` must be the type that the kernel expects with `code`.
unsafe fn request<T>(calls: &OwnedFd, code: libc::Ioctl, value: &mut T) -> Result<(), Errno> {
    loop {
        // SAFETY: the caller vouches for the type.
        match unsafe { libc::ioctl(calls.as_raw_fd(), code, ptr::from_mut(value)) } {
            -1 if last_error() == Errno::INTR => {}
            -1 => return Err(last_error()),
            _ => return Ok(()),
        }
    }
}

fn last_error() -> Errno {
    Errno::from_io_error(&io::Error::last_os_error()).unwrap_or(Errno::IO)
}
