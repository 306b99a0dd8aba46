//! Decides which charts a set of runs gets, and what their files are called.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::charts::{affinity, comparison, elo, evaluation, loss, profile, sweep, values};
use crate::draw::{Figure, Style};
use crate::numbers::Numbers;
use crate::runs::{Record, Run};
use crate::{Error, Runs};
use stats::text;

const LONGEST_PREFIX: usize = 80;

#[derive(Clone)]
pub struct Chart {
    /// Its file name, less the extension, in the run's own folder.
    pub stem: String,
    /// Its file name in a folder that it shares with the charts of other runs.
    pub unique_stem: String,
    pub figure: Figure,
}

pub enum Subject<'a> {
    Sweeps,
    Profiles,
    /// The group's name and its matches.
    Matches(&'a str, Vec<(&'a str, &'a arbiter::MatchSummary)>),
    Run(&'a Run),
}

pub struct Part<'a> {
    pub subject: Subject<'a>,
    pub charts: Vec<Chart>,
}

impl Runs {
    /// Writes every chart as SVG and PNG, and tells `written` of each pair with its title.
    ///
    /// Without `out`, a run's charts go into its own folder, and comparisons into the one folder
    /// that was searched, or the current one if there were several.
    pub fn write_charts(
        &self,
        out: Option<&Path>,
        mut written: impl FnMut(&[PathBuf; 2], &str),
    ) -> Result<(), Error> {
        self.write_charts_as(&Style::default(), out, |files, title| {
            written(files.try_into().expect("the default style has two formats"), title);
        })
    }

    /// The same in another style. `written` is given the files of each chart, and of each table.
    pub fn write_charts_as(
        &self,
        style: &Style,
        out: Option<&Path>,
        mut written: impl FnMut(&[PathBuf], &str),
    ) -> Result<(), Error> {
        let mut tell = |files: Vec<PathBuf>, title: &str| {
            if !files.is_empty() {
                written(&files, &text::clean(title));
            }
        };
        for Part { subject, charts } in self.outline() {
            let place = |chart: &Chart| match (&subject, out) {
                (Subject::Run(run), None) => (&*run.folder, chart.stem.clone()),
                _ => (out.unwrap_or(&self.home), chart.unique_stem.clone()),
            };
            for chart in &charts {
                let (folder, stem) = place(chart);
                tell(chart.figure.save_as(style, folder, &stem)?, &chart.figure.title);
            }
            // One table serves all of a subject's charts, and is named after the first.
            if let Some(first) = charts.first()
                && let Some(numbers) = Numbers::of(&subject, &self.runs, &first.figure.title)
            {
                let (folder, mut stem) = place(first);
                if let Subject::Run(Run { record: Record::Analysis(_), .. }) = subject {
                    stem = stem.replace(&first.stem, "moves");
                }
                tell(
                    style.save(folder, &stem, |format| numbers.render(format))?,
                    &numbers.remarks[0],
                );
            }
        }
        Ok(())
    }

