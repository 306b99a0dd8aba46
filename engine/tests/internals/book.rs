//! Polyglot's format, against shakmaty's keys, and the embedded book.

use std::collections::HashSet;

use shakmaty::uci::UciMove;
use shakmaty::zobrist::Zobrist64;
use shakmaty::{CastlingMode, Chess, EnPassantMode, Position};
use slopfish_engine::Game;
use slopfish_engine::book::{Book, BookEntry, key};

/// The format counts an en passant square if a pawn stands beside, pinned or not.
fn reference_key(position: &Chess) -> u64 {
    position.zobrist_hash::<Zobrist64>(EnPassantMode::PseudoLegal).0
}

fn play(game: &mut Game, reference: &mut Chess, text: &str) {
    game.play(game.position().parse_move(text).unwrap());
    reference.play_unchecked(text.parse::<UciMove>().unwrap().to_move(reference).unwrap());
    assert_eq!(key(game), reference_key(reference), "{}", game.position());
}

#[test]
fn keys_are_polyglots_and_every_move_survives_an_entry() {
    assert_eq!(key(&Game::default()), 0x463b_9618_1691_fc9c);
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..300 {
        let (mut game, mut reference) = (Game::default(), Chess::default());
        for _ in 0..120 {
            let Some(played) = random.choice(game.position().legal_moves()) else { break };
            let book = Book::new(vec![BookEntry::new(&game, played, 7)]);
            assert_eq!(book.advice(&game).moves, [(played, 7)]);
            play(&mut game, &mut reference, &played.to_string());
        }
    }
}

#[test]
fn a_pinned_pawn_beside_a_double_step_counts_in_the_key() {
    // The step uncovers a check, which taking en passant would not end.
    let fen = "2b4k/3p4/8/4P3/8/7K/8/8 b - -";
    let setup = fen.parse::<shakmaty::fen::Fen>().unwrap();
    let mut reference = setup.into_position(CastlingMode::Standard).unwrap();
    let mut game = Game::new(fen.parse().unwrap());
    play(&mut game, &mut reference, "d7d5");
    assert_ne!(key(&game), key(&Game::new(game.position().clone())));
}

#[test]
fn castling_is_written_as_the_king_taking_its_rook() {
    let game = Game::new("4k3/8/8/8/8/8/8/4K2R w K -".parse().unwrap());
    let entry = BookEntry::new(&game, game.position().parse_move("e1g1").unwrap(), 1);
    assert_eq!(Book::new(vec![entry]).as_bytes()[8..], [1, 7, 0, 1, 0, 0, 0, 0]);
}

#[test]
fn every_entry_of_the_embedded_book_is_a_legal_move_in_a_position_that_games_reach() {
    let book = Book::embedded();
    let keys =
        book.as_bytes().chunks(16).map(|entry| u64::from_be_bytes(entry[..8].try_into().unwrap()));
    let mut unreached: HashSet<u64> = keys.collect();
    assert!(unreached.len() > 10_000 && book.as_bytes().len() < 1_000_000);
    // A position without a move to play may lie between two that have one.
    let mut games = vec![(Game::default(), 0)];
    while let Some((game, gap)) = games.pop() {
        let advice = book.advice(&game);
        assert_eq!(advice.faults, [""; 0]);
        let gap = match unreached.remove(&key(&game)) {
            true => 0,
            false if advice.moves.is_empty() && gap < 1 => gap + 1,
            false => continue,
        };
        for played in game.position().legal_moves() {
            let mut next = Game::new(game.position().clone());
            next.play(played);
            games.push((next, gap));
        }
    }
    assert_eq!(unreached.len(), 0);
}
