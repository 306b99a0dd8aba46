//! Which moves the mate search tries, and how promising each looks before it is made.

use super::numbers::{Branch, Numbers};
use crate::board::{Bitboard, Color, Move, Position, Role, Square, attacks};
use crate::search::tunables;

/// A move that leaves the defender free has about this many replies.
const FREE_REPLIES: u32 = 24;

/// The work of mating after one defence, judged by the king's room and the attacker's force.
#[inline(always)]
fn work_per_defence(position: &Position, attacker: Color, attacked: Bitboard) -> u32 {
    let king = position.king(!attacker);
    let flights = attacks::king(king) & !position.side(!attacker) & !attacked;
    let is_home = king.rank() == (!attacker).relative_rank(0);
    let lacks_queen = position.pieces(attacker, Role::Queen).is_empty();
    let work = tunables::mate_work_base()
        + tunables::mate_work_flight() * flights.len() as i32
        + tunables::mate_work_home() * i32::from(is_home)
        + tunables::mate_work_no_queen() * i32::from(lacks_queen);
    // Obstacles compound.
    (work + work * work / 32) as u32
}

/// Lists every legal move of the defender.
#[inline(always)]
pub fn list_defences(position: &Position, branches: &mut Vec<Branch>) {
    let threats = position.threats();
    let mut work = work_per_defence(position, !position.turn(), threats);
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

/// Lists the attacker's captures, or else its checks and offers; with `all`, its other moves too.
#[inline(always)]
pub fn list_attacks(position: &Position, all: bool, branches: &mut Vec<Branch>) {
    let (us, threats) = (position.turn(), position.threats());
    let work = work_per_defence(position, us, position.attacks_of(us));
    let mut list = |played, replies: u32, toll: i32| {
        let numbers = Numbers::open(work * replies / 100, 1);
        branches.push(Branch {
            played,
            numbers,
            toll: (tunables::mate_toll() + toll) as u16,
            plies: 0,
        });
    };
    if position.must_capture() {
        return position
            .for_each_capture(|capture| list(capture, tunables::mate_capture_percent() as u32, 0));
    }
    let exposed = position.side(us) & threats & !position.all(Role::King);
    let (discoverers, king) = (position.discoverers(), position.king(!us));
    let check_squares = position.check_squares();
    position.for_each_quiet(
        threats,
        #[inline(always)]
        |quiet| {
            let checks = check_squares.are_reached_by(position, quiet)
                || discoverers.contains(quiet.from())
                || quiet.promotion().is_some();
            let offer = Offer::of(position, quiet, threats, exposed);
            if checks && offer.takers == 0 {
                list(quiet, tunables::mate_check_percent() as u32, 0);
            } else if offer.takers > 0 {
                let toll = tunables::mate_toll_no_check() * i32::from(!checks)
                    + tunables::mate_toll_distance() * distance(quiet.to(), king)
                    + tunables::mate_toll_waiting() * i32::from(!threats.contains(quiet.to()))
                    + tunables::mate_toll_recapture() * i32::from(offer.is_supported);
                list(quiet, offer.takers * tunables::mate_offer_percent() as u32, toll);
            } else if all {
                list(quiet, FREE_REPLIES * 100, 0);
            }
        },
    );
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

/// In king's moves.
#[inline(always)]
fn distance(from: Square, to: Square) -> i32 {
    from.file().abs_diff(to.file()).max(from.rank().abs_diff(to.rank())) as i32
}
