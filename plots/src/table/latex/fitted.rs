//! A table made to fit a width by dropping columns and wrapping words, never by shrinking the type.

use std::ops::Range;

use stats::text;

use super::words::{FIND_PICTURES, Pictures, width, wrap};
use crate::table::cell::Cell;
use crate::table::columns::{Column, Table, Worth};

/// On each side of a cell, between columns.
const PADDING: f64 = 4.0;
/// Words are wrapped to this before a column of the usual worth is dropped.
const NARROWEST_WORDS: f64 = 72.0;
/// And to this before any figure is wrapped.
const CRAMPED_WORDS: u32 = 45;

pub struct Fitted {
    kept: Vec<Trial>,
    dropped: Vec<Trial>,
    /// Of each that is kept.
    widths: Vec<f64>,
}

/// A column, with its cells in words.
struct Trial {
    heading: String,
    cells: Vec<String>,
    is_figure: bool,
    worth: Worth,
    /// With only its heading wrapped.
    width: f64,
}

impl Trial {
    fn of(column: &Column, write: fn(&Cell) -> String) -> Self {
        let cells = Vec::from_iter(column.cells.iter().map(write));
        let heading = text::name(&column.full_heading());
        let words = cells.iter().map(String::as_str).chain(heading.split(' '));
        let width = words.map(width).fold(0.0, f64::max);
        Self { heading, cells, is_figure: column.is_figure, worth: column.worth, width }
    }

    fn least_width(&self) -> f64 {
        if self.is_figure { self.width } else { self.width.min(NARROWEST_WORDS) }
    }

    /// Whether the caption takes its place if it is dropped.
    fn is_told(&self) -> bool {
        self.worth != Worth::Minor && self.constant().is_some()
    }

    fn constant(&self) -> Option<&String> {
        self.cells.first().filter(|first| self.cells.iter().all(|cell| cell == *first))
    }
}

impl Fitted {
    /// With an infinite `room`, it is whole.
    pub fn new(table: &Table, room: f64) -> Self {
        let trials = |write| Vec::from_iter(table.columns.iter().map(|it| Trial::of(it, write)));
        let fits = |columns: &[Trial], width: &dyn Fn(&Trial) -> f64| {
            columns.iter().map(|it| width(it) + 2.0 * PADDING).sum::<f64>() - 2.0 * PADDING <= room
        };
        let whole = |column: &Trial| column.width.max(width(&column.heading));
        let mut kept = trials(Cell::in_words);
        if fits(&kept, &whole) {
            return Self { widths: kept.iter().map(whole).collect(), kept, dropped: Vec::new() };
        }
        if !fits(&kept, &|it| it.width) {
            kept = trials(|cell| text::name(&cell.in_brief()));
        }

        let mut dropped = Vec::new();
        let mut drop = |is_spare: fn(&Trial) -> bool, is_enough: &dyn Fn(&[Trial]) -> bool| {
            while let Some(index) =
                kept.iter().rposition(is_spare).filter(|_| kept.len() > 2 && !is_enough(&kept))
            {
                dropped.insert(0, kept.remove(index));
            }
            fits(&kept, &|it| it.width)
        };
        if !drop(|it| !it.is_figure && it.constant().is_some(), &|kept| fits(kept, &|it| it.width))
        {
            // All of them, since games won and drawn would mislead without those lost.
            drop(|it| it.worth == Worth::Minor, &|_| false);
            drop(|it| it.worth == Worth::Usual, &|kept| fits(kept, &Trial::least_width));
        }

        // The widest columns give way first: those of words, and as a last resort any.
        let capped = |column: &Trial, (cap, spares_figures): (f64, bool)| {
            if column.is_figure && spares_figures { column.width } else { column.width.min(cap) }
        };
        let caps = |least, spares_figures| {
            (least..=room as u32).rev().map(move |cap| (f64::from(cap), spares_figures))
        };
        let cap = caps(CRAMPED_WORDS, true)
            .chain(caps(1, false))
            .find(|&cap| fits(&kept, &|it| capped(it, cap)));
        let widths = kept.iter().map(|it| capped(it, cap.unwrap_or((1.0, false)))).collect();
        Self { kept, dropped, widths }
    }

