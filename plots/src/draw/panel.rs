//! Draws one panel: its axes, its marks, then callouts where they hide least.

use plotters::prelude::*;

use super::axis::Axis;
use super::figure::{Mark, Panel, Point};
use super::font::Font;
use super::pen::{Pen, Pixel, points_along};
use super::theme::Colour;
use crate::error::Error;

pub const TICK_LABEL_HEIGHT: i32 = 50;
const TICK_LENGTH: i32 = 8;
const INTERVAL_CAP: i32 = 8;
const SMALLEST_BLOCK: i32 = 4;
const CALLOUT_DISTANCE: i32 = 34;

/// A rectangle of the page.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    pub left: i32,
    pub right: i32,
    pub top: i32,
    pub bottom: i32,
}

impl Frame {
    /// The largest square at the top of its middle.
    pub fn squared(self) -> Self {
        let side = (self.right - self.left).min(self.bottom - self.top);
        let left = (self.left + self.right - side) / 2;
        Self { left, right: left + side, top: self.top, bottom: self.top + side }
    }

    fn holds(self, (x, y): Pixel, margin: i32) -> bool {
        (self.left - margin..=self.right + margin).contains(&x)
            && (self.top - margin..=self.bottom + margin).contains(&y)
    }
}

pub fn draw(pen: &Pen, x: &Axis, panel: &Panel, frame: Frame) -> Result<(), Error> {
    let height = frame.bottom - frame.top + TICK_LABEL_HEIGHT;
    let area = pen.area.clone().shrink((0, frame.top), (frame.right, height));
    let mut chart = ChartBuilder::on(&area)
        .y_label_area_size(frame.left)
        .x_label_area_size(TICK_LABEL_HEIGHT)
        .build_cartesian_2d(x.clone(), panel.y.clone())
        .map_err(Error::drawing)?;
    let mut mesh = chart.configure_mesh();
    mesh.label_style(pen.text_style(Font::BODY, Colour::Ink))
        .set_all_tick_mark_size(TICK_LENGTH)
        .axis_style(pen.stroke(Colour::Faint, 2))
        .bold_line_style(pen.stroke(Colour::Grid, 2));
    if !x.has_grid {
        mesh.disable_x_mesh();
    }
    if !panel.y.has_grid {
        mesh.disable_y_mesh();
    }
    mesh.draw().map_err(Error::drawing)?;

    let place = |points: &[Point]| -> Vec<Pixel> {
        let finite = points.iter().filter(|(x, y)| x.is_finite() && y.is_finite());
        finite.map(|point| chart.backend_coord(point)).collect()
    };
    let mut inked = Vec::new();
    for mark in &panel.marks {
        inked.extend(draw_mark(pen, mark, &place)?);
    }
    for mark in &panel.marks {
        if let Mark::Callout(point, words) = mark
            && let [anchor] = place(&[*point])[..]
        {
            let words = Font::STRONG.fit(words, frame.right - frame.left - 16);
            let at = clearest_place(anchor, Font::STRONG.width(&words), frame, &inked);
            let middle = (at.top + at.bottom) / 2;
            pen.block([(at.left - 4, at.top), (at.right + 4, at.bottom)], Colour::Ground)?;
            pen.text(&words, (at.left, middle), Font::STRONG, Colour::Ink)?;
            for y in [at.top, middle, at.bottom] {
                inked.extend(points_along(&[(at.left, y), (at.right, y)], 1.0));
            }
        }
    }
    Ok(())
}

/// Returns points of what was drawn, for callouts to avoid.
fn draw_mark(
    pen: &Pen,
    mark: &Mark,
    place: &dyn Fn(&[Point]) -> Vec<Pixel>,
) -> Result<Vec<Pixel>, Error> {
    let mut path = place(&mark.points());
    match (mark, &path[..]) {
        (Mark::Line(_, colour), [_, _, ..]) => pen.line(&path, *colour, 4)?,
        (Mark::Dashed(_, colour), _) => pen.dashed(&path, *colour)?,
        (Mark::Band(_, colour), [_, _, _, ..]) => pen.polygon(&path, *colour, 0.18)?,
        (Mark::Interval(.., colour), &[from, to]) if is_longer_than_a_symbol(from, to) => {
            pen.line(&path, *colour, 3)?;
            let (right, down) = if from.0 == to.0 { (INTERVAL_CAP, 0) } else { (0, INTERVAL_CAP) };
            for (x, y) in [from, to] {
                pen.line(&[(x - right, y - down), (x + right, y + down)], *colour, 3)?;
            }
            // An interval whose end is hidden cannot be read.
            return Ok([points_along(&path, 8.0), [from, to].repeat(8)].concat());
        }
        (Mark::Block(.., colour), &[a, b]) => {
            let (left, top) = (a.0.min(b.0), a.1.min(b.1));
            let width = (a.0 - b.0).abs().max(SMALLEST_BLOCK);
            let height = (a.1 - b.1).abs().max(SMALLEST_BLOCK);
            pen.block([(left, top), (left + width, top + height)], *colour)?;
        }
        (Mark::Tile(.., colour, words), &[a, b]) => pen.tile(a, b, *colour, words)?,
        (Mark::Symbol(_, symbol), &[at]) => {
            pen.symbol(at, *symbol)?;
            // Hiding a symbol is worse than hiding a stretch of line.
            return Ok(vec![at; 20]);
        }
        _ => path.clear(),
    }
    Ok(points_along(&path, 8.0))
}

/// The caps of a shorter interval would only deform the symbol that hides it.
fn is_longer_than_a_symbol(from: Pixel, to: Pixel) -> bool {
    from.0.abs_diff(to.0) + from.1.abs_diff(to.1) > 16
}

/// The place beside `anchor`, inside `frame`, that covers least; the first of equals.
fn clearest_place(anchor: Pixel, width: i32, frame: Frame, inked: &[Pixel]) -> Frame {
    let height = Font::STRONG.em + 4;
    let across = [-width / 2, -16, 16 - width, 24, -24 - width];
    let above_or_below = [0, 1, 2]
        .map(|lines| CALLOUT_DISTANCE + lines * height)
        .into_iter()
        .flat_map(|distance| [-distance - height, distance])
        .flat_map(|down| across.map(|right| (right, down)));
    let level = [CALLOUT_DISTANCE, -CALLOUT_DISTANCE - width].map(|right| (right, -height / 2));
    let frames = above_or_below.chain(level).map(|(right, down)| {
        let left = (anchor.0 + right).min(frame.right - width).max(frame.left + 16);
        let top = (anchor.1 + down).min(frame.bottom - height - 8).max(frame.top);
        Frame { left, right: left + width, top, bottom: top + height }
    });
    let cost = |place: &Frame| {
        let ink = inked.iter().filter(|&&point| place.holds(point, 10)).count();
        let is_far = !place.holds(anchor, CALLOUT_DISTANCE);
        ink + 3 * usize::from(is_far) + 100 * usize::from(place.holds(anchor, CALLOUT_DISTANCE - 8))
    };
    frames.min_by_key(cost).expect("there are candidates")
}
