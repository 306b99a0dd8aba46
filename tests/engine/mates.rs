//! The engine sees forced mates and stalemates, and claims none that the arbiter's rules refute.

use arbiter::{Ending, Game, legal_moves, read_uci_move};
use shakmaty::fen::Fen;
use shakmaty::uci::UciMove;
use shakmaty::{CastlingMode, EnPassantMode};

use crate::support::{Session, word_after};

/// Black mates in 6 by offers alone, which alpha-beta does not see in 60 million nodes.
const OFFERS: &str = "rnbq1bnr/p1pppk1p/1p6/6p1/8/2P3P1/PP1PPPBP/RNBQK2R b KQ - 2 6";
/// The capture that looks best is mated at once.
const ONE_DEFENCE: &str = "1nbqkb1r/1p1pp2p/2p5/4n1p1/3NP3/RpP5/3PN1PP/2BQKB1R w Kk - 1 12";
/// Kg6 or Kf7 mates in 2, with no capture and no pawn move.
const ROOK_ENDING: &str = "7k/8/5K2/8/8/8/8/R7 w - -";

fn suite() -> impl Iterator<Item = &'static str> {
    include_str!("../fixtures/mates.epd").lines().filter(|line| !line.starts_with('#'))
}

fn game(fen: &str, moves: &str) -> Game {
    let start = fen.parse::<Fen>().unwrap().into_position(CastlingMode::Standard).unwrap();
    let mut game = Game::new(&start);
    for text in moves.split_whitespace() {
        let played = read_uci_move(&game.position, text).unwrap();
        assert!(legal_moves(&game.position).contains(&played), "{text} in {fen}: {moves}");
        game.play(played);
    }
    game
}

/// The last `info` of a search.
fn search(engine: &mut Session, game: &Game, limits: &str) -> String {
    let start = Fen::from_position(&game.start, EnPassantMode::Legal);
    let moves = game.moves.iter().map(|&played| format!(" {}", UciMove::from_standard(played)));
    let command = format!("position fen {start} moves{}\ngo {limits}", moves.collect::<String>());
    engine.ask(&command, "bestmove").into_iter().nth_back(1).unwrap()
}

fn mate_in(info: &str) -> Option<i32> {
    info.contains("score mate").then(|| word_after(info, "mate").parse().unwrap())
}

/// Plays the engine's mate in `moves` against every defence. Returns the mates on the board.
fn replay_attack(engine: &mut Session, game: &Game, moves: i32) -> usize {
    assert_eq!(game.ending(), None, "the defence drew: {:?}", game.moves);
    let info = search(engine, game, &format!("mate {moves} nodes 20000000"));
    let claimed = mate_in(&info).filter(|claimed| (1..=moves).contains(claimed));
    let claimed = claimed.unwrap_or_else(|| panic!("no mate in {moves}: {:?}: {info}", game.moves));
    let played = read_uci_move(&game.position, word_after(&info, "pv")).unwrap();
    assert!(legal_moves(&game.position).contains(&played));
    let mut game = game.clone();
    game.play(played);
    replay_defences(engine, &game, claimed - 1)
}

fn replay_defences(engine: &mut Session, game: &Game, moves: i32) -> usize {
    if game.ending() == Some(Ending::Checkmate) {
        return 1;
    }
    assert!(game.ending().is_none() && moves > 0, "the mate is false: {:?}", game.moves);
    let defences = legal_moves(&game.position).into_iter();
    defences
        .map(|defence| {
            let mut game = game.clone();
            game.play(defence);
            replay_attack(engine, &game, moves)
        })
        .sum()
}

/// Searches `game`, and replays whatever mate is claimed, for either side.
fn checked_claim(engine: &mut Session, game: &Game, limits: &str) -> Option<i32> {
    let claim = mate_in(&search(engine, game, limits))?;
    let mates = match claim {
        1.. => replay_attack(engine, game, claim),
        _ => replay_defences(engine, game, -claim),
    };
    assert!(mates > 0);
    Some(claim)
}

#[test]
fn each_mate_is_found_and_holds_against_every_defence() {
    for (index, fen) in suite().chain([OFFERS]).enumerate() {
        let threads = [1, 1, 1, 4][index % 4];
        let mut engine = Session::start(&format!("setoption name Threads value {threads}"));
        // Several threads search in no fixed order, so they get as long as they need.
        let limits = if threads > 1 { "mate 30 nodes 20000000" } else { "nodes 400000" };
        let claim = checked_claim(&mut engine, &game(fen, ""), limits);
        assert!(claim > Some(0), "{fen}: {claim:?}");
    }
}

