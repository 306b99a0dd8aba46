//! The signals that would end a command before it could save its work.

use std::io::{Write, stderr};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::flag;

use crate::Outcome;

/// A flag that the first interrupt sets. A second one ends the process at once.
pub fn flag() -> std::io::Result<Arc<AtomicBool>> {
    let interrupted = Arc::new(AtomicBool::new(false));
    // `nohup` asks that a closed terminal go unnoticed.
    let hang_up = (!is_ignored(SIGHUP)).then_some(SIGHUP);
    for signal in [SIGINT, SIGTERM].into_iter().chain(hang_up) {
        let code = Outcome::Inconclusive as i32;
        flag::register_conditional_shutdown(signal, code, Arc::clone(&interrupted))?;
        flag::register(signal, Arc::clone(&interrupted))?;
    }
    Ok(interrupted)
}

/// `None` if an interrupt came before there was anything to save, which is no error.
pub fn cut_short<T>(result: Result<T, sweeps::Error>) -> Result<Option<T>, sweeps::Error> {
    if let Err(sweeps::Error::Interrupted) = result {
        _ = writeln!(stderr(), "Interrupted.");
        return Ok(None);
    }
    result.map(Some)
}

/// Makes a write past `ulimit -f` fail like any other, with an error that names the file. The signal
/// is caught and not ignored, because engines would inherit its being ignored.
pub fn survive_file_size_limit() -> std::io::Result<()> {
    flag::register(SIGXFSZ, Arc::default()).map(drop)
}

pub fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut current);
        current.sa_sigaction == libc::SIG_IGN
    }
}
