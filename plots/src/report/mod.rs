//! One document about a set of runs, written as HTML and as Markdown.

mod html;
mod markdown;

use std::fs;
use std::path::{Path, PathBuf};

use crate::draw::{Format, Style};
use crate::error::Error;
use crate::files::save;
use crate::runs::Runs;
use crate::table::Block;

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
        let preface = Block::List(unreadable).under("Runs that could not be read");
        let sections = self.outline();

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

        let page = html::render(title, &preface, &sections)?;
        store::write_atomically(&paths[0], MARK.to_owned() + &page)?;
        let markdown = markdown::render(title, &preface, &sections, CHART_FOLDER);
        store::write_atomically(&paths[1], MARK.to_owned() + &markdown)?;
        Ok(paths)
    }
}

fn is_marked(path: &Path) -> bool {
    let Ok(content) = fs::read(path) else { return false };
    String::from_utf8_lossy(&content).trim_start_matches('\u{feff}').starts_with(MARK.trim_end())
}