#[test]
fn a_move_that_allows_a_string_of_offers_is_seen_to_lose() {
    let before = "rnbq1bnr/p1pppk1p/1p6/6p1/8/2P3P1/PP1PPP1P/RNBQKB1R w KQ - 1 6";
    let mut engine = Session::start("");
    let info = search(&mut engine, &game(before, ""), "nodes 200000 searchmoves f1g2");
    assert!(mate_in(&info).is_some_and(|moves| moves < 0), "{info}");
}

#[test]
fn a_known_mate_is_not_claimed_once_the_fifty_moves_come_first() {
    let mut engine = Session::start("");
    for (clock, expected) in [(0, Some(2)), (97, Some(2)), (98, None), (99, None), (0, Some(2))] {
        let game = game(&format!("{ROOK_ENDING} {clock} 80"), "");
        for limits in ["nodes 20000", "mate 2"] {
            assert_eq!(checked_claim(&mut engine, &game, limits), expected, "{clock}, {limits}");
        }
    }
    // The table now holds mates in 3 that a count of 96 leaves no time for.
    let longer = "6k1/8/8/4K3/8/8/8/R7 w - -";
    let known = checked_claim(&mut engine, &game(&format!("{longer} 0 80"), ""), "nodes 200000");
    assert!(known == Some(3), "{known:?}");
    let late = game(&format!("{longer} 96 80"), "");
    assert_eq!(checked_claim(&mut engine, &late, "nodes 200000"), None);
}

#[test]
fn a_known_mate_is_not_claimed_through_a_third_repetition() {
    let mut engine = Session::start("");
    let mates_in_two = |engine: &mut Session, game: &Game| {
        let claim = checked_claim(engine, game, "nodes 20000 searchmoves f6g6");
        claim == Some(2)
    };
    assert!(mates_in_two(&mut engine, &game(ROOK_ENDING, "")));
    // The same position, but Kg6 Kg8 would be the third visit to the start.
    let shuffle = "a1b1 g8h8 b1a1 h8g8 g6f6 g8h8";
    let repeated = game("6k1/8/6K1/8/8/8/8/R7 w - - 0 1", shuffle);
    assert!(!mates_in_two(&mut engine, &repeated));
    assert!(checked_claim(&mut engine, &repeated, "nodes 50000") > Some(0));
}

#[test]
fn a_mate_score_comes_with_its_whole_line_or_as_a_bound() {
    let mut engine = Session::start("setoption name Hash value 8");
    let mut whole_lines = 0;
    let ending = (1..=20).map(|step| ("8/8/7r/1K6/3k4/8/8/8 b - - 33 59", step * 5000));
    for (fen, nodes) in ending.chain(suite().map(|fen| (fen, 100_000))) {
        let command = format!("ucinewgame\nposition fen {fen}\ngo nodes {nodes}");
        for info in engine.ask(&command, "bestmove") {
            if let Some(moves) = mate_in(&info).filter(|_| !info.contains("bound")) {
                let line = game(fen, info.split_once(" pv ").unwrap().1);
                assert_eq!(line.ending(), Some(Ending::Checkmate), "{fen}: {info}");
                assert_eq!(line.moves.len().div_ceil(2), moves.unsigned_abs() as usize);
                whole_lines += 1;
            }
        }
    }
    assert!(whole_lines > 20, "{whole_lines}");
}

#[test]
fn a_score_from_an_unfinished_iteration_is_a_bound() {
    let mut engine = Session::start("setoption name Hash value 1");
    let mut bounds = 0;
    for fen in ["8/8/8/3k4/3r4/1K6/8/8 w - - 11 53", OFFERS, ONE_DEFENCE] {
        for nodes in (2000..20_000).step_by(1000) {
            let command = format!("ucinewgame\nposition fen {fen}\ngo nodes {nodes}");
            let [.., complete, last, _] = &engine.ask(&command, "bestmove")[..] else { panic!() };
            let claim = |info: &str| {
                let score = info.split(" score ").nth(1).unwrap().split(" nodes").next().unwrap();
                (score.to_owned(), info.split_once(" pv ").unwrap().1.to_owned())
            };
            assert!(last.contains("bound") || claim(last) == claim(complete), "{last}");
            assert!(mate_in(last) != Some(-6) || last.contains("lowerbound"), "{last}");
            bounds += usize::from(last.contains("bound"));
        }
    }
    assert!(bounds > 5, "{bounds}");
}

