//! How an engine answers when it is given a time.

use std::time::Duration;

use arbiter::{EngineError, EngineSpec, Launch, Limit, Protocol, Searcher};

use super::{ended_early, played_middlegames};

const MOMENT: Duration = Duration::from_millis(20);
const SECOND: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Timekeeping {
    /// It can be held to a part of a second.
    Exact,
    /// It can be told only whole seconds, and took this long when it had one.
    WholeSeconds(Duration),
    /// It reports no nodes, so a timed search says nothing about its speed.
    Uncounted,
}

impl Timekeeping {
    /// Tries the engine on a position that needs thought.
    pub fn of(spec: &EngineSpec, launch: &Launch) -> Result<Self, EngineError> {
        let position = &played_middlegames()[0];
        let mut engine = Searcher::start(spec, launch)?;
        let mut search = |time| {
            engine.prepare(position, Limit::MoveTime(time))?;
            engine.go()?;
            engine.finish()
        };
        if spec.protocol == Protocol::Uci {
            // A slow engine may have nothing to report after a moment.
            let counts = search(MOMENT)?.nodes.is_some() || search(SECOND)?.nodes.is_some();
            return Ok(if counts { Self::Exact } else { Self::Uncounted });
        }
        let unhurried = search(SECOND)?;
        if unhurried.nodes.is_none_or(|nodes| nodes == 0) {
            return Ok(Self::Uncounted);
        }
        // A sooner answer was remembered. The second try shows that it survived the first.
        let prompt = MOMENT..unhurried.elapsed / 2;
        let mut obeys = || search(MOMENT).is_ok_and(|it| prompt.contains(&it.elapsed));
        let is_exact = !ended_early(unhurried.elapsed.as_secs_f64(), 1.0) && obeys() && obeys();
        Ok(if is_exact { Self::Exact } else { Self::WholeSeconds(unhurried.elapsed) })
    }

    /// The length of search that was `asked` for, or else the nearest to `usual_ms` that it can keep.
    pub fn movetime_ms(self, asked: Option<u32>, usual_ms: u32) -> Result<u32, EngineError> {
        match (self, asked) {
            (Self::WholeSeconds(_), None) => Ok(usual_ms.next_multiple_of(1000)),
            (Self::WholeSeconds(_), Some(ms)) if !ms.is_multiple_of(1000) => {
                Err(EngineError::Unsupported(format!(
                    "cannot be held to {ms} ms, because XBoard's `st` has whole seconds and `?` \
                     does not end its search; leave --movetime out, or give a multiple of 1000"
                )))
            }
            _ => Ok(asked.unwrap_or(usual_ms)),
        }
    }
}
