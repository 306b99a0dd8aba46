//! A game as text, for a browser that runs no scripts.

use arbiter::{Note, Purpose, Scoresheet};
use stats::text::escape_markup as escape;

/// "Game 3: A – B, 1-0 (checkmate)".
pub fn title(sheet: &Scoresheet) -> String {
    let Scoresheet { number, players: [white, black], result, .. } = sheet;
    if sheet.line.plies.is_empty() && sheet.finding.is_some() && result == "*" {
        return format!("Position {number}");
    }
    let ending = sheet.ending.as_ref().map(|ending| format!(" ({ending})")).unwrap_or_default();
    format!("Game {number}: {white} – {black}, {result}{ending}")
}

pub fn label(purpose: Purpose) -> String {
    match purpose {
        Purpose::Better => "Better".to_owned(),
        Purpose::Refutation => "Refutation".to_owned(),
        Purpose::Ranked(rank, None) => format!("Line {rank}"),
        Purpose::Ranked(rank, Some(advantage)) => format!("Line {rank} ({advantage})"),
    }
}

/// It has an anchor for itself, for its end, and for each move with a mark or a line.
pub fn game(place: &str, sheet: &Scoresheet) -> String {
    let (line, end) = (&sheet.line, sheet.line.plies.len());
    let mut text = format!("<p id=\"{place}\"><b>{}.</b>", escape(&title(sheet)));
    text.extend(sheet.finding.iter().map(|finding| format!(" {}.", escape(finding))));
    text.extend(sheet.fen.iter().map(|fen| format!(" From {fen}.")));
    text += "<br>";
    for (plies, note) in sheet.notes.iter().enumerate() {
        let word = plies.checked_sub(1).map(|index| line.word(index)).unwrap_or_default();
        let is_notable =
            !note.mark.is_empty() || note.mates.is_some() || !note.variations.is_empty();
        if is_notable || plies == end {
            text += &format!(
                "<span id=\"{place}/{plies}\">{word}{}{}</span>",
                escape(&note.mark),
                aside(note)
            );
        } else {
            text += &word;
        }
        text.push(' ');
    }
    for fault in &sheet.faults {
        text +=
            &format!("<br><b>{} {}.</b>", escape(&sheet.players[fault.side]), escape(&fault.words));
    }
    text + "</p>\n"
}

fn aside(note: &Note) -> String {
    let lines =
        note.variations.iter().map(|(why, line)| format!("{}: {}", label(*why), line.text()));
    let parts = Vec::from_iter(note.mates.iter().map(|mates| format!("This {mates}")).chain(lines));
    if parts.is_empty() { String::new() } else { format!(" <i>({})</i>", parts.join(". ")) }
}
