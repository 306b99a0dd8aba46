//! What a chart shows, in the units of its data.

use stats::{Warnings, text};

use super::axis::Axis;
use super::theme::Colour;
use crate::advice;

pub type Point = (f64, f64);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Dot,
    Hollow,
    Square,
    Diamond,
    Triangle,
    Wedge,
    Cross,
    Dash,
    /// Surrounds another symbol.
    Ring,
    /// Surrounds another symbol, and a ring too.
    Frame,
    ArrowLeft,
    ArrowRight,
    ArrowUp,
    ArrowDown,
    /// Makes the symbol under it hollow.
    Hole,
    /// For legends: a piece of dashed line.
    Dashes,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Symbol(pub Shape, pub Colour);

/// One thing drawn in a panel. Points that are not finite are left out.
#[derive(Clone, Debug, PartialEq)]
pub enum Mark {
    Line(Vec<Point>, Colour),
    /// A reference, such as a limit or an ideal.
    Dashed(Vec<Point>, Colour),
    /// A translucent polygon.
    Band(Vec<Point>, Colour),
    /// A horizontal or vertical interval.
    Interval(Point, Point, Colour),
    /// A rectangle between two corners, never too small to see.
    Block(Point, Point, Colour),
    /// A pale rectangle, with as much of the text in it as fits.
    Tile(Point, Point, Colour, String),
    Symbol(Point, Symbol),
    /// Text beside a point, wherever it hides least.
    Callout(Point, String),
    /// SVG elements without text, in a square of side 1. They fill their panel, and make it square.
    Picture(String),
}

impl Mark {
    pub fn points(&self) -> Vec<Point> {
        match self {
            Self::Line(points, _) | Self::Dashed(points, _) | Self::Band(points, _) => {
                points.clone()
            }
            Self::Interval(from, to, _) | Self::Block(from, to, _) | Self::Tile(from, to, ..) => {
                vec![*from, *to]
            }
            Self::Symbol(point, _) | Self::Callout(point, _) => vec![*point],
            Self::Picture(_) => Vec::new(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Panel {
    /// Its title stands above the panel.
    pub y: Axis,
    pub height: i32,
    pub marks: Vec<Mark>,
    /// Text to the right of the panel, at these heights, from the top down.
    pub side_notes: Vec<(f64, String)>,
}

impl Panel {
    pub fn new(y: Axis, height: i32, marks: Vec<Mark>) -> Self {
        Self { y, height, marks, side_notes: Vec::new() }
    }

    pub fn picture(&self) -> Option<&str> {
        self.marks
            .iter()
            .find_map(|it| if let Mark::Picture(svg) = it { Some(&**svg) } else { None })
    }
}

/// Panels stacked over one horizontal axis.
#[derive(Clone, Debug)]
pub struct Figure {
    /// The finding.
    pub title: String,
    /// What was measured.
    pub subtitle: String,
    pub legend: Vec<(Symbol, String)>,
    pub x: Axis,
    pub panels: Vec<Panel>,
    pub caption: Caption,
}

/// What stands under a figure.
#[derive(Clone, Debug, Default)]
pub struct Caption {
    /// A chart travels alone, so it carries those of its run.
    pub warnings: Warnings,
    pub notes: Vec<String>,
    /// The machine, and how it was used.
    pub method: String,
}

impl Caption {
    pub fn of(method: String) -> Self {
        Self { method, ..Self::default() }
    }

    /// The whole of it, and then ever shorter forms. Advice is for the terminal, and is in none.
    pub fn forms(&self) -> [Vec<String>; 3] {
        let (warnings, method) = (advice::warnings_without(&self.warnings), [self.method.clone()]);
        let count = (!warnings.is_empty()).then(|| {
            format!("With {}, which the report gives.", text::count(warnings.len(), "warning"))
        });
        [
            [&warnings[..], &self.notes, &method].concat(),
            [&warnings[..], &method].concat(),
            [count.as_slice(), &method].concat(),
        ]
    }
}