#[test]
fn a_short_search_neither_claims_nor_plays_a_mate_that_it_may_avoid() {
    let mut engine = Session::start("");
    for nodes in 167..400 {
        engine.send("ucinewgame");
        let info = search(&mut engine, &game(ONE_DEFENCE, ""), &format!("nodes {nodes}"));
        assert_eq!(mate_in(&info), None, "{info}");
        let after = game(ONE_DEFENCE, word_after(&info, "pv"));
        assert_ne!(mate_in(&search(&mut engine, &after, "depth 1")), Some(1), "{info}");
    }
}

#[test]
fn go_mate_answers_once_it_is_settled_either_way() {
    let mut engine = Session::start("");
    let mut settle = |fen, limits| mate_in(&search(&mut engine, &game(fen, ""), limits));
    assert!(matches!(settle(OFFERS, "mate 6"), Some(1..=6)));
    assert_eq!(settle(ROOK_ENDING, "mate 2"), Some(2));
    assert_ne!(settle(ROOK_ENDING, "mate 1"), Some(1));
    assert_ne!(settle(ROOK_ENDING, "mate 2 searchmoves a1a2"), Some(2));
    for limits in ["mate 1", "mate 2"] {
        assert_eq!(settle("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -", limits), None);
    }
}

/// Plays the engine's way out against every defence. Returns the stalemates on the board.
fn replay_escape(engine: &mut Session, game: &Game) -> usize {
    let is_escaping = game.moves.len().is_multiple_of(2);
    if let Some(ending) = game.ending() {
        assert!(ending != Ending::Checkmate || !is_escaping, "it was mated: {:?}", game.moves);
        return usize::from(ending == Ending::Stalemate);
    }
    assert!(game.moves.len() < 64, "the escape has no end: {:?}", game.moves);
    let mut moves = legal_moves(&game.position);
    if is_escaping && moves.len() > 1 {
        let info = search(engine, game, "nodes 120000");
        assert!(!info.contains(" -"), "the draw is gone: {:?}: {info}", game.moves);
        let chosen = read_uci_move(&game.position, word_after(&info, "pv")).unwrap();
        moves.retain(|legal| *legal == chosen);
    }
    let outcomes = moves.into_iter().map(|played| {
        let mut game = game.clone();
        game.play(played);
        replay_escape(engine, &game)
    });
    outcomes.sum()
}

#[test]
fn a_side_far_behind_gives_away_its_moves_and_is_stalemated() {
    for fen in [
        "rn1q4/p2b4/5n1b/1p1pp2k/1P3p2/P4P2/2PPP3/R1BQKB2 w Q - 2 18",
        "2bqk3/2p1p2r/3p3n/1P3p1p/8/5PPN/RB2P2P/4KB1R b K - 2 13",
        "5b2/5k1r/1pp2n2/4r1p1/2P1p3/8/3PKP2/2B1QB2 w - - 2 21",
        "r3kb2/p3p1pr/5p1n/1p6/1P3P1P/7N/P2PP3/R1B1K3 w Qq - 0 13",
    ] {
        assert!(replay_escape(&mut Session::start(""), &game(fen, "")) > 0, "{fen}");
    }
}

#[test]
fn bishop_and_knight_mate_within_the_fifty_moves() {
    let mut engine = Session::start("uci");
    for fen in ["8/6k1/8/8/8/4K3/8/2N4B w - -", "8/8/3K4/8/8/6n1/5b2/4k3 b - -"] {
        let mut game = game(fen, "");
        while game.ending().is_none() {
            let info = search(&mut engine, &game, "nodes 50000");
            game.play(read_uci_move(&game.position, word_after(&info, "pv")).unwrap());
        }
        assert_eq!(game.ending(), Some(Ending::Checkmate), "{fen}");
    }
}

#[test]
fn a_board_full_of_queens_does_not_swamp_the_first_iteration() {
    let mut engine = Session::start("uci");
    let fen = "k3B2q/5n2/KBbNq3/QrQQQq1N/2n2R1Q/1q1qQ1q1/1bq1Qrq1/1RqQQ3 w - -";
    let answer = engine.ask(&format!("position fen {fen}\ngo depth 1 nodes 1000000"), "bestmove");
    let info = &answer[answer.len() - 2];
    assert_eq!(word_after(info, "depth"), "1");
    assert!(word_after(info, "nodes").parse::<u64>().unwrap() < 100_000, "{info}");
}
