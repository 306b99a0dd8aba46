//! Places a figure's parts from top to bottom, and draws them.

use plotters::prelude::*;
use stats::text;

use super::axis::Axis;
use super::figure::{Caption, Figure, Panel, Symbol};
use super::font::Font;
use super::panel::{self, Frame};
use super::pen::{Pen, Pixel};
use super::style::{Size, Style, USUAL_PAGE};
use super::theme::{Colour, Theme};
use crate::error::Error;

const MARGIN: i32 = 48;
/// A paper sets its own space around a figure. This leaves room for the legend's largest symbol.
const BARE_MARGIN: i32 = 10;
/// The last label of the horizontal axis is centred on the panel's edge, at worst.
const LABEL_OVERHANG: i32 = 30;
/// A longer footer gives way to a shorter form.
const MOST_FOOTER_LINES: usize = 6;
/// The most of the page's width that the labels beside a panel take, and the notes likewise.
const SIDE_PERCENT: i32 = 30;
const SIDE_LINE_HEIGHT: i32 = 30;
const MOST_SIDE_LINES: usize = 10;
const GAP: i32 = 24;
const LEGEND_SYMBOL_WIDTH: i32 = 58;
const LOWEST_PANEL: i32 = 110;
/// Below this width, a title of the usual size would take too many lines.
const NARROW_PAGE: i32 = 1200;

pub struct Page {
    /// The size at which it is shown, whatever its own.
    pub shown: Size,
    theme: Theme,
    is_bare: bool,
    margin: i32,
    width: i32,
    height: i32,
    x: Axis,
    lines: Vec<(String, Pixel, Font, Colour)>,
    symbols: Vec<(Pixel, Symbol)>,
    panels: Vec<(Panel, Frame)>,
}

impl Page {
    /// Where the words leave the panels too little room, the page grows, and so is shown smaller.
    pub fn lay_out(figure: &Figure, style: &Style) -> Self {
        let shown = style.size.unwrap_or(Size::USUAL);
        let usual: Vec<i32> = figure.panels.iter().map(|panel| panel.height).collect();
        let usual_sum = usual.iter().sum::<i32>().max(1);
        let mut width = shown.page_width();
        loop {
            let with = |heights: &[i32]| Self::with_panels(figure, style, width, heights);
            let wanted = shown.page_height(width);
            let room = match wanted {
                Some(wanted) => wanted - with(&usual).height_of_words(),
                None => usual_sum * (USUAL_PAGE + width) / (2 * USUAL_PAGE),
            };
            let share =
                |panel: &Panel| i64::from(panel.height) * i64::from(room) / i64::from(usual_sum);
            let has_room = |panel: &Panel| share(panel) >= least_height(panel, width).into();
            if wanted.is_none() || figure.panels.iter().all(has_room) {
                let height = |panel| (share(panel) as i32).max(least_height(panel, width));
                let mut page = with(&figure.panels.iter().map(height).collect::<Vec<_>>());
                page.height = wanted.unwrap_or(page.height + page.height % 2);
                return page;
            }
            width += width / 25;
        }
    }

    fn with_panels(figure: &Figure, style: &Style, width: i32, heights: &[i32]) -> Self {
        let title = style.title.as_ref().unwrap_or(&figure.title);
        let (shown, theme) = (style.size.unwrap_or(Size::USUAL), style.theme);
        let is_bare = style.is_bare;
        let (margin, height) = if is_bare { (BARE_MARGIN, -18) } else { (MARGIN, MARGIN - 12) };
        let (x, lines, symbols, panels) = (figure.x.clone(), vec![], vec![], vec![]);
        let mut page =
            Self { shown, theme, is_bare, margin, width, height, x, lines, symbols, panels };
        if !is_bare {
            let title_font = if width < NARROW_PAGE { Font::NARROW_TITLE } else { Font::TITLE };
            page.add_paragraph(title, title_font, Colour::Ink, 3);
            page.add_paragraph(&figure.subtitle, Font::BODY, Colour::Muted, 3);
        }
        page.add_legend(&figure.legend);
        page.add_panels(&figure.panels, heights);
        if !is_bare {
            page.add_footer(&figure.caption);
        }
        page
    }

