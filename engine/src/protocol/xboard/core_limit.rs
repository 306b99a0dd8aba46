//! XBoard's `cores`, which limits the cores and not the threads.

use cores::CoreSet;

/// The number in a line that is a valid `cores` command.
pub fn core_count(line: &str) -> Option<usize> {
    let (command, count) = line.split_once(char::is_whitespace)?;
    count.trim().parse().ok().filter(|&count| command == "cores" && count > 0)
}

/// Pins the calling thread to the first `count` of `given`. Returns whether that is a change.
pub fn keep_cores(given: &CoreSet, count: usize) -> Result<bool, cores::PinError> {
    let kept: CoreSet = given.iter().take(count).collect();
    let changes = cores::allowed().is_ok_and(|current| current != kept);
    if changes {
        cores::pin_current_thread(&kept)?;
    }
    Ok(changes)
}
