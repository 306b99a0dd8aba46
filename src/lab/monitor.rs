//! `slopfish monitor`: verifies that every thread of an engine stays on its cores.

mod flags;
mod front;
mod live;
mod replay;
mod verdict;

use std::io::{Write, stderr, stdout};
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

pub use flags::Args;
use monitor::{Ending, Log, Monitor, Record};

use self::front::Front;
use super::interrupt;
use crate::Outcome;

/// The longest that an interrupt waits to be noticed.
const NAP: Duration = Duration::from_millis(100);

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    if let Some(path) = &args.replay {
        return replay::run(path);
    }
    let interrupted = interrupt::flag()?;
    let watches = args.watches()?;
    let has_front = args.is_launch() && args.out.is_some();
    let front = has_front.then(|| Front::split_off(&interrupted)).transpose()?;
    let must_stop =
        || interrupted.load(Ordering::Relaxed) || front.as_ref().is_some_and(Front::wants_the_end);
    let mut logs = args.claim_folders(watches.len())?;
    let mut monitors = watches.into_iter().map(Monitor::start).collect::<Result<Vec<_>, _>>()?;
    let ending = watch(&args, &mut monitors, &mut logs, must_stop);

    let (mut summaries, mut texts, mut saved) = (Vec::new(), Vec::new(), Ok(()));
    let mut logs = logs.into_iter();
    for mut monitor in monitors {
        let ((records, summary), mut log) = (monitor.finish(ending), logs.next());
        log.iter_mut().for_each(|log| append(log, &records));
        let log_path = log.as_ref().map(Log::path);
        saved = saved.and(log.map_or(Ok(()), |log| log.close(&summary)));
        // Only now, because a client may not wait for it.
        monitor.end_command(|| front.as_ref().is_some_and(Front::is_gone));
        texts.push(verdict::describe(&summary, log_path.as_deref()));
        summaries.push(summary);
    }
    texts.extend((summaries.len() > 1).then(|| verdict::score(&summaries, summaries.len())));
    let text = texts.join("\n\n");
    _ = if args.is_launch() { writeln!(stderr(), "{text}") } else { writeln!(stdout(), "{text}") };
    match (saved, verdict::outcome(&summaries)) {
        (Err(error), Outcome::Violation) => _ = writeln!(stderr(), "error: {error}"),
        (saved, _) => saved?,
    }
    Ok(verdict::outcome(&summaries))
}

fn watch(
    args: &Args,
    monitors: &mut [Monitor],
    logs: &mut [Log],
    must_stop: impl Fn() -> bool,
) -> Ending {
    let (mut view, started) = (args.view(), Instant::now());
    // Several are all names, which keep one pace and never end by themselves.
    loop {
        if monitors[0].pause().is_zero() {
            let records = Monitor::sample_together(monitors);
            logs.iter_mut().zip(&records).for_each(|(log, records)| append(log, records));
            view.update(monitors, &records);
        }
        let left = args.duration.map_or(NAP, |limit| limit.saturating_sub(started.elapsed()));
        match monitors[0].ending() {
            Some(ending) => return ending,
            None if must_stop() => return Ending::Stopped,
            None if left.is_zero() => return Ending::Duration,
            None => std::thread::sleep(monitors[0].pause().min(left).min(NAP)),
        }
    }
}

fn append(log: &mut Log, records: &[Record]) {
    if let Some(error) = log.append(records) {
        _ = writeln!(stderr(), "warning: the watch goes on without its log: {error}");
    }
}
