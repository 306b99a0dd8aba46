//! SVG output that needs no system font.

use plotters::prelude::SVGBackend;
use plotters::style::{RGBColor, WHITE};

use super::font::FAMILY;
use super::lettering::Lettering;
use super::page::Page;
use super::{Theme, palette};
use crate::Error;
use stats::text;

#[derive(Clone, Copy)]
pub enum Fonts {
    /// For a file: outlines, over invisible text that can be searched and copied.
    Outlined,
    /// Plain text, for a converter or for an HTML page that holds [`super::font_faces`].
    OfThePage,
}

pub fn render(page: &Page, title: &str, fonts: Fonts, theme: Theme) -> Result<String, Error> {
    let (width, height) = page.size();
    let [shown_width, shown_height] = page.shown.lengths(page.size());
    let mut drawn = String::new();
    page.draw(SVGBackend::with_string(&mut drawn, (width, height)))?;
    let (_root_tag, body) = drawn.split_once('\n').expect("plotters ends each tag with a newline");
    // Stated once on the root instead. Quotes in text are escaped, so only attributes match.
    let body =
        body.replace(&format!(" font-family=\"{FAMILY}\""), "").replace(" opacity=\"1\"", "");
    let body = body.trim_end().trim_end_matches("</svg>");
    let body = match fonts {
        Fonts::Outlined => outlined(body, page)?,
        Fonts::OfThePage => body.to_owned(),
    };
    let body = if theme == Theme::Dark { darkened(body) } else { body };
    Ok(format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" xmlns:xlink=\"http://www.w3.org/1999/xlink\" \
         width=\"{shown_width}\" height=\"{shown_height}\" viewBox=\"0 0 {width} {height}\" role=\"img\" \
         font-family=\"{FAMILY}\" stroke-linejoin=\"round\" text-rendering=\"geometricPrecision\">\n\
         <title>{}</title>\n{body}</svg>\n",
        text::escape_markup(title),
    ))
}

/// The colours that change on a dark ground. The others can be read on both.
const DARK: [(RGBColor, &str); 6] = [
    (WHITE, "#14181D"),
    (palette::INK, "#E8EDF2"),
    (palette::MUTED, "#A3ADB8"),
    (palette::FAINT, "#66707B"),
    (palette::GRID, "#2B323A"),
    (palette::BLUE, "#2F8FD8"),
];

/// Quotes in text are escaped, so only attributes match.
fn darkened(body: String) -> String {
    DARK.iter().fold(body, |body, (RGBColor(red, green, blue), dark)| {
        body.replace(&format!("\"#{red:02X}{green:02X}{blue:02X}\""), &format!("\"{dark}\""))
    })
}

/// A line in a script that the font lacks stays visible text, for the viewer's fonts to draw.
fn outlined(body: &str, page: &Page) -> Result<String, Error> {
    let mut lettering = Lettering::of_size(page.size());
    page.draw(&mut lettering)?;
    let mut pieces = body.split("<text ");
    let mut result = pieces.next().unwrap_or_default().to_owned();
    for (piece, outlines) in pieces.zip(&lettering.lines) {
        result += if outlines.is_some() { "<text fill-opacity=\"0\" " } else { "<text " };
        result += piece;
    }
    Ok(result + &lettering.markup())
}
