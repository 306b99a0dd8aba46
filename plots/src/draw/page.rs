//! Places a figure's parts from top to bottom, and draws them on any back end.

use plotters::prelude::*;

use super::font::Font;
use super::panel::{self, Frame};
use super::pen::{Pen, Pixel};
use super::{Figure, Panel, Symbol, palette};
use crate::Error;

const WIDTH: i32 = 1800;
const MARGIN: i32 = 48;
const TEXT_WIDTH: i32 = WIDTH - 2 * MARGIN;
const WIDEST_ROW_LABEL: i32 = 600;
const WIDEST_SIDE_NOTE: i32 = 560;
const GAP: i32 = 24;
const LEGEND_SYMBOL_WIDTH: i32 = 58;

pub struct Page<'a> {
    figure: &'a Figure,
    height: i32,
    lines: Vec<(String, Pixel, Font, RGBColor)>,
    symbols: Vec<(Pixel, Symbol)>,
    panels: Vec<(Panel, Frame)>,
}

impl<'a> Page<'a> {
    pub fn lay_out(figure: &'a Figure) -> Self {
        let mut page =
            Self { figure, height: MARGIN - 12, lines: vec![], symbols: vec![], panels: vec![] };
        page.add_paragraph(&figure.title, Font::TITLE, palette::INK, 2);
        page.add_paragraph(&figure.subtitle, Font::BODY, palette::MUTED, 3);
        page.add_legend();
        page.add_panels();
        for paragraph in &figure.caption {
            page.add_paragraph(paragraph, Font::CAPTION, palette::MUTED, 4);
        }
        page.height += MARGIN - 12;
        page.height += page.height % 2;
        page
    }

    pub fn size(&self) -> (u32, u32) {
        (WIDTH as u32, self.height as u32)
    }

    fn add_line(&mut self, line: String, left: i32, font: Font, colour: RGBColor) {
        self.lines.push((line, (left, self.height + font.line_height() / 2), font, colour));
        self.height += font.line_height();
    }

    fn add_paragraph(&mut self, paragraph: &str, font: Font, colour: RGBColor, most_lines: usize) {
        for line in font.wrap(paragraph, TEXT_WIDTH, most_lines) {
            self.add_line(line, MARGIN, font, colour);
        }
    }

    fn add_legend(&mut self) {
        let mut left = WIDTH;
        for (symbol, name) in &self.figure.legend {
            let name = Font::BODY.fit(name, TEXT_WIDTH - LEGEND_SYMBOL_WIDTH);
            let width = LEGEND_SYMBOL_WIDTH + Font::BODY.width(&name);
            if left + width > WIDTH - MARGIN {
                self.height += if left == WIDTH { 64 } else { 44 };
                left = MARGIN;
            }
            let middle = self.height - 18;
            self.symbols.push(((left + 20, middle), *symbol));
            self.lines.push((name, (left + LEGEND_SYMBOL_WIDTH, middle), Font::BODY, palette::INK));
            left += width + 36;
        }
    }

    fn add_panels(&mut self) {
        let mut panels = self.figure.panels.clone();
        let labels = panels.iter_mut().flat_map(|panel| &mut panel.y.ticks);
        let left = MARGIN + fit_column(labels, WIDEST_ROW_LABEL);
        let notes = panels.iter_mut().flat_map(|panel| &mut panel.side_notes);
        let right = WIDTH - MARGIN - fit_column(notes, WIDEST_SIDE_NOTE);
        for panel in panels {
            self.height += GAP;
            self.add_paragraph(&panel.y.title, Font::STRONG, palette::INK, 1);
            let top = self.height + 14;
            let frame = Frame { left, right, top, bottom: top + panel.height };
            self.height = frame.bottom + panel::TICK_LABEL_HEIGHT;
            self.panels.push((panel, frame));
        }
        let title = Font::STRONG.fit(&self.figure.x.title, right - left);
        let centred = (left + right - Font::STRONG.width(&title)) / 2;
        self.add_line(title, centred, Font::STRONG, palette::INK);
        self.height += GAP;
    }

    pub fn draw<B: DrawingBackend>(&self, backend: B) -> Result<(), Error> {
        let pen = Pen(backend.into_drawing_area());
        pen.block([(0, 0), (WIDTH, self.height)], WHITE)?;
        for (line, at, font, colour) in &self.lines {
            pen.text(line, *at, *font, *colour)?;
        }
        for &(at, symbol) in &self.symbols {
            pen.symbol(at, symbol)?;
        }
        for (panel, frame) in &self.panels {
            panel::draw(&pen, &self.figure.x, panel, *frame)?;
        }
        pen.0.present().map_err(Error::drawing)
    }
}

/// Cuts each label to `widest`, and returns the room that the column needs beside a panel.
fn fit_column<'a>(labels: impl Iterator<Item = &'a mut (f64, String)>, widest: i32) -> i32 {
    let widths = labels.map(|(_, label)| {
        *label = Font::BODY.fit(label, widest);
        Font::BODY.width(label) + GAP
    });
    widths.max().unwrap_or(0)
}
