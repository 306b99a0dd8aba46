//! A profile's numbers.

use stats::text;
use sweeps::profile::{Detail, EngineProfile, ProfileSummary, Unit, brief, is_inlined};

use super::changes;
use crate::kinds::kind;
use crate::table::{Block, Cell, Digits, Table};

const MOST_FUNCTIONS: usize = 20;
const MOST_CHANGES: usize = 15;
const MOST_INLINED: usize = 10;
/// A function below this, with all that it calls, is left to the summary.
const LEAST_PERCENT: f64 = 0.1;
const PERCENT: Digits = Digits::Fixed(1, "%");

/// Of the costliest function, of each stage, and of the largest clear change.
pub fn numbers(profile: &ProfileSummary) -> Vec<(String, Cell)> {
    let top = profile.engines.first().and_then(|engine| engine.listed(profile.detail).first());
    let change = profile.changes.first();
    let named = |name: Option<&String>| name.map_or("none".to_owned(), |name| brief(name)).into();
    let mut all = kind::numbers([
        ("Function", named(top.map(|it| &it.name))),
        ("Share", Cell::Estimate(top.map(|it| it.share()), PERCENT)),
        ("Changed", named(change.map(|it| &it.name))),
        ("Change", Cell::Estimate(change.map(|it| it.percent_of_run), PERCENT)),
    ]);
    let stages = profile.stages.iter();
    all.extend(
        stages.map(|it| (format!("Stage {}", it.name), Cell::Estimate(Some(it.percent), PERCENT))),
    );
    all
}

pub fn stages(profile: &ProfileSummary) -> Table {
    Table::of(&profile.stages)
        .column("Stage", |stage| stage.name.clone())
        .column("Share of time", |stage| Cell::Estimate(Some(stage.percent), PERCENT))
        .in_csv("Time (%)")
        .done()
}

pub fn functions(profile: &ProfileSummary, engine: &EngineProfile, detail: Detail) -> Table {
    let listed = engine.listed(detail).iter().filter(|it| it.self_percent >= LEAST_PERCENT);
    let whole = profile.cost_of(engine);
    let decimals = decimals(whole);
    Table::of(listed.take(MOST_FUNCTIONS))
        .column("Function", |it| brief(&it.name))
        .column("Own time", |it| Cell::Estimate(Some(it.share()), PERCENT))
        .in_csv("Own time (%)")
        .column("With its calls", |it| Cell::Number(it.total_percent, PERCENT))
        .in_csv("With its calls (%)")
        .minor()
        .column(profile.unit.words(), |it| {
            Cell::number(whole.map(|whole| whole * it.self_percent / 100.0), decimals)
        })
        .done()
}

/// The costliest of what the main table counts for the functions that it was inlined into.
pub fn inlined(profile: &ProfileSummary) -> Option<Block> {
    let ([engine], Detail::Compiled) = (&profile.engines[..], profile.detail) else { return None };
    let inlined = engine.with_inlined.iter().filter(|it| is_inlined(&it.name));
    let table = Table::of(inlined.filter(|it| it.self_percent >= 1.0).take(MOST_INLINED))
        .column("Inlined into those", |it| brief(&it.name.replace(", inlined)", ")")))
        .column("Own time", |it| Cell::Estimate(Some(it.share()), PERCENT));
    Some(table.into())
}

pub fn changes(profile: &ProfileSummary) -> Table {
    let Some((first, others)) = profile.engines.split_first() else { return Table::default() };
    let digits = Digits::places(decimals(profile.cost_of(first)));
    let of_any = |name: &str| profile.differences.iter().find(|it| it.name == name);
    let mut table = Table::of(changes::rows(profile, MOST_CHANGES))
        .column(&format!("Function, {}", profile.unit.words()), |name| brief(name))
        .column(&text::name(&first.name), |name| {
            Cell::Number(of_any(name).map(|it| it.before), digits)
        });
    for engine in others {
        let find = |name: &String| changes::find(profile, &engine.name, name);
        let heading = format!("Change in {}", text::name(&engine.name));
        table = table
            .column(&heading, |name| Cell::Estimate(find(name).map(|it| it.difference), digits));
    }
    let clear_in = |name: &String| {
        let is_clear = |it: &&EngineProfile| {
            changes::find(profile, &it.name, name).is_some_and(|it| it.is_clear)
        };
        match Vec::from_iter(others.iter().filter(is_clear).map(|it| text::name(&it.name))) {
            none if none.is_empty() => "no".to_owned(),
            all if all.len() == others.len() => "yes".to_owned(),
            some => format!("in {}", some.join(", ")),
        }
    };
    table.column("Clear", clear_in).done()
}

/// Each engine's whole cost, its waiting and its counters, and why a counter is missing.
pub fn costs(profile: &ProfileSummary) -> Vec<Block> {
    let engines = &profile.engines;
    let each = if profile.unit == Unit::NsPerNode { "a node" } else { "a search" };
    let figure = |value: Option<f64>| {
        Cell::number(value, value.map_or(0, |it| text::decimals_for(it, 3).min(6)))
    };
    let row = |name: String, cell: &dyn Fn(&EngineProfile) -> Cell| {
        (name, Vec::from_iter(engines.iter().map(cell)))
    };
    let mut rows = vec![
        row(format!("Processor time, {}", profile.unit.words()), &|it| figure(profile.cost_of(it))),
        row("Waiting: asleep or blocked".into(), &|it| Cell::Number(it.waiting_percent, PERCENT)),
        row("Waiting: ready, for a core".into(), &|it| Cell::Number(it.queued_percent, PERCENT)),
    ];
    for name in text::distinct(engines.iter().flat_map(|it| it.counters.keys().cloned())) {
        let heading = format!("Count of {} {each}", name.replace('_', " "));
        rows.push(row(heading, &|it| figure(it.counters.get(&name).copied())));
    }
    let mut table = Table::of(rows).column("While searching", |row| row.0.clone());
    for (index, engine) in engines.iter().enumerate() {
        table = table.column(&text::name(&engine.name), |row| row.1[index].clone());
    }
    let missing = |reason: String| {
        let names = profile.unavailable.iter().filter(|(_, why)| **why == reason);
        let names = Vec::from_iter(names.map(|(name, _)| name.replace('_', " ")));
        Block::Paragraph(format!("Unavailable: {} ({reason}).", names.join(", ")))
    };
    let reasons = text::distinct(profile.unavailable.values().cloned());
    [table.into()].into_iter().chain(reasons.into_iter().map(missing)).collect()
}

/// Enough to show a thousandth of the `whole` cost.
fn decimals(whole: Option<f64>) -> usize {
    whole.map_or(1, |whole| text::decimals_for(whole, 4).min(3))
}
