//! Reads a chart back with an XML parser.

use std::path::Path;

use ab_glyph::{Font, FontRef};
use roxmltree::{Document, Node};

pub const BLUE: &str = "#0072B2";
pub const VERMILION: &str = "#D55E00";
pub const GREEN: &str = "#009E73";

pub struct Svg {
    pub source: String,
    pub title: String,
    pub texts: Vec<Text>,
}

#[derive(Debug)]
pub struct Text {
    pub words: String,
    /// Its anchor.
    pub at: (f32, f32),
    /// Left, top, right and bottom.
    edges: [f32; 4],
}

fn number(node: Node, attribute: &str) -> f32 {
    node.attribute(attribute).unwrap().parse().unwrap()
}

impl Text {
    fn measure(node: Node) -> Self {
        let ttf: &[u8] = match node.attribute("font-weight") {
            Some(_) => include_bytes!("../../fonts/roboto-bold.ttf"),
            None => include_bytes!("../../fonts/roboto-regular.ttf"),
        };
        let font = FontRef::try_from_slice(ttf).unwrap();
        let words = node.text().unwrap().trim().to_owned();
        let [x, y, em] = ["x", "y", "font-size"].map(|attribute| number(node, attribute));
        let units: f32 = words.chars().map(|c| font.h_advance_unscaled(font.glyph_id(c))).sum();
        let width = units * em / font.units_per_em().unwrap();
        let left = match node.attribute("text-anchor").unwrap() {
            "start" => x,
            "middle" => x - width / 2.0,
            _ => x - width,
        };
        let top = if node.attribute("dy") == Some("0.76em") { y } else { y - em / 2.0 };
        Self { words, at: (x, y), edges: [left, top, left + width, top + em] }
    }
}

impl Svg {
    /// Panics if the file is not XML, or if any text is clipped or overlaps another.
    pub fn read(path: &Path) -> Self {
        let source = std::fs::read_to_string(path).unwrap();
        let document = Document::parse(&source).unwrap();
        let named = |tag: &'static str| document.descendants().filter(move |n| n.has_tag_name(tag));
        let title = named("title").next().unwrap().text().unwrap().to_owned();
        let texts: Vec<_> = named("text").map(Text::measure).collect();
        let view = document.root_element().attribute("viewBox").unwrap();
        let view: Vec<f32> = view.split(' ').map(|side| side.parse().unwrap()).collect();
        let (width, height) = (view[2], view[3]);
        for (index, text) in texts.iter().enumerate() {
            let [left, top, right, bottom] = text.edges;
            assert!(left >= 0.0 && top >= 0.0 && right <= width && bottom <= height, "{text:?}");
            assert!(!text.words.contains("NaN"), "{text:?}");
            for other in &texts[..index] {
                let [l, t, r, b] = other.edges;
                assert!(right <= l || r <= left || bottom <= t || b <= top, "{text:?} {other:?}");
            }
        }
        Self { source: source.clone(), title, texts }
    }

    pub fn says(&self, words: &str) -> bool {
        Vec::from_iter(self.texts.iter().map(|text| &*text.words)).join(" ").contains(words)
    }

    /// The anchor of the first text that is exactly `words`.
    pub fn place_of(&self, words: &str) -> (f32, f32) {
        self.texts.iter().find(|text| text.words == words).unwrap_or_else(|| panic!("{words}")).at
    }

    /// Two attributes of each `tag` that is painted in `colour`.
    pub fn shapes(&self, tag: &str, colour: &str, [a, b]: [&str; 2]) -> Vec<(f32, f32)> {
        let document = Document::parse(&self.source).unwrap();
        let shapes = document.descendants().filter(|node| {
            node.has_tag_name(tag) && node.attributes().any(|paint| paint.value() == colour)
        });
        shapes.map(|node| (number(node, a), number(node, b))).collect()
    }

    /// The corners of the first curve in `colour`.
    pub fn line(&self, colour: &str) -> Vec<(f32, f32)> {
        let document = Document::parse(&self.source).unwrap();
        let mut lines = document.descendants().filter(|it| it.attribute("stroke") == Some(colour));
        let corners = lines.find_map(|line| line.attribute("points")).unwrap_or_default();
        let corners = corners.split_whitespace().map(|corner| corner.split_once(',').unwrap());
        corners.map(|(x, y)| (x.parse().unwrap(), y.parse().unwrap())).collect()
    }

    /// The centres of the circles in `colour`, less the legend's.
    pub fn circles(&self, colour: &str) -> Vec<(f32, f32)> {
        self.shapes("circle", colour, ["cx", "cy"]).into_iter().skip(1).collect()
    }
}
