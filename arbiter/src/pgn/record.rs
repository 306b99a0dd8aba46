//! A match's games as PGN. The tags hold all that a summary needs, so the PGN is the only log.

use shakmaty::san::SanPlus;
use shakmaty::{ByColor, Chess, Color, KnownOutcome, Position};

use super::RawGame;
use crate::clock::Timing;
use crate::play::PlayedGame;
use crate::position::fen;
use crate::rules::move_number;
use crate::text::excerpt;
use crate::usage::GameUsage;
use crate::{Ending, Incident, SearchReport, StartPosition, TimeControl};

const LINE_WIDTH: usize = 79;

/// What a summary needs of a game.
#[derive(Clone, Debug, PartialEq)]
pub struct GameRecord {
    /// From 1. The first engine has White in odd games.
    pub number: u32,
    pub winner: Option<Color>,
    pub ending: Ending,
    pub incident: Option<Incident>,
    /// Equal for games with the same start, moves and ending. It is 0 until the game is read back.
    pub fingerprint: u64,
    /// `None` for a side that was not measured.
    pub usage: ByColor<Option<GameUsage>>,
}

impl GameRecord {
    /// Which engine has `color` in game `number`.
    pub fn engine_with(color: Color, number: u32) -> usize {
        usize::from(color.is_white() == number.is_multiple_of(2))
    }

    /// 1 if the pairing's first engine won, −1 if it lost, and otherwise 0.
    pub fn first_engines_lead(&self) -> i32 {
        self.winner.map_or(0, |winner| [1, -1][Self::engine_with(winner, self.number)])
    }

    /// Whether both sides forfeited it, so that neither scores.
    pub fn is_void(&self) -> bool {
        self.winner.is_none() && matches!(self.ending, Ending::Crash | Ending::Hang)
    }

    pub fn read(game: &RawGame) -> Option<Self> {
        let number = game.tag("Round")?.parse().ok().filter(|&number| number > 0)?;
        let ending = Ending::from_tag(game.tag("Ending")?)?;
        let winner = match game.tag("Result")? {
            "*" if matches!(ending, Ending::Crash | Ending::Hang) => None,
            result => result.parse::<KnownOutcome>().ok()?.winner(),
        };
        let at_fault = |to_move| Self::engine_with(winner.map_or(to_move, Color::other), number);
        let incident = match game.tag("FaultFEN") {
            None => None,
            Some(fen) => Some(Incident {
                game: number,
                engine: at_fault(fen.parse::<StartPosition>().ok()?.0.turn()),
                ending,
                fen: fen.to_owned(),
                played: game.tag("FaultMove").map(excerpt),
                captures: game.tag("FaultCaptures")?.split_whitespace().map(excerpt).collect(),
                detail: excerpt(game.tag("Fault")?),
            }),
        };
        let used_by = |color| GameUsage::from_tags(color, |name| game.tag(name));
        let usage = ByColor { white: used_by(Color::White)?, black: used_by(Color::Black)? };
        Some(Self { number, winner, ending, incident, fingerprint: game.fingerprint(), usage })
    }
}

pub fn render(
    played: &PlayedGame,
    event: &str,
    names: ByColor<&str>,
    controls: ByColor<TimeControl>,
) -> String {
    let record = &played.record;
    let result = KnownOutcome::from_winner(record.winner).to_string();
    let result = if record.is_void() { "*".to_owned() } else { result };
    let mut tags = vec![
        ("Event", format!("Forced-capture {event}")),
        ("Site", "?".to_owned()),
        ("Date", jiff::Timestamp::now().strftime("%Y.%m.%d").to_string()),
        ("Round", record.number.to_string()),
        ("White", names.white.to_owned()),
        ("Black", names.black.to_owned()),
        ("Result", result.clone()),
    ];
    if played.game.start != Chess::default() {
        tags.extend([("SetUp", "1".to_owned()), ("FEN", fen(&played.game.start))]);
    }
    if controls.white == controls.black && matches!(controls.white, TimeControl::Clock { .. }) {
        tags.push(("TimeControl", controls.white.to_string()));
    } else {
        tags.push(("WhiteTimeControl", controls.white.to_string()));
        tags.push(("BlackTimeControl", controls.black.to_string()));
    }
    tags.push(("PlyCount", played.game.moves.len().to_string()));
    tags.push(("Termination", termination(record.ending).to_owned()));
    let ending = serde_json::to_string(&record.ending).expect("a plain name");
    tags.push(("Ending", ending.replace('"', "")));
    if let Some(incident) = &record.incident {
        tags.push(("Fault", incident.detail.clone()));
        tags.push(("FaultFEN", incident.fen.clone()));
        tags.extend(incident.played.clone().map(|played| ("FaultMove", played)));
        tags.push(("FaultCaptures", incident.captures.join(" ")));
    }
    let used_by = |color| record.usage[color].iter().flat_map(move |usage| usage.tags(color));
    let tags = tags.into_iter().map(|(name, value)| (name.to_owned(), value));

    let tags = tags.chain(Color::ALL.into_iter().flat_map(used_by));
    let text: String = tags.map(|(name, value)| tag_line(&name, &value)).collect();
    text + "\n" + &wrap(movetext(played).into_iter().chain([result])) + "\n\n"
}

pub fn tag_line(name: &str, value: &str) -> String {
    let value = as_tag_value(value).replace('\\', "\\\\").replace('"', "\\\"");
    format!("[{name} \"{value}\"]\n")
}

