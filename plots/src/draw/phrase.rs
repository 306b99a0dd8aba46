//! A few words as a PDF, for a typesetter that lacks their letters. Lengths are in ems of the text
//! around them.

use stats::text::escape_markup;

use super::convert;
use super::font::{FAMILY, Font};
use crate::error::Error;

pub const HEIGHT: f64 = 1.3;
/// Below the baseline.
pub const DEPTH: f64 = 0.3;
/// Pixels to the em.
const SCALE: f64 = 100.0;
/// Smaller than the em, as Roboto's letters are larger than those of a paper's type.
const FONT: Font = Font { em: 88, is_bold: false };

/// With room to spare, if a letter is borrowed from another font.
pub fn width(words: &str) -> f64 {
    f64::from(FONT.width(words)) / SCALE
}

pub fn pdf(words: &str) -> Result<Vec<u8>, Error> {
    let svg = |width: f64| {
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{}\">\
             <text y=\"{}\" font-family=\"{FAMILY}\" font-size=\"{}\">{}</text></svg>",
            HEIGHT * SCALE,
            (HEIGHT - DEPTH) * SCALE,
            FONT.em,
            escape_markup(words)
        )
    };
    let set = convert::parse(&svg(SCALE))?.root().abs_bounding_box();
    convert::pdf(&svg(f64::from(set.right()).max(1.0)))
}
