//! SVG output that carries its own font.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use plotters::prelude::SVGBackend;

use super::font::{BOLD_TTF, FAMILY, REGULAR_TTF};
use super::page::Page;
use crate::{Error, text};

/// What the small fonts cover beyond ASCII.
const BASIC_SYMBOLS: &str = "±·×–’…−≤≥";
const REGULAR_BASIC: &[u8] = include_bytes!("../../fonts/roboto-regular-basic.woff2");
const BOLD_BASIC: &[u8] = include_bytes!("../../fonts/roboto-bold-basic.woff2");

#[derive(Clone, Copy)]
pub enum Fonts {
    Embedded,
    /// For a chart inside an HTML page that holds [`font_faces`].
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

    let style = match fonts {
        Fonts::Embedded => format!("<style>\n{}</style>\n", font_faces(&body)),
        Fonts::OfThePage => String::new(),
    };
    Ok(format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{}\" height=\"{}\" \
         viewBox=\"0 0 {width} {height}\" role=\"img\" font-family=\"{FAMILY}\" \
         stroke-linejoin=\"round\" text-rendering=\"geometricPrecision\">\n\
         <title>{}</title>\n{style}{body}",
        width / 2,
        height / 2,
        text::escape_markup(title),
    ))
}

/// CSS that embeds the smallest fonts that cover `content`.
pub fn font_faces(content: &str) -> String {
    let is_basic =
        content.chars().all(|letter| letter.is_ascii() || BASIC_SYMBOLS.contains(letter));
    let (kind, regular, bold) = if is_basic {
        ("woff2", REGULAR_BASIC, BOLD_BASIC)
    } else {
        ("ttf", REGULAR_TTF, BOLD_TTF)
    };
    let faces = [("normal", regular), ("bold", bold)].map(|(weight, font)| {
        let source = format!("url(data:font/{kind};base64,{})", BASE64_STANDARD.encode(font));
        format!("@font-face{{font-family:'Slopfish Roboto';font-weight:{weight};src:{source}}}\n")
    });
    faces.concat()
}