    /// What the dropped columns would have said in every row.
    pub fn constants(&self) -> Option<String> {
        let each = self.dropped.iter().filter(|it| it.is_told()).filter_map(|column| {
            column
                .constant()
                .filter(|it| !it.is_empty())
                .map(|it| format!("{}: {it}.", column.heading))
        });
        Some(Vec::from_iter(each).join(" ")).filter(|words| !words.is_empty())
    }

    /// Names the other dropped columns.
    pub fn omission(&self) -> Option<String> {
        let lost = self.dropped.iter().filter(|column| !column.is_told());
        let headings = Vec::from_iter(lost.map(|column| column.heading.as_str()));
        (!headings.is_empty())
            .then(|| format!("Left out to fit the width: {}.", headings.join(", ")))
    }

    fn len(&self) -> usize {
        self.kept.first().map_or(0, |column| column.cells.len())
    }

    /// The lines of each cell of a row; `None` is the row of headings.
    fn lines(&self, row: Option<usize>) -> impl Iterator<Item = Vec<&str>> {
        self.kept.iter().zip(&self.widths).map(move |(column, &width)| {
            wrap(row.map_or(&column.heading, |row| &column.cells[row]), width)
        })
    }

    /// Its rows in stretches that take at most so many lines with the headings, or else are one row.
    pub fn pages(&self, most_lines: usize) -> Vec<Range<usize>> {
        let height = |row| self.lines(row).map(|lines| lines.len()).max().unwrap_or(0).max(1);
        let (mut pages, mut used) = (Vec::<Range<usize>>::new(), 0);
        for row in 0..self.len() {
            used += height(Some(row));
            match pages.last_mut().filter(|_| used <= most_lines) {
                Some(page) => page.end += 1,
                None => {
                    pages.push(row..row + 1);
                    used = height(None) + height(Some(row));
                }
            }
        }
        pages
    }

    /// A `tabular` for the booktabs package.
    pub fn tabular(&self, pictures: &mut Pictures) -> String {
        self.tabular_of(0..self.len(), pictures)
    }

    pub fn tabular_of(&self, rows: Range<usize>, pictures: &mut Pictures) -> String {
        let side = |column: &Trial| if column.is_figure { 'r' } else { 'l' };
        let mut line = |row: Option<usize>| {
            let cells = self.lines(row).zip(&self.kept).map(|(lines, column)| {
                let set = Vec::from_iter(lines.iter().map(|it| pictures.set(it, f64::INFINITY)));
                let (level, side) = (if row.is_some() { 't' } else { 'b' }, side(column));
                match set.len() {
                    0 | 1 => set.concat(),
                    _ => format!(
                        "\\begin{{tabular}}[{level}]{{@{{}}{side}@{{}}}}{}\\end{{tabular}}",
                        set.join("\\\\{}")
                    ),
                }
            });
            // The braces keep a leading [ or * from being read as an argument of the line break before.
            format!("{{}}{} \\\\\n", Vec::from_iter(cells).join(" & "))
        };
        let (head, body) = (line(None), String::from_iter(rows.map(|row| line(Some(row)))));
        let has_pictures = [&head, &body].iter().any(|set| set.contains("\\includegraphics"));
        let find = if has_pictures { FIND_PICTURES } else { "" };
        let columns = String::from_iter(self.kept.iter().map(side));
        format!(
            "{{\\setlength{{\\tabcolsep}}{{{PADDING}pt}}{find}%\n\\begin{{tabular}}{{@{{}}{columns}@{{}}}}\n\
             \\toprule\n{head}\\midrule\n{body}\\bottomrule\n\\end{{tabular}}}}%\n"
        )
    }
}
