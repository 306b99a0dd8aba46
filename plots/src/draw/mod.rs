//! Turns a [`Figure`], which says what to show, into SVG, PNG and PDF. Knows nothing of chess.
//!
//! Lengths are pixels of a PNG of the usual size.

mod axis;
mod convert;
mod figure;
mod font;
mod lettering;
mod page;
mod panel;
mod pen;
pub mod phrase;
mod style;
mod svg;
mod theme;

pub use axis::Axis;
pub use figure::{Caption, Figure, Mark, Panel, Shape, Symbol};
pub use font::font_faces;
pub use style::{Format, Size, Style};
pub use theme::{Colour, Theme};

use self::page::Page;
use crate::error::Error;

impl Figure {
    /// As a part of an HTML page that holds the [`font_faces`].
    pub fn to_inline_svg(&self, size: Size) -> Result<String, Error> {
        let style = Style { size: Some(size), ..Style::default() };
        svg::plain(&Page::lay_out(self, &style), &self.title)
    }

    /// Its height over its width.
    pub fn aspect(&self, style: &Style) -> f64 {
        let (width, height) = Page::lay_out(self, style).size();
        f64::from(height) / f64::from(width)
    }

    /// The content of a file; `None` for the format of a table.
    pub fn render(&self, style: &Style, format: Format) -> Result<Option<Vec<u8>>, Error> {
        let page = Page::lay_out(self, style);
        let title = style.title.as_ref().filter(|title| !title.is_empty()).unwrap_or(&self.title);
        let plain = svg::plain(&page, title)?;
        Ok(Some(match format {
            Format::Svg => svg::outlined(&plain)?.into_bytes(),
            Format::Png => {
                convert::png(&plain, page.shown.pixels(page.size()), page.shown.pixels_per_metre())?
            }
            Format::Pdf => convert::pdf(&plain)?,
            Format::Csv | Format::Markdown | Format::Latex => return Ok(None),
        }))
    }
}
