//! Finds where a thread spends its time, by interrupting it. It needs no root and no counters.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;
use std::{io, mem, ptr, thread};

const INTERVAL: Duration = Duration::from_micros(200);

/// Where the last signal found the thread, or 0 once that has been counted.
static LATEST: AtomicUsize = AtomicUsize::new(0);
static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());

/// How often the thread was found at each address.
pub type Hits = BTreeMap<usize, u64>;

/// Runs `work` on the calling thread, and adds its samples to `hits`. A thread that is off its core
/// takes no signal, so the load of other programs does not count.
pub fn sample<T>(hits: &mut Hits, work: impl FnOnce() -> T) -> io::Result<T> {
    let _turn = ONE_AT_A_TIME.lock();
    install_handler()?;
    LATEST.store(0, Relaxed);
    // SAFETY: the call has no preconditions.
    let worker = unsafe { libc::pthread_self() } as usize;
    thread::scope(|scope| {
        let (working, ended) = std::sync::mpsc::channel::<()>();
        thread::Builder::new().spawn_scoped(scope, move || {
            while ended.recv_timeout(INTERVAL) == Err(std::sync::mpsc::RecvTimeoutError::Timeout) {
                if let address @ 1.. = LATEST.swap(0, Relaxed) {
                    *hits.entry(address).or_default() += 1;
                }
                // SAFETY: the worker outlives this scope, and the signal has a handler.
                unsafe { libc::pthread_kill(worker as libc::pthread_t, libc::SIGPROF) };
            }
        })?;
        let result = work();
        drop(working);
        Ok(result)
    })
}

/// It stays installed, since a last signal may still be on its way when the work ends.
fn install_handler() -> io::Result<()> {
    // SAFETY: all zeros is a valid `sigaction`, and the handler only stores to an atomic.
    let status = unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = note_address as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART;
        libc::sigaction(libc::SIGPROF, &action, ptr::null_mut())
    };
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

extern "C" fn note_address(_: libc::c_int, _: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: with `SA_SIGINFO`, the kernel passes the interrupted thread's `ucontext_t`.
    let registers = unsafe { &(*context.cast::<libc::ucontext_t>()).uc_mcontext };
    LATEST.store(program_counter(registers), Relaxed);
}

fn program_counter(registers: &libc::mcontext_t) -> usize {
    std::cfg_select! {
        target_arch = "x86_64" => { registers.gregs[libc::REG_RIP as usize] as usize }
        target_arch = "aarch64" => { registers.pc as usize }
        _ => { _ = registers; 0 }
    }
}
