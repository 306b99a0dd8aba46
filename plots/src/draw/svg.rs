//! SVG output that needs no system font.

use stats::text;

use super::font::{self, FAMILY};
use super::page::Page;
use super::{convert, lettering};
use crate::error::Error;

/// With plain text, for a converter or for an HTML page that embeds the font.
pub fn plain(page: &Page, title: &str) -> Result<String, Error> {
    let (width, height) = page.size();
    let [shown_width, shown_height] = page.shown.lengths(page.size());
    let drawn = page.draw()?;
    let (_root_tag, body) = drawn.split_once('\n').expect("plotters ends each tag with a newline");
    // Stated once on the root instead. Quotes in text are escaped, so only attributes match.
    let body =
        body.replace(&format!(" font-family=\"{FAMILY}\""), "").replace(" opacity=\"1\"", "");
    Ok(format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" xmlns:xlink=\"http://www.w3.org/1999/xlink\" \
         width=\"{shown_width}\" height=\"{shown_height}\" viewBox=\"0 0 {width} {height}\" role=\"img\" \
         font-family=\"{FAMILY}\" stroke-linejoin=\"round\" text-rendering=\"geometricPrecision\">\n\
         <title>{}</title>\n{body}",
        text::escape_markup(title),
    ))
}

/// For a file: outlines, over invisible text that can be searched and copied. A line in a script
/// that the font lacks stays visible text, for the viewer's fonts to draw.
pub fn outlined(plain: &str) -> Result<String, Error> {
    let outlines = lettering::outlines(&convert::parse_with_own_fonts(plain)?);
    let mut pieces = plain.trim_end().trim_end_matches("</svg>").split("<text ");
    let mut svg = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        svg += if font::covers(piece) { "<text fill-opacity=\"0\" " } else { "<text " };
        svg += piece;
    }
    Ok(svg + &outlines + "</svg>\n")
}
