//! One document about a set of runs, written as HTML and as Markdown.

mod affinity;
mod comparison;
mod document;
mod entrants;
mod html;
pub mod markdown;
mod matches;
mod profile;
mod spsa;
mod sweep;
mod tournament;

use std::fs;
use std::path::{Path, PathBuf};

pub use self::document::{Block, Table};
pub use self::sweep::roles;
use crate::charts;
use crate::draw::Fonts;
use crate::outline::{Part, Subject};
use crate::runs::{Record, Run};
use crate::{Error, Runs};
use stats::text;

const CHART_FOLDER: &str = "report-charts";
/// Opens both files, and tells them from a person's own of the same name.
const MARK: &str =
    "<!-- Written by slopfish report, which replaces any file that begins with this line. -->\n";

impl Runs {
    /// Writes `report.html`, `report.md` and the charts that the Markdown links to, and returns
    /// the paths of the two.
    ///
    /// Without `out` they go into the one folder that was searched, or the current one if there
    /// were several.
    pub fn write_report(&self, out: Option<&Path>, title: &str) -> Result<[PathBuf; 2], Error> {
        let unreadable = self.unreadable.iter().map(ToString::to_string).collect();
        let mut blocks = Block::titled_list("Runs that could not be read", unreadable);
        blocks.extend(self.outline().into_iter().flat_map(section));

        let folder = out.unwrap_or(&self.home);
        let paths = ["report.html", "report.md"].map(|name| folder.join(name));
        if let Some(path) = paths.iter().find(|path| path.exists() && !is_marked(path)) {
            return Err(Error::NotOurs(path.clone()));
        }
        let charts = folder.join(CHART_FOLDER);
        fs::create_dir_all(&charts).map_err(store::Error::io("create", &charts))?;
        for block in &blocks {
            if let Block::Chart(chart) = block {
                let path = charts.join(format!("{}.svg", chart.unique_stem));
                store::write_atomically(&path, chart.figure.to_svg(Fonts::Outlined)?)?;
            }
        }

        store::write_atomically(&paths[0], MARK.to_owned() + &html::render(title, &blocks)?)?;
        let markdown = markdown::render(title, &blocks, CHART_FOLDER);
        store::write_atomically(&paths[1], MARK.to_owned() + &markdown)?;
        Ok(paths)
    }
}

fn is_marked(path: &Path) -> bool {
    let Ok(content) = fs::read(path) else { return false };
    String::from_utf8_lossy(&content).trim_start_matches('\u{feff}').starts_with(MARK.trim_end())
}

fn section(Part { subject, charts }: Part) -> Vec<Block> {
    let (mut blocks, details) = match subject {
        Subject::Sweeps => (vec![Block::Section("Sweeps compared".to_owned())], Vec::new()),
        Subject::Profiles => (vec![Block::Section("Profiles compared".to_owned())], Vec::new()),
        Subject::Matches(group, games) => {
            let heading = if group.is_empty() {
                "Matches compared".to_owned()
            } else {
                format!("Matches compared: {group}")
            };
            (
                vec![Block::Section(heading)],
                vec![matches::overview(&games), Block::Paragraph(matches::METHOD.to_owned())],
            )
        }
        Subject::Run(run) => describe(run),
    };
    blocks.extend(charts.into_iter().map(Block::Chart));
    blocks.extend(details);
    blocks
}

/// What goes above a run's charts, and what goes below.
fn describe(run: &Run) -> (Vec<Block>, Vec<Block>) {
    let (kind, is_finished, finding, details) = match &run.record {
        Record::Sweep(sweep) => {
            ("Sweep", sweep.finished, sweep.finding().headline + ".", sweep::details(sweep))
        }
        Record::Comparison(compared) => {
            let finding = compared.finding.headline.clone() + ".";
            ("Comparison", compared.finished, finding, comparison::details(compared))
        }
        Record::Spsa(tuning) => {
            let finding = tuning.finding.headline.clone() + ".";
            ("Tuning", tuning.finished, finding, spsa::details(tuning))
        }
        Record::Profile(taken) => {
            ("Profile", true, taken.headline() + ".", profile::details(taken))
        }
        Record::Match(game) => {
            ("Match", game.finished, charts::elo::rows::finding(game) + ".", matches::details(game))
        }
        Record::Tournament(all) => (
            "Tournament",
            all.finished,
            format!("{}.", all.finding().headline),
            tournament::details(all),
        ),
        Record::Analysis(analysis) => {
            let games = text::count(analysis.reviews.len(), "game");
            let findings = charts::evaluation::findings(analysis).map(|finding| finding + ".");
            let finding = format!("{games}, scored by {}.", analysis.method());
            ("Analysis", analysis.finished, finding, vec![Block::List(findings.collect())])
        }
        Record::Training(history) => {
            let chart = charts::loss::training_figure(&history.losses, &history.recipe);
            ("Training", true, chart.title + ".", Vec::new())
        }
        Record::Watch(timeline) => {
            let watch = &timeline.summary;
            (
                "Affinity",
                watch.ending.is_some(),
                watch.finding().headline + ".",
                affinity::details(watch),
            )
        }
    };
    let state = if is_finished { "" } else { " (unfinished)" };
    let heading = format!("{kind}: {}{state}", text::clean(&run.name));
    (vec![Block::Section(heading), Block::Finding(finding)], details)
}

fn options(options: &[(String, String)]) -> String {
    let settings: Vec<_> = options.iter().map(|(name, value)| format!("{name}={value}")).collect();
    if settings.is_empty() { "defaults".to_owned() } else { settings.join(", ") }
}