/// A bracket after a quote would look like the end of the tag to a lenient reader.
pub fn as_tag_value(text: &str) -> String {
    if text.contains('"') { text.replace(']', ")") } else { text.to_owned() }
}

/// The nearest of the standard's values.
fn termination(ending: Ending) -> &'static str {
    match ending {
        Ending::AdjudicatedLoss | Ending::AdjudicatedDraw => "adjudication",
        Ending::TimeLoss => "time forfeit",
        Ending::Crash | Ending::Hang => "abandoned",
        _ if ending.is_violation() => "rules infraction",
        _ => "normal",
    }
}

fn movetext(played: &PlayedGame) -> Vec<String> {
    let mut position = played.game.start.clone();
    let mut words = Vec::new();
    let book_plies = played.game.moves.len() - played.reports.len();
    let comments = std::iter::repeat_n(("{book}".to_owned(), None), book_plies);
    let timings = played.timings.iter().map(clock_comment);
    let comments = comments.chain(played.reports.iter().map(comment).zip(timings));
    for (&played, (comment, clock)) in played.game.moves.iter().zip(comments) {
        // After a comment, Black's move needs its number too.
        words.push(move_number(&position));
        words.push(SanPlus::from_move_and_play_unchecked(&mut position, played).to_string());
        words.push(comment);
        words.extend(clock);
    }
    words.push(format!("{{{}}}", played.record.ending));
    words
}

/// `{+0.35/15 0.412s}`, as Cute Chess writes it.
fn comment(report: &SearchReport) -> String {
    let search = match (report.score, report.depth) {
        (Some(score), Some(depth)) => format!("{score}/{depth} "),
        (Some(score), None) => format!("{score} "),
        (None, _) => String::new(),
    };
    format!("{{{search}{:.3}s}}", report.elapsed.as_secs_f64())
}

/// `{[%clk 0:00:59.588] [%givenback 0.204]}`. It is a comment of its own, since scripts read the other.
fn clock_comment(timing: &Timing) -> Option<String> {
    let clock = timing.left.map(|left| {
        let (seconds, milliseconds) = (left.as_secs(), left.subsec_millis());
        let (hours, minutes) = (seconds / 3600, seconds / 60 % 60);
        format!("[%clk {hours}:{minutes:02}:{:02}.{milliseconds:03}]", seconds % 60)
    });
    let given_back = (timing.given_back.as_millis() > 0)
        .then(|| format!("[%givenback {:.3}]", timing.given_back.as_secs_f64()));
    let commands = Vec::from_iter(clock.into_iter().chain(given_back));
    (!commands.is_empty()).then(|| format!("{{{}}}", commands.join(" ")))
}

pub fn wrap(words: impl Iterator<Item = String>) -> String {
    let (mut text, mut line_start) = (String::new(), 0);
    for word in words {
        if text.len() - line_start + 1 + word.len() > LINE_WIDTH {
            text.push('\n');
            line_start = text.len();
        } else if !text.is_empty() {
            text.push(' ');
        }
        text += &word;
    }
    text
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use proptest::prelude::*;
    use proptest::sample::Index;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::pgn::Reader;
    use crate::rules::{self, Game};

    fn any_game() -> impl Strategy<Value = Game> {
        prop::collection::vec(any::<Index>(), 0..200).prop_map(|choices| {
            let mut game = Game::new(&Chess::default());
            for choice in choices {
                let moves = rules::legal_moves(&game.position);
                if !moves.is_empty() {
                    game.play(*choice.get(&moves));
                }
            }
            game
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 100,
            rng_seed: RngSeed::Fixed(17),
            failure_persistence: None,
            ..Default::default()
        })]

        #[test]
        fn any_game_round_trips(
            game in any_game(),
            number in 1_u32..,
            white_wins: Option<bool>,
            name in r#"[é\\"\[{;% x]{12}"#,
        ) {
            let winner = white_wins.map(Color::from_white);
            let (ending, usage) = (Ending::TimeLoss, ByColor::default());
            let record =
                GameRecord { number, winner, ending, incident: None, fingerprint: 0, usage };
            let reports = vec![SearchReport::default(); game.moves.len()];
            let [left, given_back] = [59_588, 204].map(Duration::from_millis);
            let timings = vec![Timing { left: Some(left), given_back }; game.moves.len()];
            let played = PlayedGame { record, game, reports, timings };
            let names = ByColor::new_with(|_| &name[..]);
            let text = render(&played, "match", names, ByColor::new_with(|_| TimeControl::Nodes(1)));

            let read = Reader::new(text.as_bytes()).next().unwrap().unwrap();
            let record = GameRecord { fingerprint: read.fingerprint(), ..played.record };
            prop_assert_eq!(GameRecord::read(&read), Some(record), "{}", text);
            prop_assert_eq!(read.tag("White"), Some(&name[..]));
            let mut replayed = Game::new(&read.start().unwrap());
            for word in read.moves() {
                replayed.play(rules::read_move(&replayed.position, word).ok().unwrap());
            }
            prop_assert_eq!(replayed.moves, played.game.moves);
        }

        #[test]
        fn any_fen_round_trips(game in any_game()) {
            let written = fen(&game.position);
            let read: StartPosition = written.parse().unwrap();
            prop_assert_eq!(read.to_string(), written);
            prop_assert_eq!(rules::legal_moves(&read.0), rules::legal_moves(&game.position));
        }
    }
}
