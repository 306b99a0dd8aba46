//! Hands out a node's legal moves, most promising first, generating them only when needed.

use super::history::{History, PieceTo};
use super::tunables;
use crate::board::{Bitboard, CheckSquares, Move, Position, Role};

const FIRST: i32 = 1 << 21;
const QUEEN_PROMOTION: i32 = 1 << 17;

/// Whether the search treats a capture as compulsory in `position`, below the root.
#[inline(always)]
pub fn is_forced(position: &Position) -> bool {
    position.must_capture() && tunables::ablate_rule_below_root() == 0
}

/// The material that `played` nets on its target square.
#[inline(always)]
pub fn exchange(position: &Position, played: Move) -> i32 {
    if tunables::ablate_exchange() == 0 {
        position.forced_exchange(played)
    } else {
        position.optional_exchange(played)
    }
}

/// What orders the quiet moves of one node.
#[derive(Clone, Copy)]
pub struct QuietContext {
    pub threats: Bitboard,
    pub checks: CheckSquares,
    pub killer: Move,
    /// The moves one and two plies ago.
    pub recent: [PieceTo; 2],
}

impl QuietContext {
    /// For a node with no quiet moves.
    pub const UNUSED: Self = Self {
        threats: Bitboard::EMPTY,
        checks: CheckSquares::NONE,
        killer: Move::NONE,
        recent: [PieceTo::NONE; 2],
    };

    /// Whether `quiet` puts a piece where the opponent must take it.
    #[inline(always)]
    pub fn is_offer(&self, quiet: Move) -> bool {
        self.threats.contains(quiet.to())
    }

    #[inline(always)]
    pub fn history(&self, history: &History, position: &Position, quiet: Move) -> i32 {
        let piece_to = PieceTo::of(position, quiet);
        history.quiet(position, self.threats, quiet).get()
            + history.continuation(self.recent[0], piece_to).get()
            + history.continuation(self.recent[1], piece_to).get()
    }

    #[inline(always)]
    pub fn reward(&self, history: &History, position: &Position, quiet: Move, bonus: i32) {
        history.quiet(position, self.threats, quiet).reward(bonus);
        for earlier in self.recent {
            history.continuation(earlier, PieceTo::of(position, quiet)).reward(bonus);
        }
    }
}

/// A move in the low 16 bits with its priority above, so that one maximum finds the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Ranked(i32);

impl Ranked {
    #[inline(always)]
    fn new(priority: i32, ranked: Move) -> Self {
        Self((priority >> 7 << 16) | i32::from(ranked.bits()))
    }

    #[inline(always)]
    fn played(self) -> Move {
        Move::from_bits(self.0 as u16)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    HashMove,
    GenerateQuiets,
    Listed,
}

/// The listed moves of every node on a thread's path, with the deepest node's last. They would
/// take most of the thread's stack if each node kept room for the most moves that there can be.
pub struct MoveStack(Vec<Ranked>);

impl Default for MoveStack {
    /// With room for most paths, since growing leaves scraps in each thread's share of the heap.
    fn default() -> Self {
        Self(Vec::with_capacity(640))
    }
}

impl MoveStack {
    #[inline(always)]
    pub fn height(&self) -> usize {
        self.0.len()
    }

    /// Drops what was listed since the stack had this `height`. Each node does so as it ends.
    #[inline(always)]
    pub fn unwind(&mut self, height: usize) {
        self.0.truncate(height);
    }
}

/// Its moves are the top of a [`MoveStack`].
pub struct Picker {
    stage: Stage,
    hash_move: Move,
    first: usize,
}

impl Picker {
    /// A picker with the legal captures, in no order yet.
    #[inline(always)]
    pub fn with_captures(stack: &mut MoveStack, position: &Position) -> Self {
        let first = stack.height();
        if position.must_capture() {
            position.for_each_capture_by_victim(
                #[inline(always)]
                |capture| stack.0.push(Ranked::new(0, capture)),
            );
        }
        Self { stage: Stage::Listed, hash_move: Move::NONE, first }
    }

