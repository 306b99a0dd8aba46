//! The board against published counts, against shakmaty, and against its own slow definitions.

use std::collections::BTreeSet;

use shakmaty::fen::Fen;
use shakmaty::{CastlingMode, Chess, EnPassantMode, Position as _};
use slopfish_engine::{CaptureTest, Color, Ending, Game, Position};

fn game(fen: &str, moves: &str) -> Game {
    let mut game = Game::new(fen.parse().unwrap());
    for text in moves.split_whitespace() {
        game.play(game.position().parse_move(text).unwrap());
    }
    game
}

pub fn perft_cases() -> impl Iterator<Item = (&'static str, &'static str)> {
    let lines = include_str!("../data/perft.epd").lines().filter(|line| !line.starts_with('#'));
    lines.filter_map(|line| line.split_once(" ;"))
}

#[test]
fn every_perft_count_matches() {
    assert_eq!(perft_cases().count(), 67);
    for (fen, counts) in perft_cases() {
        let position: Position = fen.parse().unwrap();
        for count in counts.split(" ;") {
            let (depth, lines) = count[1..].split_once(' ').unwrap();
            assert_eq!(position.perft(depth.parse().unwrap()).to_string(), lines, "{fen} {count}");
        }
    }
}

#[test]
fn a_million_positions_agree_with_shakmaty_and_with_the_slow_capture_test() {
    let mut random = fastrand::Rng::with_seed(2026);
    let starts: Vec<&str> = perft_cases().map(|(fen, _)| fen).collect();
    let (mut positions, mut verdicts) = (0, Vec::<CaptureTest>::new());
    while positions < 1_000_000 {
        let fen = if random.bool() { starts[0] } else { random.choice(&starts).unwrap() };
        let mut ours: Position = fen.parse().unwrap();
        let mut theirs: Chess =
            fen.parse::<Fen>().unwrap().into_position(CastlingMode::Standard).unwrap();
        for ply in 0..100 {
            let captures = theirs.capture_moves();
            assert_eq!(ours.must_capture(), !captures.is_empty(), "{ours}");
            assert_eq!(ours.must_capture(), ours.must_capture_by_definition(), "{ours}");
            assert_eq!(ours.in_check(), theirs.is_check(), "{ours}");
            if !verdicts.contains(&ours.capture_test()) {
                verdicts.push(ours.capture_test());
            }

            let expected = if captures.is_empty() { theirs.legal_moves() } else { captures };
            let name = |legal: &shakmaty::Move| legal.to_uci(CastlingMode::Standard).to_string();
            let legal = ours.legal_moves();
            let names: BTreeSet<String> = legal.iter().map(ToString::to_string).collect();
            assert_eq!(
                (legal.len(), names),
                (expected.len(), expected.iter().map(name).collect()),
                "{ours}"
            );
            positions += 1;

            if ply % 8 == 0 {
                let fen = Fen::from_position(&theirs, EnPassantMode::Legal).to_string();
                assert_eq!(ours.to_string(), fen);
                // Covers the incremental keys, checks and pins too.
                assert_eq!(ours, fen.parse().unwrap());
            }
            let Some(played) = random.choice(legal) else { break };
            theirs.play_unchecked(
                *expected.iter().find(|legal| name(legal) == played.to_string()).unwrap(),
            );
            ours = ours.play(played);
        }
    }
    assert_eq!(verdicts.len(), 7, "every path of the capture test is taken: {verdicts:?}");
}

#[test]
fn mate_outranks_the_fifty_move_draw() {
    let fen = "7k/8/6K1/8/8/8/8/R7 w - - 99 80";
    assert_eq!(game(fen, "a1a8").ending(), Some(Ending::Checkmate { winner: Color::White }));
    assert_eq!(game(fen, "a1a7").ending(), Some(Ending::FiftyMoves));
}

#[test]
fn an_en_passant_square_counts_only_if_the_capture_is_legal() {
    // e7e5 uncovers a check that d5xe6 would not answer, so that position is the first of three.
    let shuffle = "e7e5 h4h3 d8c7 h3h4 c7d8 h4h3 d8c7 h3h4";
    let start = "3bk3/4p3/8/3P4/7K/8/8/8 b - - 0 1";
    assert_eq!(game(start, shuffle).ending(), None);
    assert_eq!(game(start, &format!("{shuffle} c7d8")).ending(), Some(Ending::Repetition));

    let key = |fen: &str| fen.parse::<Position>().unwrap().key();
    assert_ne!(key("4k3/8/8/4pP1K/8/8/8/8 w - e6"), key("4k3/8/8/4pP1K/8/8/8/8 w - -"));
}

#[test]
fn dead_material_and_stalemate_are_draws() {
    for (fen, ending) in [
        ("4k3/8/8/8/8/8/8/4KN2 w - -", Some(Ending::InsufficientMaterial)),
        ("2b1k3/8/8/8/8/8/8/4KB2 w - -", Some(Ending::InsufficientMaterial)),
        ("1b2k3/8/8/8/8/8/8/4KB2 w - -", None),
        ("4k3/8/8/8/8/8/8/3NKN2 w - -", None),
        ("7k/5Q2/6K1/8/8/8/8/8 b - -", Some(Ending::Stalemate)),
    ] {
        assert_eq!(game(fen, "").ending(), ending, "{fen}");
    }
}

#[test]
fn a_mangled_fen_is_refused_or_gives_a_position_that_can_be_played() {
    let mut random = fastrand::Rng::with_seed(5);
    let starts: Vec<&str> = perft_cases().map(|(fen, _)| fen).collect();
    let mut accepted = 0;
    for _ in 0..50_000 {
        let mut fen: Vec<char> = random.choice(&starts).unwrap().chars().collect();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..fen.len());
            fen[at] = *random
                .choice(&[
                    'p', 'P', 'k', 'K', 'Q', 'r', 'N', 'b', 'w', '1', '3', '6', '9', '/', ' ', '-',
                    'é',
                ])
                .unwrap();
        }
        if let Ok(position) = fen.iter().collect::<String>().parse::<Position>() {
            assert_eq!(
                position.must_capture(),
                position.must_capture_by_definition(),
                "{position}"
            );
            position.perft(2);
            accepted += 1;
        }
    }
    assert!(accepted > 1000, "{accepted}");
}
