//! Every position survives being written and read.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use slopfish_engine::{Bitboard, Color, Piece, Position, Role};

use crate::rules::perft_cases;

/// Both kings and some other men, placed anywhere that makes a valid position.
fn placements() -> impl Strategy<Value = Position> {
    let man = (select(&Color::ALL), select(&Role::ALL[..5]), 0..64usize);
    (select(&Color::ALL), [0..64usize, 0..64], prop::collection::vec(man, 0..12)).prop_filter_map(
        "not a valid position",
        |(turn, [white, black], men)| {
            let kings = [(Color::White, Role::King, white), (Color::Black, Role::King, black)];
            let placed = |(color, role, index): (Color, Role, usize)| {
                (Piece { color, role }, Bitboard(1 << index).next().unwrap())
            };
            Position::from_pieces(kings.into_iter().chain(men).map(placed), turn).ok()
        },
    )
}

/// These have the castling rights and en passant squares.
fn perft_starts() -> impl Strategy<Value = Position> {
    select(Vec::from_iter(perft_cases().map(|(fen, _)| fen.parse().unwrap())))
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_fen_survives_a_round_trip(
        mut position in prop_oneof![placements(), perft_starts()],
        choices in prop::collection::vec(any::<Index>(), 1..80),
    ) {
        for choice in choices {
            let fen = position.to_string();
            let read: Position = fen.parse().unwrap();
            prop_assert_eq!((&read, read.to_string()), (&position, fen));
            let legal = position.legal_moves();
            if legal.is_empty() {
                break;
            }
            position = position.play(*choice.get(&legal));
        }
    }
}