    /// The only legal move, if the rule leaves just one of the listed captures.
    #[inline(always)]
    pub fn single_reply(&self, stack: &MoveStack, position: &Position) -> Option<Move> {
        match stack.0[self.first..] {
            [only] if is_forced(position) => Some(only.played()),
            _ => None,
        }
    }

    /// Ranks the listed captures. The hash move will come first, but only if it is legal here.
    #[inline(always)]
    pub fn order(
        &mut self,
        stack: &mut MoveStack,
        position: &Position,
        history: &History,
        hash_move: Move,
    ) {
        self.hash_move = hash_move;
        let list = &mut stack.0[self.first..];
        if list.len() < 2 {
            return;
        }
        for slot in list {
            let capture = slot.played();
            let priority = if capture == hash_move {
                FIRST
            } else {
                let material =
                    exchange(position, capture) + position.role_on(capture.to()).value() / 4;
                material * tunables::capture_ordering() + history.capture(position, capture).get()
            };
            *slot = Ranked::new(priority, capture);
        }
    }

    /// Adds the quiet moves. They are generated only if the hash move does not settle the node.
    #[inline(always)]
    pub fn add_quiets(&mut self) {
        self.stage = Stage::HashMove;
    }

    /// Adds the promotions to a queen that win material.
    #[inline(always)]
    pub fn add_safe_queenings(&self, stack: &mut MoveStack, position: &Position) {
        position.for_each_quiet(position.threats(), |quiet| {
            if quiet.promotion() == Some(Role::Queen) && exchange(position, quiet) > 0 {
                stack.0.push(Ranked::new(QUEEN_PROMOTION, quiet));
            }
        });
    }

    /// Drops the listed moves that `keep` refuses.
    #[inline(always)]
    pub fn retain(&self, stack: &mut MoveStack, keep: impl Fn(Move) -> bool) {
        let (list, mut kept) = (&mut stack.0[self.first..], 0);
        for index in 0..list.len() {
            let ranked = list[index];
            list[kept] = ranked;
            kept += usize::from(keep(ranked.played()));
        }
        stack.unwind(self.first + kept);
    }

    #[inline(always)]
    pub fn next(
        &mut self,
        stack: &mut MoveStack,
        position: &Position,
        history: &History,
        context: &QuietContext,
    ) -> Option<Move> {
        if self.stage == Stage::HashMove {
            self.stage = Stage::GenerateQuiets;
            if position.is_legal_quiet(self.hash_move, context.threats) {
                return Some(self.hash_move);
            }
        }
        if self.stage == Stage::GenerateQuiets {
            self.stage = Stage::Listed;
            self.generate_quiets(stack, position, history, context);
        }
        self.next_listed(stack)
    }

    #[inline(always)]
    fn next_listed(&self, stack: &mut MoveStack) -> Option<Move> {
        let list = &stack.0[self.first..];
        let (mut best_index, mut best) = (0, *list.first()?);
        for (index, &ranked) in list.iter().enumerate().skip(1) {
            (best_index, best) =
                std::hint::select_unpredictable(ranked > best, (index, ranked), (best_index, best));
        }
        stack.0.swap_remove(self.first + best_index);
        Some(best.played())
    }

    #[inline(always)]
    fn generate_quiets(
        &self,
        stack: &mut MoveStack,
        position: &Position,
        history: &History,
        context: &QuietContext,
    ) {
        let first = stack.height();
        position.for_each_quiet(
            context.threats,
            #[inline(always)]
            |quiet| {
                if quiet != self.hash_move {
                    stack.0.push(Ranked::new(0, quiet));
                }
            },
        );
        for slot in &mut stack.0[first..] {
            let quiet = slot.played();
            let mut priority = context.history(history, position, quiet);
            priority += tunables::killer_ordering() * i32::from(quiet == context.killer);
            priority += QUEEN_PROMOTION * i32::from(quiet.promotion() == Some(Role::Queen));
            if context.is_offer(quiet) {
                priority += exchange(position, quiet) * tunables::offer_ordering();
            } else if context.checks.are_reached_by(position, quiet) {
                priority += tunables::check_ordering();
            }
            *slot = Ranked::new(priority, quiet);
        }
    }
}
