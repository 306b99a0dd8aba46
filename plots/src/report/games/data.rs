//! A game as JSON for the page's script. `page/games.js` describes the fields.

use std::collections::BTreeMap;
use std::time::Duration;

use arbiter::{Advantage, Line, Note, Purpose, Scoresheet, Step};
use serde::Serialize;
use serde_json::{Value, json};

use super::plain::{label, title};

/// Safe inside a `<script>` element, which only a `<` could end.
pub fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("plain data").replace('<', "\\u003c")
}

pub fn game(key: &str, players: [usize; 2], sheet: &Scoresheet) -> String {
    let column = |cell: fn(&Note) -> Option<Value>| {
        let cells = Vec::from_iter(sheet.notes.iter().map(cell));
        cells.iter().any(Option::is_some).then(|| Value::from(cells))
    };
    let notes = sheet.notes.iter().enumerate().filter_map(|(plies, it)| Some((plies, note(it)?)));
    let faults = sheet.faults.iter().map(|fault| {
        json!({
            "side": fault.side, "words": fault.words,
            "isForfeit": fault.is_forfeit, "refused": fault.refused,
        })
    });
    let optional = [
        ("finding", sheet.finding.as_deref().map(Value::from)),
        ("turningPoint", sheet.turning_point.map(Value::from)),
        ("scores", column(|it| it.advantage.map(score))),
        ("ownScores", column(|it| it.movers_advantage.map(score))),
        ("depths", column(|it| it.remarks.depth.map(Value::from))),
        ("times", column(|it| it.remarks.spent.map(milliseconds))),
        ("clocks", column(|it| it.remarks.clock.map(milliseconds))),
    ];
    let mut fields = BTreeMap::from([
        ("key", key.into()),
        ("title", title(sheet).into()),
        ("players", json!(players)),
        ("line", line(&sheet.line)),
        ("book", sheet.notes[1..].iter().take_while(|it| it.remarks.is_book).count().into()),
        ("firstClocks", json!(sheet.first_clocks.map(|clock| clock.map(milliseconds)))),
        ("notes", json!(BTreeMap::from_iter(notes))),
        ("faults", faults.collect()),
    ]);
    fields.extend(optional.into_iter().filter_map(|(name, value)| Some((name, value?))));
    json(&fields)
}

/// `None` where there is nothing to say, as for most moves.
fn note(note: &Note) -> Option<Value> {
    let variations = note.variations.iter().map(|(purpose, moves)| {
        let key = match purpose {
            Purpose::Better => "better".to_owned(),
            Purpose::Refutation => "refutation".to_owned(),
            Purpose::Ranked(rank, _) => format!("line{rank}"),
        };
        json!({"key": key, "label": label(*purpose), "line": line(moves)})
    });
    let words = |text: &str| (!text.is_empty()).then(|| Value::from(text));
    let fields = [
        ("mark", words(&note.mark)),
        ("mates", note.mates.as_deref().and_then(words)),
        ("comment", words(&note.remarks.words)),
        ("givenBack", note.remarks.given_back.map(milliseconds)),
        ("variations", (!note.variations.is_empty()).then(|| variations.collect())),
    ];
    let fields = fields.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?)));
    Some(serde_json::Map::from_iter(fields)).filter(|it| !it.is_empty()).map(Value::Object)
}

fn line(line: &Line) -> Value {
    let due = |steps: &[Step]| -> String {
        steps.iter().flat_map(|it| [" ", &it.san, &it.squares]).collect()
    };
    let moves = line.plies.iter().map(|ply| {
        format!("{} {}{}{}", ply.step.san, ply.step.squares, ply.side_effects, due(&ply.due))
    });
    json!({
        "board": line.board, "firstPly": line.first_ply,
        "due": due(&line.due).trim_start(), "moves": Vec::from_iter(moves),
    })
}

fn score(advantage: Advantage) -> Value {
    match advantage {
        Advantage::Centipawns(lead) => lead.into(),
        Advantage::WhiteMates(moves) => format!("+{moves}").into(),
        Advantage::BlackMates(moves) => format!("-{moves}").into(),
    }
}

fn milliseconds(time: Duration) -> Value {
    (time.as_millis() as u64).into()
}
