//! Both clocks of a game, by move.

use std::path::Path;
use std::time::Duration;

use arbiter::{SavedGames, Scoresheet};
use stats::text;

use super::kind::Chart;
use crate::draw::{Axis, Caption, Colour, Figure, Mark, Panel, Shape, Symbol};

pub const STEM: &str = "clocks";
const SIDES: [(Symbol, &str); 2] =
    [(Symbol(Shape::Dot, Colour::Blue), "White"), (Symbol(Shape::Square, Colour::Orange), "Black")];
const FLAG: Symbol = Symbol(Shape::Cross, Colour::Ink);
/// With more, symbols would hide the line.
const MOST_SYMBOLS: usize = 24;
/// Of the games lost on time, so many are drawn unasked.
const MOST_LOSSES: usize = 4;
const METHOD: &str = "Each clock is read after its side’s move, with any increment. Moves from the \
    opening book take no time.";

/// The charts of the games in `folder` that have these `numbers`, and of the first that were lost
/// on time. If that leaves none, it draws the first game where one `is_due`.
pub fn of_saved(
    folder: &Path,
    numbers: &[usize],
    is_due: bool,
) -> Result<Vec<Chart>, store::Error> {
    let games = SavedGames::of(folder);
    let mut listed = games.list()?;
    listed.sort_by_key(|game| game.number);
    let losses = listed.iter().filter(|game| game.is_lost_on_time).take(MOST_LOSSES);
    let mut wanted = Vec::from_iter(losses.map(|game| game.number).chain(numbers.iter().copied()));
    wanted.extend(listed.first().filter(|_| is_due && wanted.is_empty()).map(|game| game.number));
    let mut sheets = Vec::new();
    if !wanted.is_empty() {
        games.read(|number| wanted.contains(&number), |sheet| sheets.push(sheet))?;
    }
    sheets.sort_by_key(|sheet| sheet.number);
    let chart = |it: &Scoresheet| Some(Chart::new(&format!("{STEM}-{}", it.number), figure(it)?));
    Ok(sheets.iter().filter_map(chart).collect())
}

/// `None` for a game that has no clocks.
pub fn figure(sheet: &Scoresheet) -> Option<Figure> {
    // White's move is drawn at its number, and Black's half a move later.
    let place = |index: usize| (sheet.line.first_ply as f64 + index as f64 + 1.0) / 2.0;
    let readings = [0, 1].map(|side| {
        let is_own =
            |index: usize| (sheet.line.first_ply % 2 + index as u64 + 1) % 2 == side as u64;
        let own = sheet.notes.iter().enumerate().skip(1).filter(|(index, _)| is_own(*index));
        let read = own.filter_map(|(index, note)| Some((index, note.remarks.clock?)));
        let book_plies = sheet.notes.iter().skip(1).take_while(|note| note.remarks.is_book).count();
        let all = sheet.first_clocks[side].map(|clock| (book_plies, clock)).into_iter().chain(read);
        Vec::from_iter(all.map(|(index, clock)| (place(index), clock.as_secs_f64())))
    });
    let flagged = sheet.faults.iter().find(|fault| fault.is_on_time).map(|fault| fault.side);
    if readings.iter().all(|own| own.len() < 2 - usize::from(flagged.is_some())) {
        return None;
    }

    let names = sheet.players.each_ref().map(|name| text::name(name));
    let end = place(sheet.notes.len());
    let (mut marks, mut legend) = (Vec::new(), Vec::new());
    for (side, (own, (symbol, colour))) in readings.iter().zip(SIDES).enumerate() {
        let flag = (flagged == Some(side) && !own.is_empty()).then_some((end, 0.0));
        marks.push(Mark::Line(own.iter().copied().chain(flag).collect(), symbol.1));
        let shown = own.iter().step_by(own.len().div_ceil(MOST_SYMBOLS).max(1));
        marks.extend(
            shown.map(|&at| Mark::Symbol(at, symbol)).chain(flag.map(|at| Mark::Symbol(at, FLAG))),
        );
        let lacking = if own.is_empty() { ", no clock" } else { "" };
        legend.push((symbol, format!("{} ({colour}{lacking})", names[side])));
    }
    legend.extend(flagged.map(|_| (FLAG, "Out of time".to_owned())));

    let lasts = [0, 1].into_iter().filter(|&side| flagged != Some(side)).filter_map(|side| {
        Some(format!(
            "{} s left for {}",
            text::significant(readings[side].last()?.1, 2),
            names[side]
        ))
    });
    let left = Vec::from_iter(lasts).join(" and ");
    let with = if left.is_empty() { left } else { format!(", with {left}") };
    let (number, moves) = (sheet.number, place(sheet.notes.len() - 1).floor());
    let title = match flagged {
        Some(side) => {
            format!("{} lost game {number} on time at move {}{with}", names[side], end.floor())
        }
        None => format!("Game {number} ended at move {moves}{with}"),
    };
    let ending = sheet.ending.as_ref().map(|ending| format!(" ({ending})")).unwrap_or_default();
    let mut x = Axis::linear("Move", [place(0), end]);
    x.ticks.retain(|&(at, _)| at >= 1.0 && at.fract() == 0.0);
    x.ticks.iter_mut().for_each(|(at, label)| *label = at.to_string());
    let longest = marks.iter().flat_map(Mark::points).map(|at| at.1).fold(0.0, f64::max);
    // A floor just below zero keeps a flag clear of the axis.
    let y = Axis::linear("Time left (seconds)", [-longest * 1e-3, longest]);
    Some(Figure {
        title,
        subtitle: format!("The result was {}{ending}.", sheet.result),
        legend,
        x,
        panels: vec![Panel::new(y, 520, marks)],
        caption: Caption {
            notes: Vec::from_iter(given_back(sheet)),
            ..Caption::of(METHOD.to_owned())
        },
    })
}

fn given_back(sheet: &Scoresheet) -> Option<String> {
    let each = sheet.notes.iter().filter_map(|note| note.remarks.given_back);
    let total = each.fold(Duration::ZERO, Duration::saturating_add);
    let words = text::duration(total.as_millis() as u64);
    (!total.is_zero()).then(|| format!("Other programs took {words}, which was not charged."))
}