    fn add_footer(&mut self, caption: &Caption) {
        let [whole, shorter, shortest] = caption.forms().map(|paragraphs| {
            Vec::from_iter(paragraphs.iter().flat_map(|it| self.wrap(it, Font::CAPTION, 4)))
        });
        let fitting = [whole, shorter].into_iter().find(|lines| lines.len() <= MOST_FOOTER_LINES);
        self.height += GAP;
        for line in fitting.unwrap_or(shortest) {
            self.add_line(line, self.margin, Font::CAPTION, Colour::Muted);
        }
        self.height += MARGIN - 12;
    }

    fn height_of_words(&self) -> i32 {
        self.height - self.panels.iter().map(|(_, frame)| frame.bottom - frame.top).sum::<i32>()
    }

    pub fn size(&self) -> (u32, u32) {
        (self.width as u32, self.height as u32)
    }

    fn text_width(&self) -> i32 {
        self.width - 2 * self.margin
    }

    fn add_line(&mut self, line: String, left: i32, font: Font, colour: Colour) {
        self.lines.push((line, (left, self.height + font.line_height() / 2), font, colour));
        self.height += font.line_height();
    }

    /// A narrower page allows more than `usual_lines`, so that it cuts nothing more.
    fn wrap(&self, paragraph: &str, font: Font, usual_lines: usize) -> Vec<String> {
        let narrowing = ((USUAL_PAGE - 1) / self.width + 1) as usize;
        font.wrap(paragraph, self.text_width(), usual_lines * narrowing)
    }

    fn add_paragraph(&mut self, paragraph: &str, font: Font, colour: Colour, usual_lines: usize) {
        for line in self.wrap(paragraph, font, usual_lines) {
            self.add_line(line, self.margin, font, colour);
        }
    }

    fn add_legend(&mut self, legend: &[(Symbol, String)]) {
        let mut left = None;
        for (symbol, name) in legend {
            let lines = Font::BODY.wrap(name, self.text_width() - LEGEND_SYMBOL_WIDTH, 3);
            let widest = lines.iter().map(|line| Font::BODY.width(line)).max().unwrap_or(0);
            let width = LEGEND_SYMBOL_WIDTH + widest;
            let beside =
                left.filter(|left| lines.len() == 1 && left + width <= self.width - self.margin);
            if beside.is_none() {
                self.height += if left.is_none() { 64 } else { 44 };
            }
            let start = beside.unwrap_or(self.margin);
            self.symbols.push(((start + 20, self.height - 18), *symbol));
            left = Some(if lines.len() > 1 { self.width } else { start + width + 36 });
            for (index, line) in lines.into_iter().enumerate() {
                self.height += i32::from(index > 0) * Font::BODY.line_height();
                let at = (start + LEGEND_SYMBOL_WIDTH, self.height - 18);
                self.lines.push((line, at, Font::BODY, Colour::Ink));
            }
        }
    }

    fn add_panels(&mut self, panels: &[Panel], heights: &[i32]) {
        let widest = widest_side_text(self.width);
        let room = |texts: &[(f64, String)]| {
            let lines = texts.iter().flat_map(|(_, words)| side_lines(words, widest));
            lines.map(|line| Font::BODY.width(&line) + GAP).max().unwrap_or(0)
        };
        let left = self.margin + panels.iter().map(|it| room(&it.y.ticks)).max().unwrap_or(0);
        let notes = panels.iter().map(|it| room(&it.side_notes)).max().unwrap_or(0);
        let right = self.width - (self.margin + notes).max(LABEL_OVERHANG);
        for (index, (mut panel, height)) in panels.iter().cloned().zip(heights).enumerate() {
            self.height += GAP;
            self.add_paragraph(&panel.y.title, Font::STRONG, Colour::Ink, 1);
            let top = self.height + 14;
            let frame = Frame { left, right, top, bottom: top + height };
            let frame = if panel.picture().is_some() { frame.squared() } else { frame };
            let has_labels = self.has_labels_under(index, panels.len());
            self.height = frame.bottom + if has_labels { panel::TICK_LABEL_HEIGHT } else { 0 };
            self.add_side_texts(&mut panel, frame);
            self.panels.push((panel, frame));
        }
        self.x.drop_crowded_ticks(right - left, |label| Font::BODY.width(label) + 10);
        for line in self.wrap(&self.x.title, Font::STRONG, 1) {
            let width = Font::STRONG.width(&line);
            let centred =
                ((left + right - width) / 2).min(self.width - self.margin - width).max(self.margin);
            self.add_line(line, centred, Font::STRONG, Colour::Ink);
        }
    }

