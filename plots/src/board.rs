//! A chessboard in SVG, for a figure and for the report's page. A square has a side of 100.

use crate::draw::{Colour, Theme};

/// The same in both themes, so that the pieces keep their contrast.
const LIGHT_SQUARE: &str = "#EEEBE3";
const DARK_SQUARE: &str = "#A9B6C2";
const WHITE_PIECE: &str = "#FEFEFE";
const BLACK_PIECE: &str = "#24282E";
const OUTLINE: &str = "#111417";

/// Each piece's letter, its outline, and the lines inside it.
const PIECES: [(char, &str, &str); 6] = [
    (
        'K',
        "M47 8h6v7h7v6h-7v7q7 4 7 13q6-5 13-5q14 1 14 14q0 10-16 20v6q6 4 6 12H23q0-8 6-12v-6\
         Q13 60 13 50q0-13 14-14q7 0 13 5q0-9 7-13v-7h-7v-6h7z",
        "M40 42q3 10 10 19q7-9 10-19M33 69q17-5 34 0M33 78q17-4 34 0",
    ),
    (
        'Q',
        "M24 88q0-8 6-12l-2-9L15 36a5.5 5.5 0 1 1 4-2l16 20-4-28a5.5 5.5 0 1 1 5-1l8 27 4-31\
         a5.5 5.5 0 1 1 4 0l4 31 8-27a5.5 5.5 0 1 1 5 1l-4 28 16-20a5.5 5.5 0 1 1 4 2L72 67l-2 9\
         q6 4 6 12z",
        "M33 67q17-5 34 0M34 77q16-4 32 0",
    ),
    (
        'R',
        "M26 16h11v8h8v-8h10v8h8v-8h11v17l-8 7v27l7 8h5v13H22V75h5l7-8V40l-8-7z",
        "M37 39h26M37 67h26M31 76h38",
    ),
    (
        'B',
        "M47 20a5.5 5.5 0 1 1 6 0c10 8 16 17 16 27q0 9-8 14l4 8h-8q1 6 13 8q8 2 8 11H22q0-9 8-11\
         q12-2 13-8h-8l4-8q-8-5-8-14c0-10 6-19 16-27z",
        "M42 61h16M44 69h12M50 35v16M43 43h14",
    ),
    (
        'N',
        "M30 88q0-15 10-25q9-9 9-18q-7 6-16 9q-3 8-9 8q-11-2-11-10q0-4 4-10l9-15q3-4 6-5l-1-11 11 8 5-8 4 10\
         q30 5 30 67z",
        "M33 34l2-2M20 52l1-2M57 30q14 12 16 49",
    ),
    (
        'P',
        "M43 42a12 12 0 1 1 14 0q8 2 8 8h-8q0 16 13 25q5 4 5 13H25q0-9 5-13q13-9 13-25h-8q0-6 8-8z",
        "",
    ),
];

/// From one square to another.
pub struct Arrow {
    /// Such as `e2e4`.
    pub squares: String,
    pub colour: Colour,
    pub is_dashed: bool,
}

/// The twelve pieces by their letters in FEN.
pub fn pieces() -> impl Iterator<Item = (char, String)> {
    PIECES.into_iter().flat_map(|(letter, outline, inside)| {
        let drawn = |fill: &str, ink: &str| {
            format!(
                "<g stroke-width=\"3\" stroke-linecap=\"round\" stroke-linejoin=\"round\">\
                 <path d=\"{outline}\" fill=\"{fill}\" stroke=\"{OUTLINE}\"/>\
                 <path d=\"{inside}\" fill=\"none\" stroke=\"{ink}\"/></g>"
            )
        };
        let black = (letter.to_ascii_lowercase(), drawn(BLACK_PIECE, WHITE_PIECE));
        [(letter, drawn(WHITE_PIECE, OUTLINE)), black]
    })
}

/// The 64 squares.
pub fn squares() -> String {
    let dark = (0..64).filter(|square| (square / 8 + square % 8) % 2 == 1);
    let dark: String =
        dark.map(|it| format!("M{} {}h100v100h-100z", it % 8 * 100, it / 8 * 100)).collect();
    format!(
        "<path d=\"M0 0h800v800H0z\" fill=\"{LIGHT_SQUARE}\"/><path d=\"{dark}\" fill=\"{DARK_SQUARE}\"/>"
    )
}

/// With White below, in a square of side 1. `board` has a letter for each square from a8 to h1.
pub fn picture(board: &str, arrows: &[Arrow]) -> String {
    let pieces = Vec::from_iter(pieces());
    let men = board.chars().enumerate().filter_map(|(square, letter)| {
        let (_, piece) = pieces.iter().find(|(its, _)| *its == letter)?;
        Some(format!(
            "<g transform=\"translate({} {})\">{piece}</g>",
            square % 8 * 100,
            square / 8 * 100
        ))
    });
    let drawn: String = men.chain(arrows.iter().rev().filter_map(Arrow::draw)).collect();
    let border = format!(
        "<path d=\"M0 0h800v800H0z\" fill=\"none\" stroke=\"{OUTLINE}\" stroke-width=\"3\"/>"
    );
    format!("<g transform=\"scale(0.00125)\">{}{border}{drawn}</g>", squares())
}

/// The places in a board's letters of the two squares in `e2e4`.
pub fn ends(squares: &str) -> Option<[usize; 2]> {
    let place = |at: usize| match *squares.as_bytes().get(at..at + 2)? {
        [file @ b'a'..=b'h', rank @ b'1'..=b'8'] => {
            Some(usize::from((b'8' - rank) * 8 + file - b'a'))
        }
        _ => None,
    };
    Some([place(0)?, place(2)?])
}

impl Arrow {
    fn draw(&self) -> Option<String> {
        let middle = |square: usize| [square % 8, square / 8].map(|it| it as f64 * 100.0 + 50.0);
        let [[x, y], [to_x, to_y]] = ends(&self.squares)?.map(middle);
        let (angle, neck) =
            ((to_y - y).atan2(to_x - x).to_degrees(), (to_x - x).hypot(to_y - y) - 44.0);
        let colour = Theme::Light.hex(self.colour);
        let dashes = if self.is_dashed { " stroke-dasharray=\"16 8\"" } else { "" };
        Some(format!(
            "<g transform=\"translate({x} {y}) rotate({angle:.1})\">\
             <path d=\"M{neck:.0} 0H24\" stroke=\"{colour}\" stroke-width=\"13\"{dashes}/>\
             <path d=\"M{neck:.0} -20h-1v40h1l34-20z\" fill=\"{colour}\"/></g>"
        ))
    }
}
