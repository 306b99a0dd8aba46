//! A game as a reader is shown it: its positions, what its record says, and what an analysis found.

mod diagram;
mod line;
mod saved;

use std::time::Duration;

pub use diagram::{Diagram, Purpose};
pub use line::{Line, Ply, Step};
pub use saved::{Listing, SavedGames};
use shakmaty::{Chess, Color, Position};

use crate::clock::Clock;
use crate::pgn::Remarks;
use crate::rules::Game;
use crate::text::excerpt;
use crate::usage::GameUsage;
use crate::{Advantage, Review, Subject, TimeControl};

/// One game.
#[derive(Clone, Debug)]
pub struct Scoresheet {
    /// The number by which it is known everywhere.
    pub number: usize,
    /// White's name and Black's.
    pub players: [String; 2],
    /// `1-0`, `0-1`, `1/2-1/2` or `*`.
    pub result: String,
    /// How it ended, such as "checkmate", if its record says.
    pub ending: Option<String>,
    /// Where it begins, unless that is the usual start.
    pub fen: Option<String>,
    /// Its moves.
    pub line: Line,
    /// One for each position, from the first. Each but the first is about the move that led there.
    pub notes: Vec<Note>,
    /// White's clock and Black's before the first move.
    pub first_clocks: [Option<Duration>; 2],
    /// Each rule or limit that was broken in it, and any loss on time.
    pub faults: Vec<Fault>,
    /// What an analysis concluded.
    pub finding: Option<String>,
    /// The index in `notes` of the move that decided it.
    pub turning_point: Option<usize>,
}

/// What is known of one move, and of the position after it.
#[derive(Clone, Debug, Default)]
pub struct Note {
    /// From the game's record.
    pub remarks: Remarks,
    /// The score in those remarks, from White's side.
    pub movers_advantage: Option<Advantage>,
    /// The score that an analysis gave.
    pub advantage: Option<Advantage>,
    /// `?`, `??` or nothing.
    pub mark: String,
    /// Such as "allows a mate in 2".
    pub mates: Option<String>,
    /// The lines that an analysis gives here.
    pub variations: Vec<(Purpose, Line)>,
}

/// Something that one side did wrong.
#[derive(Clone, Debug)]
pub struct Fault {
    /// 0 for White, and 1 for Black.
    pub side: usize,
    /// Continues a sentence that starts with its name.
    pub words: String,
    /// Whether it ended the game, in the last position.
    pub is_forfeit: bool,
    /// Whether its clock ran out.
    pub is_on_time: bool,
    /// The squares of the move that was refused there.
    pub refused: Option<String>,
}

impl Scoresheet {
    fn of(game: &Subject) -> Self {
        let (start, moves) = (&game.played.start, &game.played.moves);
        let note = |position: usize| {
            let remarks = Remarks::read(game.comments_at(position));
            let mover = start.turn() ^ position.is_multiple_of(2);
            let movers_advantage = remarks.score.map(|score| Advantage::of(score, mover));
            Note { remarks, movers_advantage, ..Note::default() }
        };
        let mut sheet = Self {
            number: game.number().unwrap_or_default(),
            players: game.players(),
            result: game.result(),
            ending: game.ending(),
            fen: (*start != Chess::default()).then(|| crate::position::fen(start)),
            line: Line::play(start, moves),
            notes: (0..=moves.len()).map(note).collect(),
            first_clocks: [None; 2],
            faults: faults(game),
            finding: None,
            turning_point: None,
        };
        if let Some(last) = sheet.notes.last_mut()
            && sheet.ending.as_ref() == Some(&last.remarks.words)
        {
            last.remarks.words.clear();
        }
        Color::ALL.into_iter().for_each(|side| sheet.wind_clock(game, side));
        sheet
    }

    /// What a scoresheet calls the engine that a summary calls `name`.
    pub fn name(name: &str) -> String {
        excerpt(&crate::pgn::as_tag_value(name))
    }

    /// An analysed game or position.
    pub fn reviewed(review: &Review) -> Self {
        let moves = review.moves.iter().map(|judged| judged.san.as_str());
        let mut sheet = Self::of(&review.subject_with(line::read_moves(&review.start(), moves)));
        sheet.annotate(review);
        sheet
    }

    /// Equal for a game and for the scoresheet of its review.
    pub fn identity(&self) -> String {
        let moves: String = self.line.plies.iter().map(|ply| ply.step.san.as_str()).collect();
        format!("{:?} {} {} {moves}", self.players, self.result, self.line.board)
    }

    /// Takes on what an analysis found in `reviewed`, which has the same identity.
    pub fn learn_from(&mut self, reviewed: &Self) {
        (self.finding, self.turning_point) = (reviewed.finding.clone(), reviewed.turning_point);
        for (note, learned) in self.notes.iter_mut().zip(&reviewed.notes) {
            let (remarks, movers_advantage) = (note.remarks.clone(), note.movers_advantage);
            *note = Note { remarks, movers_advantage, ..learned.clone() };
        }
    }

