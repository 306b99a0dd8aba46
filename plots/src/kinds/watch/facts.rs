//! A watch in words, which its live view uses too. Names are quoted: a process chooses its own.

use std::path::Path;

use monitor::{Cause, Ending, Offence, Program, Ran, Role, Target, Verdict, WatchSummary};

use crate::table::Block;

/// With a log to turn to, a flood of offences need not bury the verdict.
const SHOWN_BESIDE_A_LOG: usize = 40;
const SHOWN_COMMANDS: usize = 8;

pub(super) fn evidence(summary: &WatchSummary, log: Option<&Path>) -> Vec<Block> {
    let mut offences = offence_lines(summary);
    let shown = if log.is_some() { SHOWN_BESIDE_A_LOG } else { offences.len() };
    if offences.len() > shown || summary.unlisted_offences > 0 {
        offences.truncate(shown);
        offences.push("... and more, which only a log lists".to_owned());
    }
    let excess = summary.usage.iter().filter(|usage| usage.is_over_limit());
    offences.extend(excess.filter_map(|usage| usage.memory_evidence.clone()));

    let mut facts = vec![
        ("Watched", span(summary)),
        ("Judged", programs(summary, |program| program.role == Role::Judged)),
        ("Not judged", programs(summary, |program| program.role != Role::Judged)),
        ("Unconfirmed", programs(summary, |program| program.unconfirmed > 0)),
        ("Used", used(summary)),
    ];
    facts.extend(summary.ran.iter().take(SHOWN_COMMANDS).map(|ran| ("Ran", command(ran))));
    if summary.ran.len() > SHOWN_COMMANDS {
        facts.push(("Ran", "more, which only a log lists".to_owned()));
    }
    facts.extend([
        ("Evidence", summary.evidence()),
        ("Samples", samples(summary)),
        ("Grace", grace(summary)),
        ("Own cost", cost(summary)),
        ("Log", log.map_or("none kept; pass --out DIR".into(), |log| log.display().to_string())),
    ]);
    facts.extend(summary.finding().warnings.iter().map(|warning| ("Hint", warning.to_string())));
    vec![Block::List(offences), Block::facts(facts)]
}

/// "PASS: 23 threads stayed on core 0".
pub fn headline(summary: &WatchSummary) -> String {
    let word = match summary.verdict {
        Verdict::Pass => "PASS",
        Verdict::Violation => "VIOLATION",
        Verdict::Inconclusive => "INCONCLUSIVE",
    };
    format!("{word}: {}", summary.reason)
}

/// "1.25 s".
pub fn seconds(ms: u64) -> String {
    format!("{:.2} s", ms as f64 / 1000.0)
}

/// What was looked for.
pub fn target(summary: &WatchSummary) -> String {
    match &summary.setup.target {
        Target::Pid(pid) => format!("pid {pid}"),
        Target::Name(name) => format!("name {name:?}"),
        Target::Command(words) => format!("command {:?}", words.join(" ")),
    }
}

/// The names of those that `keep` accepts.
pub fn programs(summary: &WatchSummary, keep: impl Fn(&Program) -> bool) -> String {
    let kept = summary.programs.iter().filter(|program| keep(program));
    let names = kept.map(|program| {
        let lab = if program.role == Role::Lab { " (a lab command)" } else { "" };
        match program.processes {
            1 => format!("{:?}{lab}", program.name),
            count => format!("{count} x {:?}{lab}", program.name),
        }
    });
    names.collect::<Vec<_>>().join(", ")
}

