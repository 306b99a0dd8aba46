//! A chart's text as outlines. Editors and converters ignore a font embedded in an SVG, and so
//! does a browser on a machine that has none of its own.
//!
//! usvg places the letters. Its own writer would repeat each one's outline, which makes a file four
//! times the size, so each is stored once here.

use std::collections::BTreeMap;

use ab_glyph::{Font as _, GlyphId, OutlineCurve, Point};
use resvg::usvg::layout::Span;
use resvg::usvg::{Color, Group, Node, Paint, Tree};

use super::font::{self, Font};

/// Font units in one unit of a path: a tenth of a pixel at most, and far fewer digits.
const COARSENESS: f32 = 4.0;

/// The markup of every line whose letters the embedded font has.
pub fn outlines(tree: &Tree) -> String {
    let mut glyphs = BTreeMap::new();
    let lines: String =
        spans(tree.root()).into_iter().filter_map(|span| line(tree, span, &mut glyphs)).collect();
    let glyphs = glyphs.iter().map(|(id, path)| format!("<path id=\"{id}\" d=\"{path}\"/>\n"));
    format!("<defs>\n{}</defs>\n{lines}", glyphs.collect::<String>())
}

fn spans(group: &Group) -> Vec<&Span> {
    let each = group.children().iter().flat_map(|node| match node {
        Node::Group(inner) => spans(inner),
        Node::Text(text) if text.chunks().iter().all(|chunk| font::covers(chunk.text())) => {
            text.layouted().iter().collect()
        }
        _ => Vec::new(),
    });
    each.collect()
}

/// Adds the outlines that it uses to `glyphs`, by their ids.
fn line(tree: &Tree, span: &Span, glyphs: &mut BTreeMap<String, String>) -> Option<String> {
    let &Paint::Color(Color { red, green, blue }) = span.fill.as_ref()?.paint() else {
        return None;
    };
    let origin = span.positioned_glyphs.first()?.outline_transform();
    let (scale, x, y) = (origin.sx * COARSENESS, origin.tx, origin.ty);
    let mut letters = String::new();
    for glyph in &span.positioned_glyphs {
        let is_bold = tree.fontdb().face(glyph.font)?.weight.0 > 500;
        let face = Font { is_bold, ..Font::BODY }.face();
        let Some(outline) = face.outline(GlyphId(glyph.id.0)) else { continue };
        let id = format!("{}{}", if is_bold { 'b' } else { 'r' }, glyph.id.0);
        let along = (glyph.outline_transform().tx - x) / scale;
        letters += &format!("<use xlink:href=\"#{id}\" x=\"{along:.0}\"/>");
        glyphs.entry(id).or_insert_with(|| path_data(&outline.curves));
    }
    Some(format!(
        "<g fill=\"#{red:02X}{green:02X}{blue:02X}\" \
         transform=\"matrix({scale:.5} 0 0 -{scale:.5} {x:.0} {y:.0})\">{letters}</g>\n"
    ))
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
