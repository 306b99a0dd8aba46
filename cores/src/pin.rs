//! Reading and setting the calling thread's affinity. Threads and children started later inherit it.

use crate::{CORE_LIMIT, CoreSet};

/// Why a thread could not be pinned.
#[derive(Debug, thiserror::Error)]
pub enum PinError {
    /// The operating system has no affinity that a whole process inherits.
    #[error("this system cannot pin a process to cores; pass --core none")]
    Unsupported,
    /// Some of the cores are outside the inherited mask.
    #[error(
        "{} {} not available to this process (allowed: {allowed}); pass --core {}",
        missing.in_words(),
        if missing.len() == 1 { "is" } else { "are" },
        allowed.iter().next().unwrap_or_default()
    )]
    NotAllowed {
        /// The cores that were asked for and cannot be had.
        missing: CoreSet,
        /// The inherited mask.
        allowed: CoreSet,
    },
    /// The mask read back is not the one that was set.
    #[error(
        "the kernel did not pin this process to {} (its mask is {actual}); pass another --core",
        wanted.in_words()
    )]
    Refused {
        /// The mask that was set.
        wanted: CoreSet,
        /// The mask that was read back.
        actual: CoreSet,
    },
}

/// The cores that the calling thread may run on now.
pub fn allowed() -> Result<CoreSet, PinError> {
    core_affinity::get_core_ids()
        .filter(|_| cfg!(target_os = "linux"))
        .map(|ids| ids.iter().map(|core| core.id).collect())
        .ok_or(PinError::Unsupported)
}

/// Refuses cores outside the calling thread's mask, which whoever started the process chose.
pub fn require_allowed(cores: &CoreSet) -> Result<(), PinError> {
    let allowed = allowed()?;
    let missing = cores.without(&allowed);
    if missing.is_empty() { Ok(()) } else { Err(PinError::NotAllowed { missing, allowed }) }
}

/// Sets the calling thread's mask to `cores`, which may widen it, and reads the mask back.
pub fn pin_current_thread(cores: &CoreSet) -> Result<(), PinError> {
    let usable: Vec<usize> = cores.iter().filter(|&core| core < CORE_LIMIT).collect();
    match usable[..] {
        [id] => _ = core_affinity::set_for_current(core_affinity::CoreId { id }),
        _ => set_mask(&usable),
    }
    match allowed()? {
        actual if actual == *cores => Ok(()),
        actual => Err(PinError::Refused { wanted: cores.clone(), actual }),
    }
}

/// core_affinity sets only one core at a time.
#[cfg(target_os = "linux")]
fn set_mask(cores: &[usize]) {
    let mut mask = rustix::thread::CpuSet::new();
    cores.iter().for_each(|&core| mask.set(core));
    _ = rustix::thread::sched_setaffinity(None, &mask);
}

#[cfg(not(target_os = "linux"))]
fn set_mask(_cores: &[usize]) {}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn a_pin_narrows_the_mask_and_can_be_widened_again() {
        let inherited = allowed().unwrap();
        let one = CoreSet::single(inherited.iter().next().unwrap());
        pin_current_thread(&one).unwrap();
        assert_eq!(allowed().unwrap(), one);
        pin_current_thread(&inherited).unwrap();
        assert_eq!(allowed().unwrap(), inherited);
    }

    #[test]
    fn a_core_that_does_not_exist_is_an_error() {
        let message = require_allowed(&CoreSet::single(1023)).unwrap_err().to_string();
        assert!(message.starts_with("core 1023 is not available"), "{message}");
        let message = require_allowed(&"1022-1023".parse().unwrap()).unwrap_err().to_string();
        assert!(message.starts_with("cores 1022-1023 are not available"), "{message}");
        assert!(pin_current_thread(&CoreSet::single(5000)).is_err());
    }
}
