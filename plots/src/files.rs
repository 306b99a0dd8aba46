//! Writes charts and tables, a file for each format.

use std::fs;
use std::path::{Path, PathBuf};

use stats::text;

use crate::draw::{Format, Style};
use crate::error::Error;
use crate::kinds::{Chart, Part};
use crate::outline::Section;
use crate::runs::Runs;
use crate::table::{Block, csv, latex, markdown};

impl Chart {
    /// Writes it into `folder` as SVG and PNG.
    pub fn save(&self, folder: &Path) -> Result<Vec<PathBuf>, Error> {
        let style = Style::default();
        save(&style, folder, &self.stem, |format| self.figure.render(&style, format))
    }
}

impl Runs {
    /// Writes every chart and table, and tells `written` of the files of each, with its title.
    ///
    /// Without `out`, a run's files go into its own folder, and comparisons into the one folder
    /// that was searched, or the current one if there were several.
    pub fn plot(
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
        for Section { part, run, unique_stems } in self.outline() {
            let own_folder = run.filter(|_| out.is_none()).map(|run| &*run.folder);
            let folder = own_folder.or(out).unwrap_or(&self.home);
            let own_stems = Vec::from_iter(part.charts.iter().map(|chart| chart.stem.clone()));
            let stems = if own_folder.is_some() { own_stems } else { unique_stems };
            for (Chart { figure, .. }, stem) in part.charts.iter().zip(&stems) {
                tell(
                    save(style, folder, stem, |format| figure.render(style, format))?,
                    &figure.title,
                );
            }
            // One table serves all of a part's charts, and is named after the first.
            if let Some(first) = part.charts.first().filter(|_| part.table.len() > 0) {
                let stem = stems[0].replace(&first.stem, part.table_stem.unwrap_or(&first.stem));
                let files = save(style, folder, &stem, |format| Ok(table(&part, format)))?;
                tell(files, &format!("{}.", part.finding.headline));
            }
        }
        Ok(())
    }
}

/// With the finding and its warnings, where the format has a place for them.
fn table(part: &Part, format: Format) -> Option<Vec<u8>> {
    let warnings = part.finding.warnings.iter().map(|warning| format!("Warning: {warning}"));
    let answers = part.blocks.iter().filter_map(|block| match block {
        Block::Answer(words) => Some(words.clone()),
        _ => None,
    });
    let remarks =
        [format!("{}.", part.finding.headline)].into_iter().chain(answers).chain(warnings);
    let text = match format {
        Format::Csv => csv::table(&part.table),
        Format::Markdown => {
            let blocks = remarks.map(Block::Paragraph).chain([Block::Table(part.table.clone())]);
            markdown::blocks(&Vec::from_iter(blocks)).trim_start().to_owned()
        }
        Format::Latex => {
            let comments: String = remarks.map(|it| format!("% {}\n", text::clean(&it))).collect();
            comments + &latex::table(&part.table)
        }
        Format::Svg | Format::Png | Format::Pdf => return None,
    };
    Some(text.into_bytes())
}

/// Atomically writes `<stem>` into `folder` in each of the style's formats that has `content`.
pub fn save(
    style: &Style,
    folder: &Path,
    stem: &str,
    content: impl Fn(Format) -> Result<Option<Vec<u8>>, Error>,
) -> Result<Vec<PathBuf>, Error> {
    fs::create_dir_all(folder).map_err(store::Error::io("create", folder))?;
    let mut paths = Vec::new();
    for &format in &style.formats {
        if let Some(content) = content(format)? {
            let path = folder.join(format!("{stem}.{}", format.extension()));
            store::write_atomically(&path, content)?;
            paths.push(path);
        }
    }
    Ok(paths)
}
