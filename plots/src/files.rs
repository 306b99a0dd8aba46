//! Writes charts and tables, a file for each format.

use std::fs;
use std::path::{Path, PathBuf};

use stats::text;

use crate::advice;
use crate::draw::{Format, Size, Style, phrase};
use crate::error::Error;
use crate::kinds::{Chart, Part};
use crate::runs::Runs;
use crate::table::latex::{Fitted, POINTS_PER_MILLIMETRE, Pictures};
use crate::table::{Block, csv, markdown};

impl Chart {
    /// Writes it into `folder` as SVG and PNG.
    pub fn save(&self, folder: &Path) -> Result<Vec<PathBuf>, Error> {
        let style = Style::default();
        save(&style, folder, &self.stem, |format| self.figure.render(&style, format))
    }
}

impl Runs {
    /// Writes the `charts` of these names, or all if none is named, and their tables. It tells
    /// `written` of the files of each, with its title.
    ///
    /// Without `out`, a run's files go into its own folder, and comparisons into the one folder
    /// that was searched, or the current one if there were several.
    pub fn plot(
        &self,
        charts: &[String],
        style: &Style,
        out: Option<&Path>,
        mut written: impl FnMut(&[PathBuf], &str),
    ) -> Result<(), Error> {
        for section in self.outline_of(charts, false)? {
            let (part, run) = (&section.part, section.run);
            let own_folder = run.filter(|_| out.is_none()).map(|run| &*run.folder);
            let folder = own_folder.or(out).unwrap_or(&self.home);
            let own_stems = Vec::from_iter(part.charts.iter().map(|chart| chart.stem.clone()));
            let stems = if own_folder.is_some() { &own_stems } else { &section.unique_stems };
            for (Chart { figure, .. }, stem) in part.charts.iter().zip(stems) {
                let files = save(style, folder, stem, |format| figure.render(style, format))?;
                if !files.is_empty() {
                    written(&files, &text::clean(&figure.title));
                }
            }
            if let Some([own, unique]) = &section.table_stems {
                let stem = if own_folder.is_some() { own } else { unique };
                save_table(part, style, folder, stem, &mut written)?;
            }
        }
        Ok(())
    }
}

/// In each of the style's formats for tables.
pub fn save_table(
    part: &Part,
    style: &Style,
    folder: &Path,
    stem: &str,
    mut written: impl FnMut(&[PathBuf], &str),
) -> Result<(), Error> {
    let tex = style.formats.contains(&Format::Latex).then(|| tabular(part, style.size));
    let (tex, pictures) = tex.unwrap_or_default();
    let files = save(style, folder, stem, |format| Ok(table(part, &tex, format)))?;
    if !files.is_empty() {
        written(&files, &format!("{}.", text::clean(&part.finding.headline)));
    }
    for picture in save_pictures(&pictures, folder)? {
        written(
            &[picture],
            "Letters that pdflatex lacks, for that table. It needs the graphicx package.",
        );
    }
    Ok(())
}

/// The finding and its warnings.
fn remarks(part: &Part) -> impl Iterator<Item = String> {
    let answers = part.blocks.iter().filter_map(|block| match block {
        Block::Answer(words) => Some(words.clone()),
        _ => None,
    });
    let warnings = advice::warnings_without(&part.finding.warnings);
    [format!("{}.", part.finding.headline)].into_iter().chain(answers).chain(warnings)
}

/// Fitted to a `size` in millimetres, and otherwise whole.
fn tabular(part: &Part, size: Option<Size>) -> (String, Pictures) {
    let width_mm = size.and_then(Size::millimetres).map_or(f64::INFINITY, |(width, _)| width);
    let (fitted, mut pictures) =
        (Fitted::new(&part.table, width_mm * POINTS_PER_MILLIMETRE), Pictures::default());
    let comments = remarks(part).chain(fitted.constants()).chain(fitted.omission());
    let comments: String = comments.map(|it| format!("% {}\n", text::clean(&it))).collect();
    (comments + &fitted.tabular(&mut pictures), pictures)
}

fn table(part: &Part, tex: &str, format: Format) -> Option<Vec<u8>> {
    let text = match format {
        Format::Csv => csv::table(&part.table),
        Format::Markdown => {
            let blocks =
                remarks(part).map(Block::Paragraph).chain([Block::Table(part.table.clone())]);
            markdown::blocks(&Vec::from_iter(blocks)).trim_start().to_owned()
        }
        Format::Latex => tex.to_owned(),
        Format::Svg | Format::Png | Format::Pdf => return None,
    };
    Some(text.into_bytes())
}

pub fn save_pictures(pictures: &Pictures, folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let each = pictures.files().map(|(file, words)| {
        let path = folder.join(file);
        store::write_atomically(&path, phrase::pdf(words)?)?;
        Ok(path)
    });
    each.collect()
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
