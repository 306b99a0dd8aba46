//! A chart's text as outlines. Editors and converters ignore a font embedded in an SVG, and so
//! does a browser on a machine that has none of its own.

use std::collections::BTreeMap;
use std::convert::Infallible;

use ab_glyph::{Font as _, GlyphId, OutlineCurve, Point};
use plotters_backend::{
    BackendColor, BackendCoord, BackendStyle, BackendTextStyle, DrawingBackend, DrawingErrorKind,
};

use super::font::Font;

/// Font units in one unit of a path: a tenth of a pixel at most, and far fewer digits.
const COARSENESS: f32 = 4.0;

type Drawn = Result<(), DrawingErrorKind<Infallible>>;

/// A back end that notes text and ignores everything else.
#[derive(Default)]
pub struct Lettering {
    size: (u32, u32),
    /// For each text in order, its markup; `None` if the font lacks one of its letters.
    pub lines: Vec<Option<String>>,
    /// Path data by id.
    glyphs: BTreeMap<String, String>,
}

impl Lettering {
    pub fn of_size(size: (u32, u32)) -> Self {
        Self { size, ..Self::default() }
    }

    pub fn markup(&self) -> String {
        let glyphs =
            self.glyphs.iter().map(|(id, path)| format!("<path id=\"{id}\" d=\"{path}\"/>\n"));
        let lines = self.lines.iter().flatten().map(String::as_str);
        format!("<defs>\n{}</defs>\n{}", glyphs.collect::<String>(), lines.collect::<String>())
    }

    fn letters(&mut self, line: &str, font: Font) -> Option<String> {
        let (mut letters, mut pen) = (String::new(), 0.0);
        for character in line.chars() {
            let glyph = Some(font.face().glyph_id(character)).filter(|&id| id != GlyphId(0))?;
            if let Some(outline) = font.face().outline(glyph) {
                let id = format!("{}{}", if font.is_bold { 'b' } else { 'r' }, glyph.0);
                letters += &format!("<use xlink:href=\"#{id}\" x=\"{:.0}\"/>", pen / COARSENESS);
                self.glyphs.entry(id).or_insert_with(|| path_data(&outline.curves));
            }
            pen += font.face().h_advance_unscaled(glyph);
        }
        Some(letters)
    }
}

fn path_data(curves: &[OutlineCurve]) -> String {
    let coarse =
        |point: &Point| [point.x, point.y].map(|units| (units / COARSENESS).round() as i32);
    let (mut data, mut pen) = (String::new(), None);
    for curve in curves {
        let (command, points) = match *curve {
            OutlineCurve::Line(a, b) => ('l', vec![a, b]),
            OutlineCurve::Quad(a, b, c) => ('q', vec![a, b, c]),
            OutlineCurve::Cubic(a, b, c, d) => ('c', vec![a, b, c, d]),
        };
        let [x, y] = coarse(&points[0]);
        if pen != Some([x, y]) {
            data += &format!("M{x} {y}");
        }
        let steps = points[1..].iter().map(coarse).map(|to| format!("{} {}", to[0] - x, to[1] - y));
        data += &format!("{command}{}", steps.collect::<Vec<_>>().join(" "));
        pen = points.last().map(coarse);
    }
    data.replace(" -", "-")
}

impl DrawingBackend for &mut Lettering {
    type ErrorType = Infallible;

    fn get_size(&self) -> (u32, u32) {
        self.size
    }

    fn ensure_prepared(&mut self) -> Drawn {
        Ok(())
    }

    fn present(&mut self) -> Drawn {
        Ok(())
    }

    fn draw_pixel(&mut self, _: BackendCoord, _: BackendColor) -> Drawn {
        Ok(())
    }

    /// The default would visit every pixel of every filled shape.
    fn draw_line<S: BackendStyle>(&mut self, _: BackendCoord, _: BackendCoord, _: &S) -> Drawn {
        Ok(())
    }

    fn draw_text<S: BackendTextStyle>(&mut self, line: &str, style: &S, at: BackendCoord) -> Drawn {
        let (font, (x, y)) = Font::and_origin(line, style, at);
        let (scale, (red, green, blue)) = (font.pixels_per_unit() * COARSENESS, style.color().rgb);
        let group = self.letters(line, font).map(|letters| {
            format!(
                "<g fill=\"#{red:02X}{green:02X}{blue:02X}\" \
                 transform=\"matrix({scale:.5} 0 0 -{scale:.5} {x} {y})\">{letters}</g>\n"
            )
        });
        self.lines.push(group);
        Ok(())
    }
}
