//! Text, lines and symbols at pixel positions.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::figure::{Shape, Symbol};
use super::font::{FAMILY, Font, SIZE_PER_EM};
use super::theme::{Colour, Theme};
use crate::error::Error;

pub type Pixel = (i32, i32);

const DASH_LENGTH: f64 = 10.0;

pub struct Pen<'a> {
    pub area: DrawingArea<SVGBackend<'a>, Shift>,
    pub theme: Theme,
}

impl Pen<'_> {
    pub fn text_style(&self, font: Font, colour: Colour) -> TextStyle<'static> {
        let weight = if font.is_bold { FontStyle::Bold } else { FontStyle::Normal };
        FontDesc::new(FontFamily::Name(FAMILY), f64::from(font.em) * SIZE_PER_EM, weight)
            .color(&self.theme.rgb(colour))
    }

    pub fn stroke(&self, colour: Colour, width: u32) -> ShapeStyle {
        self.theme.rgb(colour).stroke_width(width)
    }

    fn fill(&self, colour: Colour) -> ShapeStyle {
        self.theme.rgb(colour).filled()
    }

    /// Writes `line` rightwards from `at`, centred on its height.
    pub fn text(&self, line: &str, at: Pixel, font: Font, colour: Colour) -> Result<(), Error> {
        let style = self.text_style(font, colour).pos(Pos::new(HPos::Left, VPos::Center));
        self.area.draw_text(line, &style, at).map_err(Error::drawing)
    }

    pub fn line(&self, path: &[Pixel], colour: Colour, width: u32) -> Result<(), Error> {
        self.area.draw(&PathElement::new(path, self.stroke(colour, width))).map_err(Error::drawing)
    }

    pub fn dashed(&self, path: &[Pixel], colour: Colour) -> Result<(), Error> {
        let ends = points_along(path, DASH_LENGTH);
        ends.chunks_exact(2).try_for_each(|dash| self.line(dash, colour, 2))
    }

    pub fn polygon(&self, corners: &[Pixel], colour: Colour, opacity: f64) -> Result<(), Error> {
        let fill = self.theme.rgb(colour).mix(opacity).filled();
        self.area.draw(&Polygon::new(corners, fill)).map_err(Error::drawing)
    }

    pub fn block(&self, corners: [Pixel; 2], colour: Colour) -> Result<(), Error> {
        self.area.draw(&Rectangle::new(corners, self.fill(colour))).map_err(Error::drawing)
    }

    /// Between two corners, and set apart from its neighbours.
    pub fn tile(&self, a: Pixel, b: Pixel, colour: Colour, words: &str) -> Result<(), Error> {
        let (left, top) = (a.0.min(b.0) + 2, a.1.min(b.1));
        let (right, bottom) = (a.0.max(b.0).max(left + 1), a.1.max(b.1) - 2);
        let pale = self.theme.rgb(colour).mix(if colour == Colour::Muted { 0.2 } else { 0.5 });
        let tile = Rectangle::new([(left, top), (right, bottom)], pale.filled());
        self.area.draw(&tile).map_err(Error::drawing)?;
        let (font, room) = (Font::CAPTION, right - left - 10);
        if room < 2 * font.em || bottom - top < font.em {
            return Ok(());
        }
        self.text(&font.fit(words, room), (left + 6, (top + bottom) / 2), font, Colour::Ink)
    }

    pub fn symbol(&self, (x, y): Pixel, Symbol(shape, colour): Symbol) -> Result<(), Error> {
        let around = |offsets: &[Pixel]| -> Vec<Pixel> {
            offsets.iter().map(|(right, down)| (x + right, y + down)).collect()
        };
        let circle = |radius: i32, style: ShapeStyle| {
            self.area.draw(&Circle::new((x, y), radius, style)).map_err(Error::drawing)
        };
        let filled = |offsets: &[Pixel]| self.polygon(&around(offsets), colour, 1.0);
        match shape {
            Shape::Dot => circle(9, self.fill(colour)),
            Shape::Hollow => {
                circle(10, self.fill(colour)).and(circle(6, self.fill(Colour::Ground)))
            }
            Shape::Ring => circle(17, self.stroke(colour, 4)),
            Shape::Frame => {
                let path = [(14, -14), (0, -28), (-28, 0), (0, 28), (28, 0), (14, -14)];
                self.line(&around(&path), colour, 3)
            }
            Shape::Square => filled(&[(-8, -8), (8, -8), (8, 8), (-8, 8)]),
            Shape::Diamond => filled(&[(0, -12), (12, 0), (0, 12), (-12, 0)]),
            Shape::Triangle => filled(&[(0, -14), (12, 8), (-12, 8)]),
            Shape::Wedge => filled(&[(0, 14), (12, -8), (-12, -8)]),
            Shape::Hole => circle(5, self.fill(Colour::Ground)),
            Shape::ArrowUp => filled(&[(0, -17), (11, 3), (-11, 3)]),
            Shape::ArrowDown => filled(&[(0, 17), (11, -3), (-11, -3)]),
            Shape::ArrowLeft => filled(&[(-17, 0), (3, 11), (3, -11)]),
            Shape::ArrowRight => filled(&[(17, 0), (-3, 11), (-3, -11)]),
            Shape::Cross => {
                self.line(&around(&[(-9, -9), (9, 9)]), colour, 4)?;
                self.line(&around(&[(-9, 9), (9, -9)]), colour, 4)
            }
            Shape::Dash => self.line(&around(&[(-10, 0), (10, 0)]), colour, 6),
            Shape::Dashes => self.dashed(&around(&[(-15, 0), (16, 0)]), colour),
        }
    }
}

/// Points `spacing` apart along `path`, from its start.
pub fn points_along(path: &[Pixel], spacing: f64) -> Vec<Pixel> {
    let mut points = Vec::new();
    let mut ahead = 0.0;
    for leg in path.windows(2) {
        let (right, down) = (f64::from(leg[1].0 - leg[0].0), f64::from(leg[1].1 - leg[0].1));
        let length = right.hypot(down);
        while ahead < length {
            let offset = |whole: f64| (whole * ahead / length).round() as i32;
            points.push((leg[0].0 + offset(right), leg[0].1 + offset(down)));
            ahead += spacing;
        }
        ahead -= length;
    }
    points
}
