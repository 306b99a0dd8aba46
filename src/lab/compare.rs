//! `slopfish compare`: is this build, option or engine faster?

use std::io::{Write, stderr};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, bail};
use arbiter::EngineSpec;
use console::style;
use cores::CoreChoice;
use stats::Verdict;
use sweeps::Goal;
use sweeps::compare::{Comparison, ComparisonSummary, Plan, Standing, Threshold};

use super::games::Engines;
use super::progress::Progress;
use super::sweep::short;
use super::{flags, interrupt, table};
use crate::Outcome;
use crate::output::Stdout;

const ENGINE_HELP: &str =
    "A UCI engine, as words; the others are measured against the first [default: this program]

cmd=COMMAND          the program, with any arguments (quote the word)
name=NAME            in place of the engine's own
dir=FOLDER           its working folder
option.Name=Value    set in the order given [default: option.Hash=16]";

/// Measure whether a build, an option or an engine is faster than another, to 1%
#[derive(clap::Args)]
#[command(mut_arg("engine", |engine| engine.help(ENGINE_HELP)), after_help = "\
Examples:
  slopfish compare --engine cmd=./old --engine cmd=./new --out runs/new
  slopfish compare --engine cmd=./old --engine cmd=./new --fail-below 0.98 --out runs/ci
  slopfish compare --engine cmd=stockfish --vary 'Use NNUE=true,false' --out runs/nnue
  slopfish compare --monitor-cost --out runs/monitor-cost

An interrupted comparison resumes when the same command is run again.
Exit code: 0 measured; 1 an engine is below --fail-below; 2 could not run; 3 the data cannot say.")]
pub struct Args {
    #[command(flatten)]
    engines: Engines,
    /// Compare values of one option of the one engine, such as Hash=16,64,256
    #[arg(long, value_name = "NAME=A,B", value_parser = variation)]
    vary: Option<(String, Vec<String>)>,
    /// Compare the one engine with itself while the affinity monitor watches it
    #[arg(long, conflicts_with = "vary")]
    monitor_cost: bool,
    /// Stop once every ratio's 95% interval is within this of it
    #[arg(long, value_name = "PERCENT", default_value = "1%", value_parser = flags::share)]
    precision: f64,
    /// Stop after this long in any case
    #[arg(long, value_name = "TIME", default_value = "60s", value_parser = flags::time)]
    max_time: Duration,
    /// Milliseconds for each search [default: 10; 250 if an engine has several threads or rests]
    #[arg(long, value_name = "MS")]
    movetime: Option<u32>,
    /// A FEN or EPD list to search [default: five built-in middlegames]
    #[arg(long, value_name = "FILE")]
    positions: Option<PathBuf>,
    /// The engines' cores, such as 0 or 0-7 [default: the lowest allowed core]
    #[arg(long, value_name = "LIST|none")]
    core: Option<CoreChoice>,
    /// Exit with 1 if an engine has clearly less than this times the first's nps, such as 0.98
    #[arg(long, value_name = "RATIO")]
    fail_below: Option<f64>,
    /// How long an answer may be overdue before the engine counts as hung
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = flags::time)]
    timeout: Duration,
    /// The folder for the samples, the summary and the chart
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let folder = args.out.clone();
    let Some(comparison) =
        interrupt::cut_short(Comparison::prepare(plan(args)?, interrupt::flag()?))?
    else {
        return Ok(Outcome::Inconclusive);
    };
    let mut progress = None;
    let summary = comparison.run(&folder, |so_far, seconds| {
        let most = so_far.method.goal.max_seconds.ceil();
        let progress = progress.get_or_insert_with(|| Progress::new(most as u64, seconds as u64));
        if let Some(margin) = so_far.margin() {
            progress
                .update(seconds.min(most) as u64, &format!("s at most, ±{:.2}%", margin * 100.0));
        }
    })?;
    drop(progress);
    if !summary.finished {
        let folder = folder.display();
        _ = writeln!(stderr(), "Interrupted. {folder} has the samples; the same command resumes.");
        return Ok(Outcome::Inconclusive);
    }
    write!(Stdout, "{}", render(&summary))?;
    let again =
        || format!("the comparison is saved; `slopfish plot {}` draws it", folder.display());
    plots::write_comparison_chart(&summary, &folder).with_context(again)?;
    writeln!(
        Stdout,
        "Chart: {}, beside ratio.png and the data.",
        folder.join("ratio.svg").display()
    )?;
    Ok(match summary.threshold {
        Some(Threshold::Missed) => Outcome::Violation,
        Some(Threshold::Undecided) => Outcome::Inconclusive,
        _ if summary.finding.verdict == Verdict::Inconclusive => Outcome::Inconclusive,
        _ => Outcome::Done,
    })
}

