//! Static exchange evaluation where neither side may stop recapturing.

use super::{Bitboard, Move, Position, Role, attacks};

impl Position {
    /// The material that the mover nets, in centipawns, once every capture on the target square of
    /// `played` has been made, least valuable attacker first. `played` may be quiet: an offer.
    ///
    /// Pins, and captures on other squares, are not seen.
    #[inline(always)]
    pub fn forced_exchange(&self, played: Move) -> i32 {
        let (mut balance, mut sign) = (0, 1);
        self.walk_exchange(played, |gain| {
            balance += sign * gain;
            sign = -sign;
        });
        balance
    }

    /// The exchange value in ordinary chess, where either side may stop. For the ablation.
    pub(crate) fn optional_exchange(&self, played: Move) -> i32 {
        let mut gains = arrayvec::ArrayVec::<i32, 32>::new();
        self.walk_exchange(played, |gain| gains.push(gain));
        gains[0] - gains[1..].iter().rev().fold(0, |reply, gain| (gain - reply).max(0))
    }

    /// Reports what `played` and then each recapture wins.
    #[inline(always)]
    fn walk_exchange(&self, played: Move, mut won: impl FnMut(i32)) {
        let promotion_gain = |role: Role| role.value() - Role::Pawn.value();
        let to = played.to();
        let victim = if played.is_capture() { self.role_on(to).value() } else { 0 };
        won(victim + played.promotion().map_or(0, promotion_gain));

        let mut standing = played.promotion().unwrap_or(self.role_on(played.from()));
        let mut occupied =
            self.occupied() & !Bitboard::of(played.from()) & !Bitboard::of(played.victim_square());
        let mut attackers = self.attackers(to, occupied) & occupied;
        let mut side = !self.turn;
        loop {
            let own = attackers & self.side(side);
            if own.is_empty() {
                return;
            }
            let cheapest = Role::ALL.into_iter().find(|&role| (own & self.all(role)).is_occupied());
            let role = cheapest.unwrap_or(Role::King);
            occupied ^= Bitboard::of((own & self.all(role)).first());
            attackers |= attacks::bishop(to, occupied) & self.diagonal_sliders()
                | attacks::rook(to, occupied) & self.straight_sliders();
            attackers &= occupied;
            side = !side;
            if role == Role::King && (attackers & self.side(side)).is_occupied() {
                return;
            }
            let promotes = role == Role::Pawn && Bitboard::BACK_RANKS.contains(to);
            won(standing.value() + if promotes { promotion_gain(Role::Queen) } else { 0 });
            standing = if promotes { Role::Queen } else { role };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neither_side_may_stop_recapturing() {
        // Position, move, its value here, and its value in ordinary chess.
        let cases = [
            ("4k3/8/8/3p4/8/8/8/3RK3 w - -", "d1d5", 100, 100),
            ("4k3/8/4p3/3p4/8/8/8/3QK3 w - -", "d1d5", -800, -800),
            // The queen must take the rook, though a second rook stands behind it.
            ("3qk3/8/8/3p4/8/8/3R4/3RK3 w - -", "d2d5", 500, 100),
            // An offer: the pawn drags the queen onto a defended square.
            ("3qk3/8/8/8/8/2PP4/8/4K3 w - -", "d3d4", 800, 0),
            // The king cannot recapture on a defended square.
            ("8/8/4k3/3p4/8/8/3R4/3RK3 w - -", "d2d5", 100, 100),
            ("4k3/8/8/3pP3/8/8/8/4K3 w - d6", "e5d6", 100, 100),
            ("r3k3/1P6/8/8/8/8/8/4K3 w - -", "b7a8q", 1300, 1300),
        ];
        for (fen, text, forced, optional) in cases {
            let position: Position = fen.parse().unwrap();
            let played = position.parse_move(text).unwrap();
            assert_eq!(position.forced_exchange(played), forced, "{fen}");
            assert_eq!(position.optional_exchange(played), optional, "{fen}");
        }
    }
}