/// One line for each run of threads that offended together.
pub fn offence_lines(summary: &WatchSummary) -> Vec<String> {
    let key = |o: &Offence| (o.stray.pid, o.stray.since_ms, o.duration_ms, o.stray.cause);
    let together = |a: &Offence, b: &Offence| {
        key(a) == key(b) && a.stray.allowed == b.stray.allowed && a.stray.cause == Cause::Mask
    };
    let line = |group: &[Offence]| {
        let Offence { stray, program, duration_ms, .. } = &group[0];
        let threads = match group {
            [_] => format!("thread {} {:?}", stray.tid, stray.name),
            _ => format!("threads {}", tid_ranges(group)),
        };
        let evidence = match stray.cause {
            Cause::Mask => format!("allowed on {}", stray.allowed),
            Cause::Change => format!("allowed on {} by a call", stray.allowed),
            Cause::RanOutside => format!("ran on core {} between samples", stray.last_cpu),
        };
        let since = seconds(stray.since_ms);
        let lasted = match *duration_ms {
            0 if stray.cause == Cause::Change => "under 1 ms".to_owned(),
            ms @ 1..100 => format!("{ms} ms"),
            ms => seconds(ms),
        };
        format!("{program:?} pid {}, {threads}: {evidence}, from {since} for {lasted}", stray.pid)
    };
    summary.offences.chunk_by(together).map(line).collect()
}

fn tid_ranges(group: &[Offence]) -> String {
    let runs = group.chunk_by(|a, b| a.stray.tid.checked_add(1) == Some(b.stray.tid));
    let ranges = runs.map(|run| match run {
        [first, .., last] => format!("{}-{}", first.stray.tid, last.stray.tid),
        _ => run[0].stray.tid.to_string(),
    });
    ranges.collect::<Vec<_>>().join(",")
}

fn span(summary: &WatchSummary) -> String {
    let ending = match summary.ending {
        None => "where the log breaks off; nothing later is known".to_owned(),
        Some(Ending::Duration) => "as asked".to_owned(),
        Some(Ending::Exited) => "until it ended".to_owned(),
        Some(Ending::CommandFailed(code)) => format!("until it failed with exit code {code}"),
        Some(_) => "until stopped".to_owned(),
    };
    let lasted = seconds(summary.duration_ms);
    format!("{} from {:.3} for {lasted}, {ending}", target(summary), summary.started)
}

/// Cores, memory and processor time.
pub fn used(summary: &WatchSummary) -> String {
    let Some(usage) = &summary.usage else { return "not measured".to_owned() };
    let Some(peak_kib) = usage.peak_memory_kib else { return "unavailable".to_owned() };
    let cores = (!usage.cores.is_empty()).then(|| format!("{}, ", usage.cores.in_words()));
    let (memory_mib, cpu) = (peak_kib as f64 / 1024.0, seconds(usage.cpu_ms));
    format!("{}{memory_mib:.1} MiB at the peak, {cpu} of CPU", cores.unwrap_or_default())
}

fn command(ran: &Ran) -> String {
    let checksum = match ran.file.as_ref().zip(ran.sha256.as_ref()) {
        Some((file, sha256)) => format!("{file:?} has SHA-256 {}", sha256.escape_debug()),
        None => "SHA-256 unavailable".to_owned(),
    };
    format!("{:?}; {checksum}", ran.command.join(" "))
}

fn samples(summary: &WatchSummary) -> String {
    let WatchSummary { samples, incomplete_samples, longest_gap_ms, most_threads, .. } = summary;
    format!(
        "{samples} ({incomplete_samples} incomplete), longest gap {longest_gap_ms} ms, \
         most threads at once {most_threads}"
    )
}

fn grace(summary: &WatchSummary) -> String {
    let allowed = format!("{} ms for a new process to pin itself", summary.setup.grace_ms);
    match summary.graced_processes {
        0 => format!("{allowed}; none was excused"),
        count => format!("{allowed}; {count} used it, for up to {} ms", summary.longest_grace_ms),
    }
}

fn cost(summary: &WatchSummary) -> String {
    let Some(cost) = summary.cost else { return "unavailable".to_owned() };
    let percent = 100.0 * cost.cpu_ms as f64 / summary.duration_ms.max(1) as f64;
    let memory = cost.peak_memory_kib.map(|kib| format!("{:.1} MiB", kib as f64 / 1024.0));
    let own = &summary.setup.monitor_cores;
    let is_apart = own.without(&summary.setup.cores) == *own;
    let place = if is_apart { "" } else { ", which it shared with the engine" };
    let memory = memory.as_deref().unwrap_or("unavailable");
    format!("{percent:.1}% of one core, memory {memory}, on {}{place}", own.in_words())
}