    fn annotate(&mut self, review: &Review) {
        let mut position = review.start();
        self.finding = Some(review.finding());
        self.turning_point = review.turning_point().map(|index| index + 1);
        self.notes[0].advantage = review.first_advantage;
        if review.moves.is_empty() {
            self.notes[0].variations = diagram::best_lines(review, &position);
        }
        for (note, judged) in self.notes[1..].iter_mut().zip(&review.moves) {
            (note.advantage, note.mates) = (judged.advantage, judged.mates());
            note.mark.clone_from(&judged.mark);
            note.variations = diagram::variations(judged, &mut position);
        }
    }

    /// Where the record gives each move's time but no clock, works out the clock.
    fn wind_clock(&mut self, game: &Subject, side: Color) {
        let own_tag = side.fold_wb("WhiteTimeControl", "BlackTimeControl");
        let control = game.tag(own_tag).or(game.tag("TimeControl")).and_then(|it| it.parse().ok());
        let Some(control @ TimeControl::Clock { base, .. }) = control else { return };
        self.first_clocks[index_of(side)] = Some(base);
        let book_plies = self.notes[1..].iter().take_while(|note| note.remarks.is_book).count();
        let mut opening = Game::new(&game.played.start);
        game.played.moves[..book_plies].iter().for_each(|&played| opening.play(played));
        let mut clock = Clock::new(control, &opening, side);
        let first = 1 + book_plies + usize::from(opening.position.turn() != side);
        for Note { remarks, .. } in self.notes.iter_mut().skip(first).step_by(2) {
            let (Some(spent), None) = (remarks.spent, remarks.clock) else { return };
            clock.charge(spent);
            remarks.clock = Some(clock.left);
        }
    }
}

fn index_of(side: Color) -> usize {
    side.fold_wb(0, 1)
}

fn faults(game: &Subject) -> Vec<Fault> {
    let mut faults = Vec::new();
    if let Some(how) = game.forfeit() {
        let position = game.played.game().position;
        let side = index_of(game.loser().unwrap_or(position.turn()));
        let detail = game.tag("Fault").map(|detail| format!(": {}", excerpt(detail)));
        let words = format!("forfeited {how}{}", detail.unwrap_or_default());
        let refused =
            game.tag("FaultMove").and_then(|text| Some(Step::read(&position, text)?.squares));
        faults.push(Fault { side, words, is_forfeit: true, is_on_time: how == "on time", refused });
        if game.result() == "*" {
            faults.push(Fault { side: 1 - side, ..faults[0].clone() });
        }
    }
    for side in Color::ALL {
        let usage = GameUsage::from_tags(side, |name| game.tag(name)).flatten();
        faults.extend(usage.into_iter().flat_map(|it| it.violations).map(|(resource, seen)| {
            let words = format!("{}: {seen}", resource.offence());
            Fault {
                side: index_of(side),
                words,
                is_forfeit: false,
                is_on_time: false,
                refused: None,
            }
        }));
    }
    faults
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sheet(pgn: &str) -> Scoresheet {
        Scoresheet::of(&Subject::read(pgn.as_bytes(), "test").next().unwrap().unwrap())
    }

    #[test]
    fn clocks_follow_from_the_times_where_the_record_has_none() {
        let clocks = |pgn: &str| {
            let notes = sheet(&format!("[TimeControl \"10+1\"]\n{pgn}")).notes;
            Vec::from_iter(notes.iter().map(|note| Some(note.remarks.clock?.as_secs())))
        };
        let timed = clocks("1. a3 {book} h6 {+0.10/3 2s} 2. a4 {3s} h5 {4s} *");
        assert_eq!(timed, [None, None, Some(9), Some(8), Some(6)]);
        let told = clocks("1. a3 {5s} {[%clk 0:00:07]} h6 {5s} {[%clk 0:00:08]} *");
        assert_eq!(told, [None, Some(7), Some(8)]);
    }

    #[test]
    fn a_forfeit_has_its_side_its_move_and_the_captures_that_were_due() {
        let sheet = sheet(
            "[Result \"0-1\"][Ending \"declined_capture\"][Fault \"played Nf3\"][FaultMove \"Nf3\"]\n\
             1. e4 {+0.20/1 1s} d5 {+0.30/1 1s} {declined capture} 0-1",
        );
        let [Fault { side: 0, words, refused, .. }] = &sheet.faults[..] else { panic!() };
        assert_eq!(words, "forfeited by declining a capture: played Nf3");
        assert_eq!(refused.as_deref(), Some("g1f3"));
        assert_eq!(sheet.line.plies[1].due[0].san, "exd5");
        assert_eq!(sheet.notes[2].movers_advantage, Some(Advantage::Centipawns(-30)));
        assert_eq!(sheet.notes[2].remarks.words, "");
    }
}
