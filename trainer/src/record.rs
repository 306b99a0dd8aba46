//! Training positions in bulletformat: 32 bytes each, from the side to move's point of view.

use bulletformat::{BulletFormat, ChessBoard};
use engine::{Bitboard, Color, Piece, Position, Role, Square};

/// The size of one record.
pub const RECORD_BYTES: usize = size_of::<ChessBoard>();

/// Packs a position. `game_tag` goes into the format's spare bytes, so that a game's positions can be
/// held out together even after a shuffle.
pub fn pack(position: &Position, score: i32, white_result: f32, game_tag: u16) -> ChessBoard {
    let [pawns, knights, bishops, rooks, queens, kings] =
        Role::ALL.map(|role| position.all(role).0);
    let [white, black] = Color::ALL.map(|color| position.side(color).0);
    let boards = [white, black, pawns, knights, bishops, rooks, queens, kings];
    let white_score = if position.turn() == Color::White { score } else { -score };
    let mut record =
        ChessBoard::from_raw(boards, position.turn() as usize, white_score as i16, white_result)
            .expect("every occupied square has a role");
    record.extra[..2].copy_from_slice(&game_tag.to_le_bytes());
    record
}

pub fn game_tag(record: &ChessBoard) -> u16 {
    u16::from_le_bytes([record.extra[0], record.extra[1]])
}

/// The record's position, with the side to move as White; `None` if it is not a valid one.
pub fn unpack(record: &ChessBoard) -> Option<Position> {
    let nibbles = u128::from_le_bytes(record.pcs);
    // Roles 6 and 7 do not exist, and only they have both of these bits.
    let unknown_role = (nibbles >> 2) & (nibbles >> 1) & (u128::MAX / 15) != 0;
    if record.occ.count_ones() > 32 || record.result > 2 || unknown_role {
        return None;
    }
    let piece = |(index, square): (usize, Square)| {
        let code = usize::from(record.pcs[index / 2] >> (4 * (index % 2)));
        (Piece { color: Color::ALL[code >> 3 & 1], role: Role::ALL[code & 7] }, square)
    };
    Position::from_pieces(Bitboard(record.occ).enumerate().map(piece), Color::White).ok()
}

/// The records as a file holds them.
pub fn to_bytes(records: &[ChessBoard]) -> &[u8] {
    ChessBoard::as_bytes_slice(records)
}

/// One record of a file, unchecked.
pub fn from_bytes(bytes: &[u8; RECORD_BYTES]) -> ChessBoard {
    let (occ, pcs, [score0, score1, result, ksq, opp_ksq, extra @ ..]): (
        [u8; 8],
        [u8; 16],
        [u8; 8],
    ) = (
        std::array::from_fn(|at| bytes[at]),
        std::array::from_fn(|at| bytes[8 + at]),
        std::array::from_fn(|at| bytes[24 + at]),
    );
    let (occ, score) = (u64::from_le_bytes(occ), i16::from_le_bytes([score0, score1]));
    ChessBoard { occ, pcs, score, result, ksq, opp_ksq, extra }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::Index;

    use super::*;

    fn check_round_trip(position: &Position, score: i32, tag: u16) {
        let mover = position.turn();
        let record = from_bytes(to_bytes(&[pack(position, score, 1.0, tag)]).try_into().unwrap());
        let result = f32::from(mover == Color::White);
        assert_eq!((record.score.into(), record.result(), game_tag(&record)), (score, result, tag));

        let read = unpack(&record).unwrap();
        let upright =
            |board: Bitboard| if mover == Color::White { board.0 } else { board.0.swap_bytes() };
        assert_eq!(read.side(Color::White).0, upright(position.side(mover)));
        assert_eq!(
            Role::ALL.map(|role| read.all(role).0),
            Role::ALL.map(|role| upright(position.all(role)))
        );
    }

    proptest! {
        #![proptest_config(crate::seeded(200))]

        #[test]
        fn a_position_round_trips_as_its_mover_sees_it(
            game in prop::collection::vec((any::<Index>(), -9999..9999, 1u16..), 1..200),
        ) {
            let mut position = Position::default();
            for (choice, score, tag) in game {
                check_round_trip(&position, score, tag);
                let legal = position.legal_moves();
                if legal.is_empty() {
                    break;
                }
                position = position.play(*choice.get(&legal));
            }
        }

        #[test]
        fn any_record_keeps_its_bytes(bytes: [u8; RECORD_BYTES]) {
            prop_assert_eq!(to_bytes(&[from_bytes(&bytes)]).to_vec(), bytes);
        }
    }
}
