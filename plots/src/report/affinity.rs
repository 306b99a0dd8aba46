//! A watch's evidence and settings.

use monitor::{Cause, Ran, Role, WatchSummary, WatchUsage};
use stats::text::duration;

use super::document::{Block, Table};
use crate::charts::affinity::target;
use stats::text;

const MOST_OFFENCES: usize = 20;
const METHOD: &str = "Each sample reads, from /proc, every thread’s allowed mask and the CPU that \
    it last ran on. A mask that allows another core is a violation even while the thread sleeps. \
    A last CPU from before the pin is not. What happens wholly between two samples can be missed.";

pub fn details(watch: &WatchSummary) -> Vec<Block> {
    let setup = &watch.setup;
    let programs = watch.programs.iter().map(|program| {
        let role = if program.role == Role::Judged { "" } else { ", not judged" };
        format!("{} ({}{role})", program.name, program.processes)
    });
    let grace = match watch.graced_processes {
        0 => "unused".to_owned(),
        users => format!(
            "used by {users} of the processes, for at most {}",
            duration(watch.longest_grace_ms)
        ),
    };
    let cost = watch.cost.map(|cost| format!("{} of processor time", duration(cost.cpu_ms)));
    let mut blocks = vec![Block::facts([
        ("Watched", target(watch)),
        ("Processes", programs.collect::<Vec<_>>().join(", ")),
        ("Expected on", setup.cores.in_words()),
        (
            "Threads",
            format!(
                "{} seen pinned, {} in violation",
                watch.confirmed_threads, watch.offending_threads
            ),
        ),
        (
            "Samples",
            format!(
                "{} ({} incomplete), planned every {} ms",
                watch.samples, watch.incomplete_samples, setup.interval_ms
            ),
        ),
        ("Longest gap", duration(watch.longest_gap_ms)),
        ("Start-up grace", format!("{}, {grace}", duration(setup.grace_ms))),
        (
            "Monitor’s cost",
            format!(
                "{}, on {}",
                cost.unwrap_or("unavailable".to_owned()),
                setup.monitor_cores.in_words()
            ),
        ),
        (
            "Machine",
            format!(
                "{}, {} online",
                text::processors(&setup.processor),
                setup.online_cores.in_words()
            ),
        ),
        ("Started", format!("{:.0}", watch.started)),
    ])];
    blocks.extend(watch.usage.as_ref().map(used));
    blocks.push(Block::Paragraph(METHOD.to_owned()));
    blocks.extend(Block::titled_list("What ran", watch.ran.iter().map(command).collect()));
    if !watch.offences.is_empty() {
        blocks.extend(offences(watch));
    }
    blocks
}

fn used(usage: &WatchUsage) -> Block {
    let limit = usage.max_memory_mib.map_or("none".to_owned(), |mib| format!("{mib} MiB"));
    Block::facts([
        ("Peak memory", usage.memory_evidence.clone().unwrap_or("unavailable".to_owned())),
        ("Memory limit", limit),
        ("Processor time", duration(usage.cpu_ms)),
    ])
}

fn command(ran: &Ran) -> String {
    let file = ran.file.as_deref().unwrap_or("the program");
    let sha256 = ran.sha256.as_deref().unwrap_or("unavailable");
    format!("{} (SHA-256 of {file}: {sha256})", ran.command.join(" "))
}

fn offences(watch: &WatchSummary) -> Vec<Block> {
    let rows = watch.offences.iter().take(MOST_OFFENCES).map(|offence| {
        let stray = &offence.stray;
        let evidence = match stray.cause {
            Cause::Mask => format!("allowed on {}", stray.allowed.in_words()),
            _ => format!("ran on core {}", stray.last_cpu),
        };
        let (since, length) = (duration(stray.since_ms), duration(offence.duration_ms));
        vec![
            offence.program.clone(),
            stray.name.clone(),
            stray.tid.to_string(),
            since,
            length,
            evidence,
        ]
    });
    let table = Table::block(
        &["Program", "Thread", "Id", "From", "For", "Evidence"],
        &[0, 1, 5],
        rows.collect(),
    );
    let mut blocks = vec![Block::Subsection("Offences".to_owned()), table];
    let more = watch.offences.len().saturating_sub(MOST_OFFENCES) as u64 + watch.unlisted_offences;
    blocks.extend((more > 0).then(|| Block::Paragraph(format!("The log holds {more} more."))));
    blocks
}