    /// In a paper, where height is dear, the lowest panel's labels serve all.
    fn has_labels_under(&self, panel: usize, panels: usize) -> bool {
        !self.is_bare || panel + 1 == panels
    }

    /// The notes, and those labels that need several lines. plotters draws the other labels.
    fn add_side_texts(&mut self, panel: &mut Panel, frame: Frame) {
        let (axis, widest) = (panel.y.clone(), widest_side_text(self.width));
        let first_middle = |value: &f64, lines: &[String]| {
            let middle = axis.map(value, (frame.bottom - 1, frame.top));
            middle - (lines.len() as i32 - 1) * SIDE_LINE_HEIGHT / 2
        };
        for (value, label) in &mut panel.y.ticks {
            let lines = side_lines(label, widest);
            *label = if let [only] = &lines[..] { only.clone() } else { String::new() };
            let middles = (first_middle(value, &lines)..).step_by(SIDE_LINE_HEIGHT as usize);
            for (line, middle) in lines.into_iter().zip(middles).filter(|_| label.is_empty()) {
                let at = (frame.left - 16 - Font::BODY.width(&line), middle);
                self.lines.push((line, at, Font::BODY, Colour::Ink));
            }
        }
        let mut least_middle = i32::MIN;
        for (value, note) in &panel.side_notes {
            let lines = side_lines(note, widest);
            least_middle = first_middle(value, &lines).max(least_middle);
            for line in lines {
                self.lines.push((line, (frame.right + GAP, least_middle), Font::BODY, Colour::Ink));
                least_middle += SIDE_LINE_HEIGHT;
            }
        }
    }

    /// As plotters' SVG.
    pub fn draw(&self) -> Result<String, Error> {
        let mut svg = String::new();
        let area = SVGBackend::with_string(&mut svg, self.size()).into_drawing_area();
        let pen = Pen { area, theme: self.theme };
        pen.block([(0, 0), (self.width, self.height)], Colour::Ground)?;
        for (line, at, font, colour) in &self.lines {
            pen.text(line, *at, *font, *colour)?;
        }
        for &(at, symbol) in &self.symbols {
            pen.symbol(at, symbol)?;
        }
        for (index, (panel, frame)) in self.panels.iter().enumerate() {
            let mut x = self.x.clone();
            if !self.has_labels_under(index, self.panels.len()) {
                x.ticks.iter_mut().for_each(|(_, label)| label.clear());
            }
            panel::draw(&pen, &x, panel, *frame)?;
        }
        pen.area.present().map_err(Error::drawing)?;
        drop(pen);
        // plotters draws no curves.
        for (panel, Frame { left, right, top, .. }) in &self.panels {
            if let Some((picture, end)) = panel.picture().zip(svg.rfind("</svg>")) {
                let place = format!("translate({left} {top}) scale({})", right - left);
                svg.insert_str(end, &format!("<g transform=\"{place}\">{picture}</g>\n"));
            }
        }
        Ok(svg)
    }
}

/// Any lower, and the texts beside it would touch.
fn least_height(panel: &Panel, page_width: i32) -> i32 {
    let widest = widest_side_text(page_width);
    let needed = |texts: &Vec<(f64, String)>| {
        let lines = texts.iter().map(|(_, words)| side_lines(words, widest).len() as i32).max();
        texts.len() as i32 * (lines.unwrap_or(0) * (SIDE_LINE_HEIGHT + 4) + 2)
    };
    needed(&panel.y.ticks).max(needed(&panel.side_notes)).max(LOWEST_PANEL.min(panel.height))
}

fn widest_side_text(page_width: i32) -> i32 {
    (page_width - 2 * MARGIN) * SIDE_PERCENT / 100
}

/// They break at a comma, a colon or a bracket if they can, so that an interval stays whole.
fn side_lines(words: &str, widest: i32) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    let words = text::clean(words).replace(", ", ",\n").replace(": ", ":\n").replace(" (", "\n(");
    for phrase in words.lines() {
        match lines
            .last_mut()
            .filter(|last| Font::BODY.width(&format!("{last} {phrase}")) <= widest)
        {
            Some(last) => *last += &format!(" {phrase}"),
            None => lines.extend(Font::BODY.wrap(phrase, widest, MOST_SIDE_LINES)),
        }
    }
    lines
}
