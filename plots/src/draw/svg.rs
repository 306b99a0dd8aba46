//! SVG output that needs no system font.

use plotters::prelude::SVGBackend;

use super::font::FAMILY;
use super::lettering::Lettering;
use super::page::Page;
use crate::{Error, text};

#[derive(Clone, Copy)]
pub enum Fonts {
    /// For a file: outlines, over invisible text that can be searched and copied.
    Outlined,
    /// For a chart inside an HTML page that holds [`super::font_faces`].
    OfThePage,
}

pub fn render(page: &Page, title: &str, fonts: Fonts) -> Result<String, Error> {
    let (width, height) = page.size();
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
    Ok(format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" xmlns:xlink=\"http://www.w3.org/1999/xlink\" \
         width=\"{}\" height=\"{}\" viewBox=\"0 0 {width} {height}\" role=\"img\" \
         font-family=\"{FAMILY}\" stroke-linejoin=\"round\" text-rendering=\"geometricPrecision\">\n\
         <title>{}</title>\n{body}</svg>\n",
        width / 2,
        height / 2,
        text::escape_markup(title),
    ))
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
