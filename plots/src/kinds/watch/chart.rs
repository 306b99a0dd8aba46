//! The affinity timeline. It shows totals, and a row only for the first offenders, so that 1024
//! threads read as easily as one.

use std::collections::HashMap;

use monitor::{Offence, Role, Target, WatchSummary};
use stats::text::{self, duration, time_unit};

use super::cpu;
use super::facts::target;
use super::timeline::{Column, Timeline};
use crate::draw::{Axis, Caption, Colour, Figure, Mark, Panel, Shape, Symbol};

const MOST_ROWS: usize = 6;
const ROW_HEIGHT: i32 = 44;
const PINNED: Symbol = Symbol(Shape::Square, Colour::Sky);
const IN_GRACE: Symbol = Symbol(Shape::Square, Colour::Muted);
const OFFENDING: Symbol = Symbol(Shape::Square, Colour::Vermilion);
const ELSEWHERE: Symbol = Symbol(Shape::Square, Colour::Faint);

pub fn figure(timeline: &Timeline) -> Figure {
    let watch = &timeline.summary;
    let (unit, unit_ms) = time_unit(watch.duration_ms);
    let mut panels = vec![timeline.cpu.panel(&watch.setup.cores, unit_ms)];
    panels.extend(timeline.masks.panel(unit_ms, ROW_HEIGHT));
    panels.push(totals(timeline, unit_ms));
    let ran_outside = timeline.stretches(|column| column.ran_outside).iter().any(|it| it.1);
    panels.extend(ran_outside.then(|| last_cores(timeline, unit_ms)));
    panels.extend((!watch.offences.is_empty()).then(|| offenders(watch, unit_ms)));
    let entries = [
        (PINNED, format!("Pinned to {}", watch.setup.cores.in_words())),
        (IN_GRACE, "Not yet pinned, within its grace".to_owned()),
        (OFFENDING, "In violation".to_owned()),
        (ELSEWHERE, "Last ran elsewhere, which alone is no violation".to_owned()),
    ];
    let is_used = |symbol: Symbol| {
        let mut marks = panels.iter().flat_map(|panel| &panel.marks);
        marks.any(|mark| matches!(mark, Mark::Block(.., colour) if *colour == symbol.1))
    };
    let mut legend =
        vec![(cpu::LIMIT, format!("Limit: {}", text::count(watch.setup.cores.len(), "core")))];
    legend.extend(timeline.masks.legend());
    legend.extend(entries.into_iter().filter(|entry| is_used(entry.0)));
    let unlogged = watch
        .setup
        .evidence
        .is_none()
        .then(|| "This log has no record of changes of mask.".to_owned());
    let state = if watch.ending.is_some() { "" } else { " The watch is unfinished." };
    Figure {
        title: watch.finding().headline,
        subtitle: format!(
            "Watching {}. Threads are shown at their worst sample, and a blank means that none was seen.{state}",
            watched(watch)
        ),
        legend,
        x: Axis::spanning(&format!("Time ({unit})"), watch.duration_ms.max(1) as f64 / unit_ms),
        panels,
        caption: Caption { notes: Vec::from_iter(unlogged), ..Caption::of(caption(watch)) },
    }
}

/// The programs that were judged or, if there were none, what was looked for.
fn watched(watch: &WatchSummary) -> String {
    let judged = watch.programs.iter().filter(|program| program.role == Role::Judged);
    let names: Vec<_> = judged.map(|program| text::name(&program.name)).collect();
    match names.len() {
        0 => match &watch.setup.target {
            Target::Name(name) => text::name(name),
            Target::Command(words) => text::name(words.first().map_or("", |program| program)),
            Target::Pid(_) => target(watch),
        },
        1..=MOST_ROWS => names.join(", "),
        many => format!("{many} programs"),
    }
}

fn caption(watch: &WatchSummary) -> String {
    format!(
        "{} · {} online · {}, planned every {} ms, longest gap {} · grace {} · {}",
        text::processors(&watch.setup.processor),
        text::count(watch.setup.online_cores.len(), "core"),
        text::count(watch.samples, "sample"),
        watch.setup.interval_ms,
        duration(watch.longest_gap_ms),
        duration(watch.setup.grace_ms),
        text::day(&watch.started.to_string()),
    )
}

