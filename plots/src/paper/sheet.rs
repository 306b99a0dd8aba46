//! The page of a two-column article. Lengths are millimetres.

use crate::draw::Size;
use crate::error::Error;
use crate::table::latex::{self, POINTS_PER_MILLIMETRE};

const USUAL_COLUMN: f64 = 85.0;
const COLUMNS: std::ops::RangeInclusive<f64> = 60.0..=250.0;
/// A greater width is that of the whole text.
const WIDEST_COLUMN: f64 = 125.0;
const GUTTER: f64 = 6.0;
const A4_WIDTH: f64 = 210.0;
const LEAST_MARGIN: f64 = 15.0;
const TEXT_HEIGHT: f64 = 245.0;
/// With its caption. It leaves room in the classes of journals too, whose pages are shorter.
const TALLEST_FLOAT: f64 = 215.0;
pub const LINE_HEIGHT: f64 = 12.0 / POINTS_PER_MILLIMETRE;

pub struct Sheet {
    /// Where a float goes if it can.
    pub usual: Slot,
    /// Across both columns.
    pub wide: Slot,
    /// Of every figure, if the user has set it.
    pub figure_height: Option<f64>,
}

#[derive(Clone, Copy)]
pub struct Slot {
    pub width: f64,
    /// Ends the name of a float's environment.
    pub star: &'static str,
}

impl Sheet {
    pub fn of(size: Option<Size>) -> Result<Self, Error> {
        let given = size.map_or(Some((USUAL_COLUMN, None)), Size::millimetres);
        let (width, figure_height) =
            given.filter(|it| COLUMNS.contains(&it.0)).ok_or(Error::NoColumn)?;
        let is_column = width <= WIDEST_COLUMN;
        let wide = Slot { width: if is_column { 2.0 * width + GUTTER } else { width }, star: "*" };
        Ok(Self {
            usual: if is_column { Slot { width, star: "" } } else { wide },
            wide,
            figure_height,
        })
    }

    /// The options of the geometry package.
    pub fn geometry(&self) -> String {
        let (text, paper) = (self.wide.width, A4_WIDTH.max(self.wide.width + 2.0 * LEAST_MARGIN));
        format!(
            "paperwidth={paper}mm,paperheight=297mm,textwidth={text}mm,textheight={TEXT_HEIGHT}mm,\
             columnsep={GUTTER}mm,centering"
        )
    }

    /// In points. TeX could not justify a line around a wider word.
    pub fn longest_word(&self) -> f64 {
        (self.wide.width - GUTTER) / 2.0 * POINTS_PER_MILLIMETRE * 0.4
    }
}

impl Slot {
    /// The height that is left beside `caption`.
    pub fn room_beside(self, caption: &str) -> f64 {
        let full_lines = latex::width(caption) / (self.width * POINTS_PER_MILLIMETRE);
        // Lines are seldom full, and the caption has a label and some space before it.
        TALLEST_FLOAT - (full_lines * 1.1 + 2.0).ceil() * LINE_HEIGHT
    }
}
