//! What a chart shows, in the units of its data.

use plotters::style::RGBColor;

use super::Axis;

/// Okabe and Ito's colours, which stay distinct under colour blindness. Shapes repeat what they say.
pub mod palette {
    use plotters::style::RGBColor;

    pub const BLUE: RGBColor = RGBColor(0x00, 0x72, 0xB2);
    pub const VERMILION: RGBColor = RGBColor(0xD5, 0x5E, 0x00);
    pub const GREEN: RGBColor = RGBColor(0x00, 0x9E, 0x73);
    pub const PURPLE: RGBColor = RGBColor(0xCC, 0x79, 0xA7);
    pub const ORANGE: RGBColor = RGBColor(0xE6, 0x9F, 0x00);
    pub const SKY: RGBColor = RGBColor(0x56, 0xB4, 0xE9);
    pub const INK: RGBColor = RGBColor(0x1F, 0x23, 0x28);
    pub const MUTED: RGBColor = RGBColor(0x59, 0x63, 0x6E);
    pub const FAINT: RGBColor = RGBColor(0xA8, 0xB1, 0xBA);
    pub const GRID: RGBColor = RGBColor(0xE6, 0xE9, 0xED);
}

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
pub struct Symbol(pub Shape, pub RGBColor);

/// One thing drawn in a panel. Points that are not finite are left out.
#[derive(Clone, Debug, PartialEq)]
pub enum Mark {
    Line(Vec<Point>, RGBColor),
    /// A reference, such as a limit or an ideal.
    Dashed(Vec<Point>, RGBColor),
    /// A translucent polygon.
    Band(Vec<Point>, RGBColor),
    /// A horizontal or vertical interval.
    Interval(Point, Point, RGBColor),
    /// A rectangle between two corners, never too small to see.
    Block(Point, Point, RGBColor),
    Symbol(Point, Symbol),
    /// Text beside a point, wherever it hides least.
    Callout(Point, String),
}

impl Mark {
    pub fn points(&self) -> Vec<Point> {
        match self {
            Self::Line(points, _) | Self::Dashed(points, _) | Self::Band(points, _) => {
                points.clone()
            }
            Self::Interval(from, to, _) | Self::Block(from, to, _) => vec![*from, *to],
            Self::Symbol(point, _) | Self::Callout(point, _) => vec![*point],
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
    /// Paragraphs on the method and the machine.
    pub caption: Vec<String>,
}