fn plan(args: Args) -> anyhow::Result<Plan> {
    let mut engines = args.engines.specs(&[])?;
    if engines.is_empty() {
        engines.push(EngineSpec::new(flags::this_program()?));
    }
    if let Some((name, values)) = args.vary {
        let [engine] = &engines[..] else {
            bail!("--vary takes one --engine, not {}", engines.len())
        };
        let variant = |value: String| {
            let mut variant = engine.clone();
            variant.name = engine.name.as_ref().map(|own| format!("{own} {name}={value}"));
            variant.name.get_or_insert(format!("{name}={value}"));
            variant.options.push((name.clone(), value));
            variant
        };
        engines = values.into_iter().map(variant).collect();
    }
    Ok(Plan {
        engines,
        monitor_cost: args.monitor_cost,
        goal: Goal { precision: args.precision, max_seconds: args.max_time.as_secs_f64() },
        positions: args.positions.map_or(Ok(sweeps::middlegames()), |it| flags::positions(&it))?,
        cores: args.core,
        movetime_ms: args.movetime,
        fail_below: args.fail_below,
        timeout: args.timeout,
    })
}

fn variation(text: &str) -> Result<(String, Vec<String>), &'static str> {
    const EXPECTED: &str = "write an option and two or more values, such as Hash=16,64,256";
    let (name, values) = text.split_once('=').ok_or(EXPECTED)?;
    let values: Vec<String> = values.split(',').map(|value| value.trim().to_owned()).collect();
    let is_whole = values.len() > 1 && values.iter().all(|value| !value.is_empty());
    let name = name.trim().trim_start_matches("option.");
    is_whole.then(|| (name.to_owned(), values)).ok_or(EXPECTED)
}

fn render(summary: &ComparisonSummary) -> String {
    let printable = |text: &str| text.replace(char::is_control, " ");
    let mut lines = vec![style(printable(&summary.finding.headline) + ".").bold().to_string()];
    lines.extend(summary.threshold.zip(summary.method.fail_below).map(|(threshold, least)| {
        match threshold {
            Threshold::Met => format!("PASS: every ratio is at least {least}."),
            Threshold::Missed => format!("FAIL: a ratio is below {least}."),
            Threshold::Undecided => {
                format!("INCONCLUSIVE: the data cannot tell a ratio from {least}.")
            }
        }
    }));
    lines.push(summary.tree_remark().to_owned());
    let rows = summary.engines.iter().map(row).collect();
    let headings = ["Engine", "Ratio", "95% interval", "nps", "Searches"];
    lines.push(format!("\n{}\n", table::render(&headings, &[0], rows)));
    lines.push(format!(
        "Searches of {} ms on {}, in {} fresh starts of each engine and {:.1} s.",
        summary.method.movetime_ms,
        summary.method.cores.in_words(),
        summary.sittings,
        summary.seconds
    ));
    let warning = style("warning:").yellow();
    lines.extend(
        summary
            .finding
            .warnings
            .sentences()
            .iter()
            .map(|it| format!("{warning} {}", printable(it))),
    );
    lines.join("\n") + "\n"
}

fn row(engine: &Standing) -> Vec<String> {
    let interval = engine.ratio.and_then(|ratio| ratio.interval).filter(|to| to.low < to.high);
    vec![
        engine.contender.name.clone(),
        engine.ratio.map_or("n/a".to_owned(), |ratio| format!("{:.3}", ratio.mean)),
        interval.map(|to| format!("{:.3} to {:.3}", to.low, to.high)).unwrap_or_default(),
        engine.nps.map_or("n/a".to_owned(), short),
        engine.searches.to_string(),
    ]
}
