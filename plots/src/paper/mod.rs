//! All that a paper in LaTeX needs of a set of runs, and an article that shows it in use.

mod floats;
mod macros;
mod sheet;

use std::fs;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use stats::text;

use self::floats::{Floats, finding, sentence};
use self::macros::Macros;
use self::sheet::Sheet;
use crate::draw::{Figure, Format, Style};
use crate::error::Error;
use crate::files::{save, save_pictures, save_table};
use crate::outline::Section;
use crate::runs::Runs;
use crate::table::Cell;
use crate::table::latex::Pictures;

const FOLDER: &str = "paper";
const ARTICLE: &str = "paper.tex";
const PREAMBLE: &str = include_str!("preamble.tex");
/// Opens each LaTeX file, and tells it from a person's own of the same name.
const MARK: &str = "% Written by slopfish plot";
const REPLACED: &str = ", which replaces any file that begins with this line.\n";

/// What is to be written, so that nothing is unless all of it may be.
#[derive(Default)]
struct Draft<'a> {
    figures: Vec<(&'a Figure, &'a str, Style)>,
    /// The name, the content and a description of each file that the article inputs.
    inputs: Vec<(String, String, String)>,
    macros: Macros,
    pictures: Pictures,
    text: String,
}

impl Runs {
    /// Writes the `charts` of these names, or all if none is named, as bare figures with their
    /// floats, tables and macros, and `paper.tex`. It tells `written` of each.
    ///
    /// Without `out` they go into `paper`, in the one folder that was searched or the current one.
    pub fn write_paper(
        &self,
        charts: &[String],
        style: &Style,
        out: Option<&Path>,
        mut written: impl FnMut(&[PathBuf], &str),
    ) -> Result<(), Error> {
        let (sheet, sections) = (Sheet::of(style.size)?, self.outline_of(charts, true)?);
        let mut bare = Style { is_bare: true, ..style.clone() };
        bare.formats.retain(|format| ![Format::Pdf, Format::Latex].contains(format));
        bare.formats.insert(0, Format::Pdf);
        let mut draft = Draft::default();
        for section in &sections {
            draft.add(section, self.runs.len() == 1, &sheet, &bare);
        }
        let numbers = "The headline numbers, as macros.".to_owned();
        draft.inputs.push(("numbers.tex".to_owned(), draft.macros.file(), numbers));

        let folder = out.map_or_else(|| self.home.join(FOLDER), Path::to_owned);
        let names = draft.inputs.iter().map(|(name, ..)| name.as_str()).chain([ARTICLE]);
        if let Some(path) = names.map(|name| folder.join(name)).find(|path| is_anothers(path)) {
            return Err(Error::NotOurs(path));
        }
        fs::create_dir_all(&folder).map_err(store::Error::io("create", &folder))?;
        for (figure, stem, style) in &draft.figures {
            let files = save(style, &folder, stem, |format| figure.render(style, format))?;
            written(&files, &text::clean(&figure.title));
        }
        for section in &sections {
            if let Some([_, stem]) = &section.table_stems {
                save_table(&section.part, &bare, &folder, stem, &mut written)?;
            }
        }
        save_pictures(&draft.pictures, &folder)?;
        for (name, content, description) in &draft.inputs {
            store::write_atomically(&folder.join(name), format!("{MARK}{REPLACED}{content}"))?;
            written(&[folder.join(name)], description);
        }
        let article = folder.join(ARTICLE);
        if is_edited(&article) {
            written(&[article], "Left as it is, since you have edited it.");
        } else {
            store::write_atomically(&article, sealed(&draft.article(&sheet)))?;
            written(&[article], "Inputs them all. Run pdflatex on it, in that folder.");
        }
        Ok(())
    }
}

impl<'a> Draft<'a> {
    fn add(&mut self, section: &'a Section, is_alone: bool, sheet: &Sheet, style: &Style) {
        let Section { part, run, unique_stems, table_stems } = section;
        // A lone run's macros keep their names when a new measurement has another folder.
        let name = match run {
            Some(run) if is_alone && !run.is_named => run.entry.title,
            Some(run) => &run.name,
            None => &part.heading,
        };
        let mut numbers = vec![("Finding".to_owned(), Cell::Text(finding(part)))];
        numbers.extend(run.iter().flat_map(|run| run.record.numbers()));
        let mut set = |words: &str| self.pictures.set(words, sheet.longest_word());
        let prefix = self.macros.define(name, &numbers, &mut set);
        if part.charts.is_empty() {
            return;
        }
        let heading = set(&sentence(&part.heading));
        self.text += &format!("\n\\medskip\\noindent\\emph{{{heading}}}\n\\{prefix}Finding\n\n");

        let mut floats = Floats { sheet, pictures: &mut self.pictures };
        let mut inputs = Vec::new();
        for (chart, stem) in part.charts.iter().zip(unique_stems) {
            let (float, style) = floats.figure(part, &chart.figure, stem, style);
            self.figures.push((&chart.figure, stem, style));
            inputs.push((format!("{stem}-figure.tex"), float, format!("Its float, fig:{stem}.")));
        }
        let has_rows = part.brief_table.as_ref().is_none_or(|brief| brief.len() > 0);
        if let Some([_, stem]) = table_stems.as_ref().filter(|_| has_rows) {
            let (float, omission) = floats.table(part, stem);
            let description = format!("A table, tab:{stem}. {}", omission.unwrap_or_default());
            inputs.push((format!("{stem}-table.tex"), float, text::clean(&description)));
        }
        self.text.extend(inputs.iter().map(|(name, ..)| format!("\\input{{{name}}}\n")));
        self.inputs.extend(inputs);
    }

    fn article(&self, sheet: &Sheet) -> String {
        // LaTeX holds back only so many floats.
        let floats = self
            .inputs
            .iter()
            .map(|input| input.1.matches("\\caption").count())
            .sum::<usize>()
            .max(1)
            .to_string();
        let preamble = PREAMBLE.replace("GEOMETRY", &sheet.geometry()).replace("FLOATS", &floats);
        format!(
            "{preamble}\\begin{{document}}\n\\section*{{Results}}\n\\suppressfloats[t]\n{}\\end{{document}}\n",
            self.text
        )
    }
}

fn read(path: &Path) -> Option<String> {
    let content = String::from_utf8_lossy(&fs::read(path).ok()?).replace("\r\n", "\n");
    Some(content.trim_start_matches('\u{feff}').to_owned())
}

fn is_anothers(path: &Path) -> bool {
    path.exists() && !read(path).is_some_and(|content| content.starts_with(MARK))
}

/// People write their text into the article, so its first line tells whether it is as it was.
fn sealed(article: &str) -> String {
    format!(
        "{MARK}, which leaves this file alone once you edit it ({:.12x}).\n{article}",
        Sha256::digest(article)
    )
}

fn is_edited(path: &Path) -> bool {
    read(path).is_some_and(|content| {
        content.split_once('\n').is_none_or(|(_, rest)| sealed(rest) != content)
    })
}
