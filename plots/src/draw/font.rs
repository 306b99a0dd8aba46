//! The embedded font, and fitting text to a width with it.

use std::sync::LazyLock;

use ab_glyph::{Font as _, FontRef};
use base64::prelude::{BASE64_STANDARD, Engine as _};
use stats::text;

/// The others are close to the first in width.
pub const FAMILY: &str = "Slopfish Roboto,Roboto,Helvetica,Arial,sans-serif";
/// plotters gives a font's size as this many times its em.
pub const SIZE_PER_EM: f64 = 1.24;

pub const REGULAR_TTF: &[u8] = include_bytes!("../../fonts/roboto-regular.ttf");
pub const BOLD_TTF: &[u8] = include_bytes!("../../fonts/roboto-bold.ttf");
const REGULAR_BASIC: &[u8] = include_bytes!("../../fonts/roboto-regular-basic.woff2");
const BOLD_BASIC: &[u8] = include_bytes!("../../fonts/roboto-bold-basic.woff2");
/// What the basic fonts cover beyond ASCII.
const BASIC_SYMBOLS: &str = "±·×–’…−≤≥";

static FACES: LazyLock<[FontRef<'static>; 2]> = LazyLock::new(|| {
    [REGULAR_TTF, BOLD_TTF].map(|ttf| FontRef::try_from_slice(ttf).expect("a valid embedded font"))
});

#[derive(Clone, Copy, Debug)]
pub struct Font {
    pub em: i32,
    pub is_bold: bool,
}

impl Font {
    pub const TITLE: Self = Self { em: 40, is_bold: true };
    pub const NARROW_TITLE: Self = Self { em: 32, is_bold: true };
    pub const BODY: Self = Self { em: 26, is_bold: false };
    pub const STRONG: Self = Self { em: 26, is_bold: true };
    pub const CAPTION: Self = Self { em: 23, is_bold: false };

    pub fn face(self) -> &'static FontRef<'static> {
        &FACES[usize::from(self.is_bold)]
    }

    pub fn line_height(self) -> i32 {
        self.em * 7 / 5
    }

    fn pixels_per_unit(self) -> f32 {
        self.em as f32 / self.face().units_per_em().expect("the embedded font states it")
    }

    fn advance(self, character: char) -> f32 {
        match self.face().glyph_id(character) {
            // A missing glyph is borrowed from another font, where it may be wide.
            ab_glyph::GlyphId(0) => self.em as f32,
            glyph => self.face().h_advance_unscaled(glyph) * self.pixels_per_unit(),
        }
    }

    pub fn width(self, line: &str) -> i32 {
        let own = line.chars().map(|character| self.advance(character)).sum::<f32>();
        (own * widening(line)).ceil() as i32
    }

    /// The length in bytes of the longest start of `line` that fits `width`.
    fn fitting_bytes(self, line: &str, width: i32) -> usize {
        let (mut used, width) = (0.0, width as f32 / widening(line));
        let overflow = line.char_indices().find(|&(_, character)| {
            used += self.advance(character);
            used > width
        });
        overflow.map_or(line.len(), |(index, _)| index)
    }

    /// `line`, cleaned, and cut with an ellipsis if it is wider than `width`.
    pub fn fit(self, line: &str, width: i32) -> String {
        let line = text::clean(line);
        if self.width(&line) <= width {
            return line;
        }
        format!("{}…", line[..self.fitting_bytes(&line, width - 2 * self.width("…"))].trim_end())
    }

    /// `paragraph`, cleaned, and broken at spaces into at most `most_lines`.
    pub fn wrap(self, paragraph: &str, width: i32, most_lines: usize) -> Vec<String> {
        let paragraph = text::clean(paragraph);
        let mut rest = paragraph.as_str();
        let mut lines = Vec::new();
        while lines.len() + 1 < most_lines && self.width(rest) > width {
            let fitting = self.fitting_bytes(rest, width);
            let (line, after) = rest.split_at(rest[..fitting].rfind(' ').unwrap_or(fitting));
            lines.push(line.to_owned());
            rest = after.trim_start();
        }
        lines.extend((!rest.is_empty()).then(|| self.fit(rest, width)));
        lines
    }
}

/// The font that lends a letter may set the whole line, and DejaVu Sans is this much wider.
fn widening(line: &str) -> f32 {
    if covers(line) { 1.0 } else { 1.3 }
}

/// Whether the embedded font has every letter of `content`.
pub fn covers(content: &str) -> bool {
    content.chars().all(|letter| letter.is_ascii() || FACES[0].glyph_id(letter).0 != 0)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrapping_keeps_every_word_and_no_line_is_too_wide() {
        let paragraph = "Ελληνικά and кириллица wrap like any other words in a caption";
        let lines = Font::BODY.wrap(paragraph, 300, 9);
        assert_eq!(lines.join(" "), paragraph);
        assert!(lines.len() > 1 && lines.iter().all(|line| Font::BODY.width(line) <= 300));
    }

    #[test]
    fn a_line_with_a_borrowed_letter_has_room_for_a_wider_font() {
        let [own, borrowed] =
            ["Müller", "Nguyễn"].map(|name| format!("The game was won by {name}"));
        let width = Font::TITLE.width(&own) * 6 / 5;
        assert_eq!([own, borrowed].map(|line| Font::TITLE.wrap(&line, width, 3).len()), [1, 2]);
    }

    #[test]
    fn text_without_spaces_is_cut_at_the_last_line() {
        let lines = Font::TITLE.wrap(&"魚".repeat(500), 300, 2);
        assert!(lines.len() == 2 && lines[1].ends_with('…'));
        assert!(lines.iter().all(|line| Font::TITLE.width(line) <= 300));
    }
}