/// Layers from the tallest to the shortest. Offenders lie on the axis, where even one is visible.
fn totals(timeline: &Timeline, unit_ms: f64) -> Panel {
    type Height = fn(&Column) -> usize;
    let layers: [(Symbol, Height); 3] = [
        (
            PINNED,
            |c| if c.threads > c.offending.saturating_add(c.in_grace) { c.threads } else { 0 },
        ),
        (IN_GRACE, |c| if c.in_grace > 0 { c.offending.saturating_add(c.in_grace) } else { 0 }),
        (OFFENDING, |c| c.offending),
    ];
    let most = timeline.summary.most_threads as f64;
    let blocks = layers.into_iter().flat_map(|(Symbol(_, colour), height)| {
        let stretches = timeline.stretches(height).into_iter().filter(|stretch| stretch.1 > 0);
        stretches.map(move |([from, to], threads)| {
            let visible = (threads as f64).max(most * 0.08);
            Mark::Block((from / unit_ms, 0.0), (to / unit_ms, visible), colour)
        })
    });
    let title = "Threads";
    let mut y = Axis::counting(title, most);
    y.ticks = vec![(0.0, "0".to_owned()), (most, most.to_string())];
    y.ticks.dedup();
    Panel::new(y, 110, blocks.collect())
}

fn bar(row: usize, [from, to]: [f64; 2], unit_ms: f64, Symbol(_, colour): Symbol) -> Mark {
    Mark::Block((from / unit_ms, row as f64 - 0.3), (to / unit_ms, row as f64 + 0.3), colour)
}

fn last_cores(timeline: &Timeline, unit_ms: f64) -> Panel {
    let mut marks = Vec::new();
    for (row, symbol) in [PINNED, ELSEWHERE].into_iter().enumerate() {
        let stretches = timeline.stretches(|column| [column.ran_inside, column.ran_outside][row]);
        let busy = stretches.into_iter().filter(|stretch| stretch.1);
        marks.extend(busy.map(|(ends, _)| bar(row, ends, unit_ms, symbol)));
    }
    let labels = [timeline.summary.setup.cores.in_words(), "any other".to_owned()];
    Panel::new(Axis::rows("Where threads last ran", labels), 2 * ROW_HEIGHT, marks)
}

fn offenders(watch: &WatchSummary, unit_ms: f64) -> Panel {
    let name =
        |offence: &Offence| format!("{} ({})", text::name(&offence.stray.name), offence.stray.tid);
    let mut labels = text::distinct(watch.offences.iter().map(name));
    let own_rows = if labels.len() > MOST_ROWS { MOST_ROWS - 1 } else { MOST_ROWS };
    let row_of: HashMap<String, usize> = labels.iter().cloned().zip(0..own_rows).collect();
    if labels.len() > MOST_ROWS {
        let others = labels.split_off(own_rows).len();
        labels.push(format!("{others} more threads"));
    }

    let mut spans: Vec<(usize, u64, u64)> = (watch.offences.iter())
        .map(|offence| {
            let (row, from) =
                (row_of.get(&name(offence)).unwrap_or(&own_rows), offence.stray.since_ms);
            (*row, from, from.saturating_add(offence.duration_ms))
        })
        .collect();
    spans.sort_unstable();
    // Joining what touches keeps a thousand offences from becoming a thousand rectangles.
    spans.dedup_by(|next, kept| {
        let touches = next.0 == kept.0 && next.1 <= kept.2.saturating_add(watch.duration_ms / 1000);
        if touches {
            kept.2 = kept.2.max(next.2);
        }
        touches
    });
    let bars =
        spans.iter().map(|&(row, from, to)| bar(row, [from as f64, to as f64], unit_ms, OFFENDING));
    let title = match watch.unlisted_offences {
        0 => "Threads in violation".to_owned(),
        _ => format!("Threads in violation (the first {} offences)", watch.offences.len()),
    };
    let height = ROW_HEIGHT * labels.len() as i32;
    Panel::new(Axis::rows(&title, labels), height, bars.collect())
}
