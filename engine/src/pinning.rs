//! Keeping the engine on one core.

use cores::{CoreChoice, CoreSet, PinError};

/// Pins the process. Call it before any thread exists: only later threads inherit the mask.
///
/// Without a `choice` it takes core 0, or else the lowest allowed core, and returns a notice if that
/// is not core 0. Cores that were chosen and cannot be had are an error.
pub fn pin_process(choice: Option<&CoreChoice>) -> Result<Option<String>, PinError> {
    match choice {
        Some(CoreChoice::Unpinned) => Ok(None),
        Some(CoreChoice::Pinned(cores)) => {
            cores::require_allowed(cores)?;
            cores::pin_current_thread(cores).map(|()| None)
        }
        None => Ok(pin_to_lowest().unwrap_or_else(|cause| Some(format!("not pinned: {cause}")))),
    }
}

fn pin_to_lowest() -> Result<Option<String>, PinError> {
    let allowed = cores::allowed()?;
    let lowest = allowed.iter().next().ok_or(PinError::Unsupported)?;
    cores::pin_current_thread(&CoreSet::single(lowest))?;
    Ok((lowest != 0).then(|| {
        format!(
            "core 0 is not available to this process (allowed: {allowed}); pinned to core {lowest}"
        )
    }))
}
