//! A failure while the lab was suspended may be no fault of an engine's.

use processes::Suspensions;

/// A lab that is suspended again and again must still get on.
const MOST_ATTEMPTS: usize = 3;

/// Repeats an `attempt` that `has_failed` while the lab was suspended.
pub fn despite_suspensions<T>(
    mut attempt: impl FnMut() -> T,
    has_failed: impl Fn(&T) -> bool,
) -> T {
    for _ in 1..MOST_ATTEMPTS {
        let suspensions = Suspensions::so_far();
        let outcome = attempt();
        if !(has_failed(&outcome) && suspensions.any_since()) {
            return outcome;
        }
    }
    attempt()
}