    /// Comparisons first, then each run.
    pub(crate) fn outline(&self) -> Vec<Part<'_>> {
        let mut namer = Namer::default();
        let mut parts = Vec::new();
        let sweeps = self.runs.iter().filter_map(|run| match &run.record {
            Record::Sweep(summary) => Some((run.name.as_str(), &**summary)),
            _ => None,
        });
        let sweeps: Vec<_> = sweeps.collect();
        if sweeps.len() > 1 {
            let figures = evenly(&sweeps, sweep::overlay::MOST_SWEEPS).map(sweep::overlay::figure);
            let charts = figures.map(|figure| namer.chart("", "nps-compared", figure)).collect();
            parts.push(Part { subject: Subject::Sweeps, charts });
        }
        let profiles = self.runs.iter().filter_map(|run| match &run.record {
            Record::Profile(summary) => Some((run.name.as_str(), &**summary)),
            _ => None,
        });
        let profiles: Vec<_> = profiles.collect();
        if profiles.len() > 1 {
            let figures = evenly(&profiles, profile::MOST_PROFILES).map(profile::figure);
            let charts = figures.map(|figure| namer.chart("", "time-compared", figure)).collect();
            parts.push(Part { subject: Subject::Profiles, charts });
        }
        let mut groups = BTreeSet::new();
        for group in self.runs.iter().map(|run| &run.group).filter(|&group| groups.insert(group)) {
            let matches = self.matches_in(group);
            if matches.len() > 1 {
                let rows = evenly(&matches, elo::rows::MOST_MATCHES);
                let rows = rows.map(|rows| elo::rows::figure(rows, matches.len()));
                let games: Vec<_> = matches.iter().map(|&(_, game)| game).collect();
                let by_threads = elo::by_threads::from_matches(&games);
                let figures = rows.map(|figure| ("elo", figure));
                let figures = figures.chain(by_threads.map(|figure| ("elo-by-threads", figure)));
                let charts =
                    figures.map(|(stem, figure)| namer.chart(group, stem, figure)).collect();
                parts.push(Part { subject: Subject::Matches(group, matches), charts });
            }
        }
        for run in &self.runs {
            let prefix = if self.runs.len() > 1 { run.name.as_str() } else { "" };
            let figures = self.figures_of(run).into_iter();
            let charts =
                figures.filter_map(|(stem, figure)| Some(namer.chart(prefix, stem, figure?)));
            let mut charts: Vec<Chart> = charts.collect();
            if let Record::Analysis(analysis) = &run.record {
                charts.extend(analysis.reviews.iter().filter_map(|review| {
                    let figure = evaluation::figure(analysis, review)?;
                    Some(namer.chart(prefix, &evaluation::stem(review), figure))
                }));
            }
            if let Record::Spsa(tuning) = &run.record {
                let figures = values::figures(tuning).into_iter();
                charts.extend(figures.map(|(stem, figure)| namer.chart(prefix, &stem, figure)));
            }
            parts.push(Part { subject: Subject::Run(run), charts });
        }
        parts
    }

    fn matches_in(&self, group: &str) -> Vec<(&str, &arbiter::MatchSummary)> {
        let matches = self.runs.iter().filter_map(|run| match &run.record {
            Record::Match(game) if run.group == group => Some((run.name.as_str(), &**game)),
            _ => None,
        });
        matches.collect()
    }

    fn figures_of(&self, run: &Run) -> Vec<(&'static str, Option<Figure>)> {
        match &run.record {
            Record::Sweep(summary) => vec![
                ("nps", Some(sweep::nps::figure(summary))),
                ("panels", Some(sweep::panels::figure(summary))),
                ("scaling", sweep::scaling::figure(summary)),
                ("elo-by-threads", elo::by_threads::from_sweep(summary)),
            ],
            Record::Comparison(summary) => vec![("ratio", Some(comparison::figure(summary)))],
            Record::Profile(summary) => vec![("time", Some(profile::figure(&[("", summary)])))],
            Record::Match(game) => {
                let alone = Some(self.matches_in(&run.group)).filter(|matches| matches.len() == 1);
                let elo = alone.map(|only| elo::rows::figure(&only, 1));
                vec![("elo", elo), ("sprt", elo::sprt::figure(game))]
            }
            Record::Tournament(all) => vec![("ratings", Some(elo::standings::figure(all)))],
            Record::Watch(timeline) => vec![("affinity", Some(affinity::figure(timeline)))],
            Record::Training(history) => {
                vec![("loss", Some(loss::training_figure(&history.losses, &history.recipe)))]
            }
            // Their charts are numbered.
            Record::Analysis(_) | Record::Spsa(_) => Vec::new(),
        }
    }
}

/// As few pieces as `most` allows, of about equal size.
pub fn evenly<T>(items: &[T], most: usize) -> impl Iterator<Item = &[T]> {
    let pieces = items.len().div_ceil(most);
    (0..pieces).map(move |n| &items[n * items.len() / pieces..(n + 1) * items.len() / pieces])
}

/// Makes file names that differ, and that need no quoting in a shell or a link.
#[derive(Default)]
struct Namer(BTreeSet<String>);

impl Namer {
    fn chart(&mut self, prefix: &str, stem: &str, figure: Figure) -> Chart {
        let words = prefix.split(|letter: char| !letter.is_ascii_alphanumeric());
        let prefix: String =
            words.filter(|word| !word.is_empty()).map(|word| format!("{word}-")).collect();
        let end = prefix[prefix.len().saturating_sub(LONGEST_PREFIX)..].trim_start_matches('-');
        let plain = end.to_ascii_lowercase() + stem;
        let mut names =
            [plain.clone()].into_iter().chain((2..).map(|n: u32| format!("{plain}-{n}")));
        let unique_stem =
            names.find(|name| self.0.insert(name.clone())).expect("numbers do not run out");
        Chart { stem: stem.to_owned(), unique_stem, figure }
    }
}
