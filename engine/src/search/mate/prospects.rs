//! Which moves the mate search tries, and how promising each looks before it is made.

use super::numbers::{Branch, Numbers};
use crate::board::{Bitboard, Color, Move, Position, Role, attacks};
use crate::search::tunables;

/// A move that leaves the defender free has about this many replies.
const FREE_REPLIES: u32 = 24;

/// What the attacker wants to force.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    Mate,
    /// Its own stalemate, or whatever else ends the game without a loss.
    Stalemate,
}

impl Goal {
    /// The work of reaching the goal after one defence. `threats` is [`Position::threats`].
    #[inline(always)]
    fn work_per_defence(self, position: &Position, attacker: Color, threats: Bitboard) -> u32 {
        let cornered = if self == Self::Mate { !attacker } else { attacker };
        let attacked =
            if cornered == position.turn() { threats } else { position.attacks_of(!cornered) };
        let work = match self {
            Self::Mate => work_of_mating(position, cornered, attacked),
            Self::Stalemate => work_of_shedding(position, cornered, attacked),
        };
        // Obstacles compound.
        (work + work * work / 32) as u32
    }

    /// Lists every legal move of the defender.
    #[inline(always)]
    pub fn list_defences(self, position: &Position, branches: &mut Vec<Branch>) {
        let threats = position.threats();
        let mut work = self.work_per_defence(position, !position.turn(), threats);
        if !position.must_capture() {
            work = work * tunables::mate_evasion_percent() as u32 / 100;
        }
        let numbers = Numbers::open(tunables::mate_escape_work() as u32, work);
        let list = |played| branches.push(Branch { played, numbers, toll: 0, plies: 0 });
        if position.must_capture() {
            position.for_each_capture(list);
        } else {
            position.for_each_quiet(threats, list);
        }
    }

    /// Lists the attacker's captures, or else its offers and, for a mate, its checks. With `all`,
    /// it lists the other moves too.
    #[inline(always)]
    pub fn list_attacks(self, position: &Position, all: bool, branches: &mut Vec<Branch>) {
        let (us, threats) = (position.turn(), position.threats());
        let work = self.work_per_defence(position, us, threats);
        let mut list = |played, replies: u32, toll: i32| {
            let numbers = Numbers::open(work * replies / 100, 1);
            let toll = (tunables::mate_toll() + toll) as u16;
            branches.push(Branch { played, numbers, toll, plies: 0 });
        };
        if position.must_capture() {
            let replies = tunables::mate_capture_percent() as u32;
            return position.for_each_capture(|capture| list(capture, replies, 0));
        }
        let exposed = position.side(us) & threats & !position.all(Role::King);
        let discoverers = position.discoverers();
        let check_squares = position.check_squares(position.turn());
        position.for_each_quiet(
            threats,
            #[inline(always)]
            |quiet| {
                let checks = check_squares.are_reached_by(position, quiet)
                    || discoverers.contains(quiet.from())
                    || quiet.promotion().is_some();
                let offer = Offer::of(position, quiet, threats, exposed);
                if offer.takers > 0 {
                    let toll = tunables::mate_toll_recapture() * i32::from(offer.is_supported)
                        + self.toll(position, quiet, checks, threats);
                    list(quiet, offer.takers * tunables::mate_offer_percent() as u32, toll);
                } else if checks && self == Self::Mate {
                    list(quiet, tunables::mate_check_percent() as u32, 0);
                } else if all {
                    list(quiet, FREE_REPLIES * 100, 0);
                }
            },
        );
    }

    /// How little an `offer` seems to do for the goal.
    #[inline(always)]
    fn toll(self, position: &Position, offer: Move, checks: bool, threats: Bitboard) -> i32 {
        let us = position.turn();
        match self {
            Self::Mate => {
                tunables::mate_toll_no_check() * i32::from(!checks)
                    + tunables::mate_toll_distance() * offer.to().distance(position.king(!us))
                    + tunables::mate_toll_waiting() * i32::from(!threats.contains(offer.to()))
            }
            Self::Stalemate => {
                tunables::stalemate_toll_distance() * offer.to().distance(position.king(us))
                    + tunables::stalemate_toll_piece()
                        * i32::from(position.role_on(offer.from()) != Role::Pawn)
            }
        }
    }
}

/// It is judged by the room of the `defender`'s king and by the attacker's force.
#[inline(always)]
fn work_of_mating(position: &Position, defender: Color, attacked: Bitboard) -> i32 {
    let king = position.king(defender);
    let flights = attacks::king(king) & !position.side(defender) & !attacked;
    let is_home = king.rank() == defender.relative_rank(0);
    let lacks_queen = position.pieces(!defender, Role::Queen).is_empty();
    tunables::mate_work_base()
        + tunables::mate_work_flight() * flights.len() as i32
        + tunables::mate_work_home() * i32::from(is_home)
        + tunables::mate_work_no_queen() * i32::from(lacks_queen)
}

/// It is judged by the men that `side` must still lose, and by the room that its king would have.
#[inline(always)]
fn work_of_shedding(position: &Position, side: Color, attacked: Bitboard) -> i32 {
    let pawns = position.pieces(side, Role::Pawn);
    let blocked = pawns & position.side(!side).advanced(!side);
    let pieces = position.side(side) & !pawns & !position.all(Role::King);
    let flights = attacks::king(position.king(side)) & !blocked & !attacked;
    tunables::stalemate_work_base()
        + tunables::stalemate_work_piece() * pieces.len() as i32
        + tunables::stalemate_work_pawn() * (pawns ^ blocked).len() as i32
        + tunables::stalemate_work_flight() * flights.len() as i32
}

/// The captures that a quiet move would make compulsory. Pins are ignored, as it is only a guide.
#[derive(Default)]
struct Offer {
    takers: u32,
    /// Whether the attacker would have to take back.
    is_supported: bool,
}

impl Offer {
    /// `exposed` are the mover's men that are attacked already.
    #[inline(always)]
    fn of(position: &Position, quiet: Move, threats: Bitboard, exposed: Bitboard) -> Self {
        let (us, from, to) = (position.turn(), quiet.from(), quiet.to());
        let (left, landed) = (Bitboard::of(from), Bitboard::of(to));
        let occupied = position.occupied() ^ left | landed;
        let (ours, king) = (position.side(us) ^ left, position.king(!us));
        let mut victims = exposed | landed & threats;
        if exposed.contains(from) {
            // The man may have screened another, or its own new square.
            let in_line = attacks::of(us, Role::Queen, from, occupied);
            victims = victims ^ left | in_line & (ours | landed);
        }
        let mut offer = Self::default();
        if position.role_on(from) == Role::Pawn && from.index() ^ to.index() == 16 {
            let beside = (landed.east() | landed.west()) & position.pieces(!us, Role::Pawn);
            offer.takers += beside.len() as u32;
        }
        for victim in victims {
            let attackers = position.attackers(victim, occupied);
            let is_supported = (attackers & ours).is_occupied();
            for taker in attackers & position.side(!us) {
                if taker != king || !is_supported {
                    offer.takers += 1;
                    offer.is_supported |= is_supported;
                }
            }
        }
        offer
    }
}
