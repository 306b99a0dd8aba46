//! The numbers behind the charts of a run, or of several, as one table.

mod render;

use arbiter::Advantage;
use stats::Estimate;

use crate::charts::elo::{Rating, rows, time_control};
use crate::charts::{affinity, evaluation, sweep};
use crate::outline::Subject;
use crate::report;
use crate::runs::{Record, Run};
use stats::text;

pub struct Numbers {
    /// The finding, and then its warnings.
    pub remarks: Vec<String>,
    /// Every row has the same headings.
    rows: Vec<Row>,
}

#[derive(Clone)]
enum Cell {
    Text(String),
    /// With its decimals.
    Number(Option<f64>, usize),
    /// The mean, then the ends of its 95% interval; and their decimals.
    Estimate([Option<f64>; 3], usize),
}

type Row = Vec<(&'static str, Cell)>;

impl Numbers {
    /// `title` is that of the subject's first chart. `None` if it has no numbers.
    pub fn of(subject: &Subject, runs: &[Run], title: &str) -> Option<Self> {
        let stacked = |is_wanted: fn(&Record) -> bool| {
            let wanted = runs.iter().filter(|run| is_wanted(&run.record));
            let named = |run: &Run| {
                let name = [("Run", words(&run.name))];
                rows_of(&run.record)
                    .iter()
                    .map(|row| [&name, &row[..]].concat())
                    .collect::<Vec<_>>()
            };
            let warned = |run: &Run| {
                warnings(&run.record)
                    .iter()
                    .map(|it| format!("{}: {it}", run.name))
                    .collect::<Vec<_>>()
            };
            (wanted.clone().flat_map(named).collect(), wanted.flat_map(warned).collect())
        };
        let (rows, warnings): (Vec<Row>, Vec<String>) = match subject {
            Subject::Sweeps => stacked(|record| matches!(record, Record::Sweep(_))),
            Subject::Profiles => stacked(|record| matches!(record, Record::Profile(_))),
            Subject::Matches(_, all) => {
                (all.iter().map(|it| match_row(it.1)).collect(), Vec::new())
            }
            Subject::Run(run) => (rows_of(&run.record), warnings(&run.record)),
        };
        let findings = match subject {
            Subject::Run(Run { record: Record::Match(game), .. }) => vec![rows::finding(game)],
            Subject::Run(Run { record: Record::Analysis(all), .. }) => {
                evaluation::findings(all).chain([format!("Scored by {}", all.method())]).collect()
            }
            _ => vec![title.to_owned()],
        };
        let findings = findings.into_iter().map(|finding| finding + ".");
        let warnings = warnings.into_iter().map(|warning| format!("Warning: {warning}"));
        let remarks = findings.chain(warnings).map(|it| text::clean(&it)).collect();
        (!rows.is_empty()).then_some(Self { remarks, rows })
    }
}

fn warnings(record: &Record) -> Vec<String> {
    match record {
        Record::Sweep(sweep) => sweep.finding().warnings.sentences(),
        Record::Comparison(compared) => compared.finding.warnings.sentences(),
        Record::Spsa(tuning) => tuning.finding.warnings.sentences(),
        Record::Match(game) => game.conditions.warnings.sentences(),
        Record::Tournament(all) => all.conditions.warnings.sentences(),
        Record::Profile(_) | Record::Watch(_) | Record::Analysis(_) | Record::Training(_) => {
            Vec::new()
        }
    }
}

fn rows_of(record: &Record) -> Vec<Row> {
    match record {
        Record::Sweep(summary) => sweep_rows(summary),
        Record::Match(game) => vec![match_row(game)],
        Record::Watch(timeline) => watch_rows(timeline),
        Record::Analysis(analysis) => analysis.reviews.iter().flat_map(move_rows).collect(),
        Record::Training(history) => {
            Vec::from_iter(history.losses.iter().zip(1..).map(|(loss, epoch)| {
                vec![
                    ("Epoch", whole(epoch)),
                    ("Training loss", Cell::Number(Some(loss.training), 6)),
                    ("Validation loss", Cell::Number(Some(loss.validation), 6)),
                ]
            }))
        }
        Record::Comparison(compared) => Vec::from_iter(compared.engines.iter().map(|engine| {
            vec![
                ("Engine", words(&engine.contender.name)),
                ("Ratio", estimate(engine.ratio, 3)),
                ("nps", Cell::Number(engine.nps, 0)),
            ]
        })),
        Record::Spsa(tuning) => Vec::from_iter(tuning.tuned().map(|(option, value)| {
            vec![
                ("Option", words(&option.name)),
                ("Start", whole(option.start as f64)),
                ("Tuned", whole(value as f64)),
            ]
        })),
        Record::Profile(profile) => Vec::from_iter(profile.stages.iter().map(|stage| {
            vec![("Stage", words(&stage.name)), ("Time (%)", estimate(Some(stage.percent), 1))]
        })),
        Record::Tournament(all) => Vec::from_iter(all.standings.iter().map(|standing| {
            vec![
                ("Place", whole(standing.place as f64)),
                ("Entrant", words(&standing.name)),
                ("Points", Cell::Number(Some(standing.points), 1)),
                ("Games", whole(standing.games)),
                ("Elo", elo(Rating::of_standing(standing))),
                ("Violations", whole(standing.violations.len() as f64)),
            ]
        })),
    }
}

fn sweep_rows(summary: &sweeps::SweepSummary) -> Vec<Row> {
    let row = |threads: u32, point: Option<&sweeps::Point>, status: String| {
        let cells = vec![
            ("Threads", whole(threads)),
            ("nps", Cell::Number(point.and_then(sweep::nps).map(|nps| nps.mean), 0)),
            ("Speed-up", estimate(point.and_then(|it| it.speedup), 3)),
            ("Depth", estimate(point.and_then(|it| it.depth), 1)),
            ("Overrun (ms)", Cell::Number(point.map(|it| it.worst_overrun_ms), 1)),
            ("MiB", Cell::Number(point.and_then(|it| it.memory_mib).map(|mib| mib.mean), 0)),
            ("Status", Cell::Text(status)),
        ];
        (threads, cells)
    };
    let status = |point: &sweeps::Point| {
        let vetoes = point.vetoes.iter().map(|veto| veto.cause.label().to_owned());
        report::roles(summary, point).chain(vetoes).collect::<Vec<_>>().join("; ")
    };
    let measured = summary.points.iter().map(|it| row(it.threads, Some(it), status(it)));
    let missing =
        summary.gaps.iter().map(|gap| row(gap.threads, None, gap.cause.label().to_owned()));
    let mut rows: Vec<_> = measured.chain(missing).collect();
    rows.sort_by_key(|row| row.0);
    rows.into_iter().map(|row| row.1).collect()
}

fn match_row(game: &arbiter::MatchSummary) -> Row {
    vec![
        ("Engine", words(&game.engines[0].name)),
        ("Opponent", words(&game.engines[1].name)),
        ("Control", Cell::Text(time_control(game))),
        ("Won", whole(game.wins)),
        ("Drawn", whole(game.draws)),
        ("Lost", whole(game.losses)),
        ("Elo", elo(Rating::of(game))),
    ]
}

fn watch_rows(timeline: &affinity::Timeline) -> Vec<Row> {
    let stretches = timeline.stretches(|column| (column.threads, column.offending));
    let seen = stretches.into_iter().filter(|(_, (threads, _))| *threads > 0);
    Vec::from_iter(seen.map(|([from_ms, to_ms], (threads, offending))| {
        vec![
            ("From (s)", Cell::Number(Some(from_ms / 1000.0), 2)),
            ("To (s)", Cell::Number(Some(to_ms / 1000.0), 2)),
            ("Threads", whole(threads as f64)),
            ("In violation", whole(offending as f64)),
        ]
    }))
}

fn move_rows(review: &arbiter::Review) -> impl Iterator<Item = Row> {
    review.moves.iter().map(|played| {
        let (lead, mate) = match played.advantage {
            Some(Advantage::Centipawns(lead)) => (Some(lead), String::new()),
            Some(Advantage::WhiteMates(0) | Advantage::BlackMates(0)) => {
                (None, "Checkmate".to_owned())
            }
            Some(Advantage::WhiteMates(moves)) => (None, format!("White in {moves}")),
            Some(Advantage::BlackMates(moves)) => (None, format!("Black in {moves}")),
            None => (None, String::new()),
        };
        vec![
            ("Game", whole(review.number as f64)),
            ("Move", Cell::Text(played.to_string())),
            ("White’s lead", Cell::Number(lead.map(|it| f64::from(it) / 100.0), 2)),
            ("Mate", Cell::Text(mate)),
        ]
    })
}

fn words(text: &str) -> Cell {
    Cell::Text(text::clean(text))
}

fn whole(number: impl Into<f64>) -> Cell {
    Cell::Number(Some(number.into()), 0)
}

fn estimate(value: Option<Estimate>, decimals: usize) -> Cell {
    let interval = value.and_then(|it| it.interval).filter(|to| to.low < to.high);
    let ends = [interval.map(|to| to.low), interval.map(|to| to.high)];
    Cell::Estimate([value.map(|it| it.mean), ends[0], ends[1]], decimals)
}

fn elo(rating: Rating) -> Cell {
    Cell::Estimate([rating.estimate, rating.low, rating.high], 0)
}
