//! The position that decided a game, as a figure and in letters.

use arbiter::{AnalysisSummary, Diagram, Line, Purpose, Review};

use super::course::players;
use crate::board::{self, Arrow};
use crate::draw::{Axis, Caption, Colour, Figure, Mark, Panel, Shape, Symbol};

/// On a narrow page, this leaves the board as wide as the text.
const HEIGHT: i32 = 940;
/// Of the best moves of a position. More arrows would hide the pieces.
const RANK_COLOURS: [Colour; 3] = [Colour::Blue, Colour::Orange, Colour::Purple];
/// A long mate is cut, so that the board stays the larger part.
const MOST_PLIES: usize = 8;

/// A move that the diagram points out, or several of one kind.
struct Pointer {
    words: String,
    squares: Vec<String>,
    colour: Colour,
    is_dashed: bool,
}

fn pointers(diagram: &Diagram) -> Vec<Pointer> {
    let played = diagram.played.iter().map(|step| Pointer {
        words: format!("Played: {}", step.san),
        squares: vec![step.squares.clone()],
        colour: Colour::Vermilion,
        is_dashed: false,
    });
    let lines = diagram.variations.iter().filter_map(|(purpose, line)| {
        let (name, colour) = match *purpose {
            Purpose::Better => ("Better".to_owned(), Colour::Blue),
            Purpose::Refutation => ("Refutation".to_owned(), Colour::Orange),
            Purpose::Ranked(rank, advantage) => {
                let score = advantage.map_or("No score".to_owned(), |it| it.to_string());
                (score, *RANK_COLOURS.get(rank - 1)?)
            }
        };
        Some(Pointer {
            words: format!("{name}: {}", start_of(line)),
            squares: vec![line.plies.first()?.step.squares.clone()],
            colour,
            is_dashed: matches!(purpose, Purpose::Better | Purpose::Ranked(3, _)),
        })
    });
    // Where the analysis has lines, they already begin with a capture that is due.
    let due = &diagram.position.due;
    let due = (diagram.variations.is_empty() && !due.is_empty()).then(|| Pointer {
        words: format!("Due: {}", Vec::from_iter(due.iter().map(|it| &*it.san)).join(", ")),
        squares: due.iter().map(|step| step.squares.clone()).collect(),
        colour: Colour::Green,
        is_dashed: true,
    });
    played.chain(lines).chain(due).collect()
}

fn start_of(line: &Line) -> String {
    let words = (0..line.plies.len().min(MOST_PLIES)).map(|index| line.word(index));
    let more = (line.plies.len() > MOST_PLIES).then(|| "…".to_owned());
    Vec::from_iter(words.chain(more)).join(" ")
}

fn turn(position: &Line) -> String {
    let side = if position.first_ply.is_multiple_of(2) { "White" } else { "Black" };
    format!("{side} to move{}", if position.due.is_empty() { "" } else { ", and must capture" })
}

pub fn figure(analysis: &AnalysisSummary, review: &Review, diagram: &Diagram) -> Figure {
    let pointers = pointers(diagram);
    let arrows = pointers.iter().flat_map(|&Pointer { ref squares, colour, is_dashed, .. }| {
        squares.iter().map(move |it| Arrow { squares: it.clone(), colour, is_dashed })
    });
    let picture = board::picture(&diagram.position.board, &Vec::from_iter(arrows));
    let legend = pointers.iter().map(|it| {
        let shape = if it.is_dashed { Shape::Dashes } else { Shape::Dash };
        (Symbol(shape, it.colour), it.words.clone())
    });
    let ranks = Axis::rows("", ('1'..='8').rev().map(String::from));
    let is_game = !review.moves.is_empty() || review.forfeit().is_some();
    Figure {
        title: review.finding(),
        subtitle: if is_game { players(review) } else { String::new() },
        legend: legend.collect(),
        x: Axis::columns(&turn(&diagram.position), ('a'..='h').map(String::from)),
        panels: vec![Panel::new(ranks, HEIGHT, vec![Mark::Picture(picture)])],
        caption: Caption::of(format!("Scored by {}.", analysis.method())),
    }
}

/// White's men are capitals, and brackets hold the squares of the first move that is pointed out.
pub fn sketch(diagram: &Diagram) -> Vec<String> {
    let pointers = pointers(diagram);
    let marked = pointers.first().and_then(|it| board::ends(it.squares.first()?));
    let men = Vec::from_iter(diagram.position.board.chars().enumerate().map(|(square, letter)| {
        let is_marked = marked.is_some_and(|ends| ends.contains(&square));
        if is_marked { format!("[{letter}]") } else { format!(" {letter} ") }
    }));
    let mut beside = [turn(&diagram.position), String::new()]
        .into_iter()
        .chain(pointers.iter().map(|pointer| pointer.words.clone()));
    let rows = ('1'..='8').rev().zip(men.chunks(8)).map(|(rank, row)| {
        let words = beside.next().unwrap_or_default();
        format!("{rank} {}   {words}", row.concat()).trim_end().to_owned()
    });
    rows.chain(["   a  b  c  d  e  f  g  h".to_owned(), format!("FEN {}", diagram.fen)]).collect()
}
