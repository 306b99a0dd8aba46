//! Figures and tables as floats, whose captions hold all that a bare figure leaves out.

use stats::{Warnings, text};

use super::sheet::{LINE_HEIGHT, Sheet, Slot};
use crate::advice;
use crate::draw::{Figure, Size, Style};
use crate::kinds::Part;
use crate::table::latex::{FIND_PICTURES, Fitted, POINTS_PER_MILLIMETRE, Pictures};

/// Of a caption's warnings together, and of its notes. More would crowd out the figure.
const MOST_LETTERS: usize = 900;
/// A table that needs more floats is cut short.
const MOST_FLOATS: usize = 6;
/// In millimetres. A caption that leaves less runs across both columns.
const LEAST_ROOM: f64 = 100.0;

pub struct Floats<'a> {
    pub sheet: &'a Sheet,
    pub pictures: &'a mut Pictures,
}

impl Floats<'_> {
    /// The float of `<stem>.pdf`, and the style in which to draw that.
    pub fn figure(
        &mut self,
        part: &Part,
        figure: &Figure,
        stem: &str,
        style: &Style,
    ) -> (String, Style) {
        let own = Some(&figure.caption.warnings).filter(|own| !own.is_empty());
        let notes = at_most(figure.caption.notes.iter().map(|it| sentence(it)).collect(), "note");
        let caption = [
            sentence(&figure.title),
            sentence(&figure.subtitle),
            notes,
            sentence(&figure.caption.method),
            warnings(own.unwrap_or(&part.finding.warnings)),
        ]
        .join(" ");
        let sized = |slot: Slot, height| Style {
            size: Some(Size::on_paper(slot.width, height)),
            ..style.clone()
        };
        let height = |slot: Slot| {
            self.sheet
                .figure_height
                .unwrap_or_else(|| figure.aspect(&sized(slot, None)) * slot.width)
        };
        // Across both columns, labels and captions take fewer lines.
        let (usual, wide) = (self.sheet.usual, self.sheet.wide);
        let slot = if height(usual) <= usual.room_beside(&caption) { usual } else { wide };
        let room = slot.room_beside(&caption);
        let style = sized(slot, (height(slot) > room).then_some(room).or(self.sheet.figure_height));
        let body = format!(
            "\\includegraphics[width=\\linewidth]{{{stem}.pdf}}\n{}\\label{{fig:{stem}}}\n",
            self.caption(&figure.title, &caption)
        );
        (float("figure", slot, &body), style)
    }

    /// The float of a part's table, or several if it is long, and what they leave out.
    pub fn table(&mut self, part: &Part, stem: &str) -> (String, Option<String>) {
        let table = part.brief_table.as_ref().unwrap_or(&part.table);
        let method = part.charts.first().map(|chart| sentence(&chart.figure.caption.method));
        let (finding, warnings) = (finding(part), warnings(&part.finding.warnings));
        let in_slot = |slot: Slot| {
            let fitted = Fitted::new(table, slot.width * POINTS_PER_MILLIMETRE);
            let parts =
                [Some(finding.clone()), fitted.constants(), method.clone(), Some(warnings.clone())];
            let caption = Vec::from_iter(parts.into_iter().flatten()).join(" ");
            let room = slot.room_beside(&caption);
            // The rules take a line, and the note on rows may take another.
            let pages = fitted.pages(((room / LINE_HEIGHT) as usize).saturating_sub(2));
            let cost = (room < LEAST_ROOM, pages.len());
            (cost, slot, fitted, caption, pages)
        };
        let both = [self.sheet.usual, self.sheet.wide].map(in_slot).into_iter();
        let (_, slot, fitted, caption, pages) = both.min_by_key(|it| it.0).expect("there are two");

        let mut floats = String::from_iter(fitted.omission().map(|it| format!("% {it}\n")));
        for (index, rows) in pages.iter().take(MOST_FLOATS).enumerate() {
            let share = format!(" Rows {} to {} of {}.", rows.start + 1, rows.end, table.len());
            let (caption, label) = match index {
                0 if pages.len() == 1 => (caption.clone(), stem.to_owned()),
                0 => (format!("{caption}{share}"), stem.to_owned()),
                _ => (format!("Continued.{share}"), format!("{stem}-part-{}", index + 1)),
            };
            let caption = self.caption(&finding, &caption);
            let tabular = fitted.tabular_of(rows.clone(), self.pictures);
            floats += &float(
                "table",
                slot,
                &format!("{caption}\\label{{tab:{label}}}\n\\medskip\n{tabular}"),
            );
        }
        (floats, fitted.omission())
    }

    fn caption(&mut self, title: &str, words: &str) -> String {
        // A list of figures is set where the pictures would not be found.
        let listed = Pictures::without(words).map(|_| {
            let title =
                Pictures::without(title).unwrap_or_else(|| self.pictures.set(title, f64::INFINITY));
            format!("[{{{title}}}]")
        });
        let set = self.pictures.set(words, self.sheet.longest_word());
        format!("\\caption{}{{{set}}}\n", listed.unwrap_or_default())
    }
}

fn float(kind: &str, Slot { star, .. }: Slot, body: &str) -> String {
    format!(
        "\\begin{{{kind}{star}}}[tbp]\n\\centering\n{FIND_PICTURES}\n{body}\\end{{{kind}{star}}}\n"
    )
}

pub fn finding(part: &Part) -> String {
    sentence(advice::headline_without(&part.finding.headline))
}

/// With a full stop, and with the parts of a footer's line joined as prose.
pub fn sentence(words: &str) -> String {
    let words = shortened(&text::clean(words).replace(" · ", "; "));
    if words.is_empty() || words.ends_with(['.', '…']) { words } else { words + "." }
}

fn shortened(words: &str) -> String {
    words
        .char_indices()
        .nth(MOST_LETTERS)
        .map_or(words.to_owned(), |(end, _)| format!("{}…", &words[..end]))
}

fn warnings(all: &Warnings) -> String {
    at_most(advice::warnings_without(all).iter().map(|it| sentence(it)).collect(), "warning")
}

/// The first `sentences`, and a count of the rest.
fn at_most(mut sentences: Vec<String>, noun: &str) -> String {
    let mut letters = 0;
    let fitting = sentences.iter().take_while(|sentence| {
        letters += sentence.chars().count();
        letters <= MOST_LETTERS
    });
    let rest = sentences.split_off(fitting.count().max(1).min(sentences.len())).len();
    let more = text::count(rest, &format!("more {noun}"));
    sentences.extend((rest > 0).then(|| format!("The report has {more}.")));
    sentences.join(" ")
}
