//! `slopfish monitor`: verifies that every thread of an engine stays on its cores.

mod flags;
mod live;
mod replay;
mod verdict;

use std::io::{Write, stderr, stdout};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

pub use flags::Args;
use monitor::{Ending, Log, Monitor, Record};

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
    let mut logs = args.claim_folders(watches.len())?;
    let mut monitors = watches.into_iter().map(Monitor::start).collect::<Result<Vec<_>, _>>()?;
    let ending = watch(&args, &mut monitors, &mut logs, &interrupted);

    let (mut summaries, mut texts, mut saved) = (Vec::new(), Vec::new(), Ok(()));
    let mut logs = logs.into_iter();
    for monitor in monitors {
        let ((records, summary), mut log) = (monitor.finish(ending), logs.next());
        log.iter_mut().for_each(|log| append(log, &records));
        let log_path = log.as_ref().map(Log::path);
        saved = saved.and(log.map_or(Ok(()), |log| log.close(&summary)));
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

fn watch(args: &Args, monitors: &mut [Monitor], logs: &mut [Log], stop: &AtomicBool) -> Ending {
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
            None if stop.load(Ordering::Relaxed) => return Ending::Stopped,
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
