//! One document about a set of runs, written as HTML and as Markdown.

mod games;
mod html;
mod markdown;

use std::fs;
use std::path::{Path, PathBuf};

use stats::text;

use self::games::Album;
use crate::draw::{Format, Style};
use crate::error::Error;
use crate::files::save;
use crate::outline::Section;
use crate::runs::Runs;
use crate::table::Block;

/// How many games a report holds unless it is told otherwise.
pub const MOST_GAMES: usize = 15_000;
/// Of one run. An analysis has two for each game.
const MOST_CHARTS: usize = 40;
const CHART_FOLDER: &str = "report-charts";
/// Opens both files, and tells them from a person's own of the same name.
const MARK: &str =
    "<!-- Written by slopfish report, which replaces any file that begins with this line. -->\n";

/// What was written.
#[derive(Debug)]
pub struct Report {
    /// The page and the Markdown.
    pub paths: [PathBuf; 2],
    /// A sentence for each run whose games are not all in the page.
    pub omissions: Vec<String>,
}

impl Runs {
    /// Writes `report.html`, with at most `most_games`, and `report.md` with the charts that it
    /// links to.
    ///
    /// Without `out` they go into the one folder that was searched, or the current one if there
    /// were several.
    pub fn write_report(
        &self,
        out: Option<&Path>,
        title: &str,
        most_games: usize,
    ) -> Result<Report, Error> {
        let unreadable = self.unreadable.iter().map(ToString::to_string).collect();
        let preface = Block::List(unreadable).under("Runs that could not be read");
        let mut sections = self.outline();
        sections.iter_mut().for_each(limit_charts);

        let folder = out.unwrap_or(&self.home);
        let paths = ["report.html", "report.md"].map(|name| folder.join(name));
        if let Some(path) = paths.iter().find(|path| path.exists() && !is_marked(path)) {
            return Err(Error::NotOurs(path.clone()));
        }
        let (charts, style) =
            (folder.join(CHART_FOLDER), Style { formats: vec![Format::Svg], ..Style::default() });
        fs::create_dir_all(&charts).map_err(store::Error::io("create", &charts))?;
        for section in &sections {
            for (chart, stem) in section.part.charts.iter().zip(&section.unique_stems) {
                save(&style, &charts, stem, |format| chart.figure.render(&style, format))?;
            }
        }

        let albums = games::gather(&sections, most_games);
        let mut page = MARK.to_owned();
        html::render(&mut page, title, &preface, &sections, &albums)?;
        store::write_atomically(&paths[0], page)?;
        let markdown = markdown::render(title, &preface, &sections, CHART_FOLDER);
        store::write_atomically(&paths[1], MARK.to_owned() + &markdown)?;
        let omission = |it: &Album| Some(format!("{}: {}", it.run_name, it.omission.as_ref()?));
        Ok(Report { paths, omissions: albums.iter().flatten().filter_map(omission).collect() })
    }
}

fn limit_charts(Section { part, .. }: &mut Section) {
    if let Some(first) = part.charts.get(MOST_CHARTS) {
        let more = text::count(part.charts.len() - MOST_CHARTS, "more chart");
        let note = format!("The command plot draws {more}, from {} on.", first.stem);
        part.blocks.insert(0, Block::Paragraph(note));
        part.charts.truncate(MOST_CHARTS);
    }
}

fn is_marked(path: &Path) -> bool {
    let Ok(content) = fs::read(path) else { return false };
    String::from_utf8_lossy(&content).trim_start_matches('\u{feff}').starts_with(MARK.trim_end())
}
