//! The mate search: depth-first proof-number search over checks and offers.
//!
//! An offer must be taken, so a string of them can mate a side that is far ahead in material and
//! never has a free move. The main search gives such lines up, since they look ever worse. This one
//! ignores material, and goes wherever the defender has the fewest choices.
//!
//! It tries every defence, so a proof is a true mate, though perhaps not the shortest. A side that
//! is far behind uses the same search to give away all its moves, and so be stalemated.

mod numbers;
mod prospects;
mod table;

pub use numbers::Branch;
use numbers::{Numbers, Tally, Verdict};
pub use prospects::Goal;
pub use table::ProofTable;

use super::tunables;
use super::worker::Worker;
use crate::board::{Move, Position, Role};
use crate::score::{MAX_PLY, Score};
use crate::simd::Isa;

/// No proof is longer, in plies.
const LONGEST_PROOF: usize = 63;
/// Room for the moves along most paths.
const USUAL_BRANCHES: usize = 256;

/// What one call of the mate search is to settle.
#[derive(Clone, Copy)]
pub struct Quest {
    goal: Goal,
    /// The ply by which the goal must stand on the board.
    last_ply: usize,
    /// Whether the attacker tries every move, so that a failure shows that there is no mate in time.
    is_exhaustive: bool,
    /// The thread's node count at which to give up.
    last_node: u64,
}

/// What the mate search found for the side to move.
pub enum Finding {
    /// The goal is forced, so the position is worth at least `score`.
    Proof {
        score: Score,
        first: Move,
    },
    /// None of the moves that it tries can reach the goal.
    NoProof,
    Unsettled,
}

impl<I: Isa> Worker<'_, I> {
    /// A quest for `goal` by forcing moves from `ply`, in about `nodes` more nodes.
    pub fn forcing_quest(&self, goal: Goal, ply: usize, nodes: u64) -> Quest {
        let last_ply = (ply + LONGEST_PROOF).min(MAX_PLY - 1);
        Quest { goal, last_ply, is_exhaustive: false, last_node: self.nodes + nodes }
    }

    /// A quest for any mate in `moves` from the root. `None` if no proof can be that long.
    pub fn exhaustive_quest(&self, moves: i32, nodes: u64) -> Option<Quest> {
        let last_ply = 2 * moves as usize - 1;
        let last_node = self.nodes + nodes;
        let quest = Quest { goal: Goal::Mate, last_ply, is_exhaustive: true, last_node };
        (last_ply <= LONGEST_PROOF).then_some(quest)
    }

    /// Whether a side that can expect `score` should look for its own stalemate.
    #[inline(always)]
    pub fn longs_for_stalemate(&self, score: Score) -> bool {
        score.0 < -tunables::stalemate_deficit()
            && !score.is_mate()
            && self.nodes > tunables::stalemate_min_search() as u64
    }

    /// Pursues the quest for the side to move, taking up where earlier calls left off.
    pub fn seek_proof(&mut self, position: &Position, ply: usize, quest: &Quest) -> Finding {
        let mut limit = Numbers::UNLIMITED;
        if !quest.is_exhaustive {
            limit.win = tunables::mate_hopeless_work() as u32;
        }
        self.branches().reserve(USUAL_BRANCHES);
        let verdict = self.prove::<true>(position, ply, limit, quest);
        let score = match quest.goal {
            Goal::Mate => -Score::mated_at(ply + usize::from(verdict.plies)),
            Goal::Stalemate => Score::DRAW,
        };
        match verdict.numbers {
            Numbers::WON => Finding::Proof { score, first: verdict.best },
            Numbers::LOST => Finding::NoProof,
            _ => Finding::Unsettled,
        }
    }

    /// Makes the line from `ply` the proof's longest, as far as the table still holds it.
    pub fn adopt_proof(&mut self, position: &Position, ply: usize, first: Move, quest: &Quest) {
        let (mut line, mut position) = (vec![first], position.play(first));
        while ply + line.len() < MAX_PLY
            && let key =
                self.proof_key(position.key(), position.halfmove_clock(), ply + line.len(), quest)
            && let Some(verdict) = self.proofs.probe(key ^ role_salt(line.len() % 2 == 0))
            && position.legal_moves().contains(&verdict.best)
        {
            line.push(verdict.best);
            position = position.play(verdict.best);
        }
        self.set_line(ply, &line);
    }

    /// Searches `position` until its numbers reach `limit`, or the quest's nodes are spent.
    fn prove<const ATTACKS: bool>(
        &mut self,
        position: &Position,
        ply: usize,
        limit: Numbers,
        quest: &Quest,
    ) -> Verdict {
        self.isa.enter(
            #[inline(always)]
            move || {
                let key = self.proof_key(position.key(), position.halfmove_clock(), ply, quest)
                    ^ role_salt(ATTACKS);
                let (first, nodes_before) = (self.branches().len(), self.nodes);
                // The root may be held to some of its moves, which the table must not know of.
                let is_root = ply == 0;
                let known = self.proofs.probe(key).filter(|_| !is_root);
                if let Some(known) = known.filter(|known| known.numbers.reach(limit)) {
                    return known;
                }
                if ATTACKS {
                    quest.goal.list_attacks(position, quest.is_exhaustive, self.branches());
                } else {
                    quest.goal.list_defences(position, self.branches());
                }
                let mover_has_won = match (self.branches().len() > first, ATTACKS) {
                    (true, _) => !ATTACKS && ply >= quest.last_ply,
                    (false, _) if position.in_check() => false,
                    (false, true) => {
                        quest.goal == Goal::Stalemate && position.legal_moves().is_empty()
                    }
                    (false, false) => quest.goal == Goal::Mate,
                };
                if mover_has_won {
                    self.branches().truncate(first);
                    return Numbers::WON.into();
                }
                if is_root {
                    let allowed = &self.job.root_moves;
                    self.branches().retain(|branch| allowed.contains(&branch.played));
                }
                if is_root || known.is_some() {
                    self.recall_branches::<ATTACKS>(position, ply, first, quest);
                }
                let verdict = self.prove_branches::<ATTACKS>(position, ply, first, limit, quest);
                self.branches().truncate(first);
                if !is_root {
                    self.proofs.store(key, verdict, self.nodes - nodes_before);
                }
                verdict
            },
        )
    }

    /// Works on the easiest of the branches from `first` on, again and again.
    #[inline(always)]
    fn prove_branches<const ATTACKS: bool>(
        &mut self,
        position: &Position,
        ply: usize,
        first: usize,
        limit: Numbers,
        quest: &Quest,
    ) -> Verdict {
        self.note_on_path(position, ply);
        loop {
            let tally = Tally::of(&self.branches()[first..]);
            if tally.numbers.reach(limit) || self.nodes >= quest.last_node || self.job.is_halted() {
                return conclude::<ATTACKS>(&tally, &self.branches()[first..]);
            }
            let branch = self.branches()[first + tally.easiest];
            let patience = if ATTACKS {
                tunables::mate_attack_patience()
            } else {
                tunables::mate_defence_patience()
            };
            let limit = tally.limit_for(&branch, limit, patience as u32).flipped();
            let key = self.likely_proof_key::<ATTACKS>(position, branch.played, ply, quest);
            self.isa.prefetch(self.proofs.bucket(key));
            let child = position.play(branch.played);
            self.count_node(&child);
            let reply = if self.is_drawn_in_proof(&child, ply + 1, quest) {
                let is_goal = quest.goal == Goal::Stalemate && child.lacks_mating_material();
                if is_goal == ATTACKS { Numbers::LOST } else { Numbers::WON }.into()
            } else if ATTACKS {
                self.prove::<false>(&child, ply + 1, limit, quest)
            } else {
                self.prove::<true>(&child, ply + 1, limit, quest)
            };
            self.branches()[first + tally.easiest] =
                Branch { numbers: reply.numbers.flipped(), plies: reply.plies, ..branch };
        }
    }

    /// Gives the branches of a position that was searched before the numbers that they had then.
    #[inline(always)]
    fn recall_branches<const ATTACKS: bool>(
        &mut self,
        position: &Position,
        ply: usize,
        first: usize,
        quest: &Quest,
    ) {
        for index in first..self.branches().len() {
            let played = self.branches()[index].played;
            let key = self.likely_proof_key::<ATTACKS>(position, played, ply, quest);
            if let Some(known) = self.proofs.probe(key) {
                let numbers = known.numbers.flipped();
                // The key is only likely, so a result that matters counts once the move is made.
                let is_proof = numbers == if ATTACKS { Numbers::WON } else { Numbers::LOST };
                self.branches()[index].numbers = if is_proof || quest.is_exhaustive {
                    Numbers::open(numbers.win, numbers.loss)
                } else {
                    numbers
                };
            }
        }
    }

    /// A line that returns to a position gains nothing. An exhaustive quest allows it all the same,
    /// since its failures must hold on every path.
    #[inline(always)]
    fn is_drawn_in_proof(&self, position: &Position, ply: usize, quest: &Quest) -> bool {
        position.lacks_mating_material()
            || position.fifty_moves_passed()
            || self.job.repeated_keys.contains(&position.key())
            || !quest.is_exhaustive && self.is_repetition(position, ply)
    }

    /// Nearly always the table's key for the position after `played`.
    #[inline(always)]
    fn likely_proof_key<const ATTACKS: bool>(
        &self,
        position: &Position,
        played: Move,
        ply: usize,
        quest: &Quest,
    ) -> u64 {
        let resets = played.is_capture() || position.role_on(played.from()) == Role::Pawn;
        let clock = if resets { 0 } else { position.halfmove_clock() + 1 };
        let key = position.likely_key_after(&position.change(played));
        self.proof_key(key, clock, ply + 1, quest) ^ role_salt(!ATTACKS)
    }

    /// A position's key, mixed with whatever else a proof from there can depend on: the goal, the
    /// fifty-move count, the positions that must not come a third time, and the plies that are left.
    #[inline(always)]
    fn proof_key(&self, key: u64, halfmove_clock: usize, ply: usize, quest: &Quest) -> u64 {
        let clock = (halfmove_clock + LONGEST_PROOF).saturating_sub(100);
        let plies_left = if quest.is_exhaustive { quest.last_ply + 1 - ply } else { 0 };
        let repeated = self.job.repeated_keys.iter().filter(|_| halfmove_clock >= ply);
        let terms = (quest.goal as usize) << 16 | clock << 8 | plies_left;
        let context = repeated.fold(terms as u64, |sum, key| sum ^ key);
        key ^ context.wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }
}

/// Either side may be the attacker, so each position has two entries.
#[inline(always)]
fn role_salt(attacks: bool) -> u64 {
    if attacks { 0 } else { 0x2545_f491_4f6c_dd1d }
}

/// The verdict on a position whose `branches` add up to `tally`.
#[inline(always)]
fn conclude<const ATTACKS: bool>(tally: &Tally, branches: &[Branch]) -> Verdict {
    let decisive = match tally.numbers {
        Numbers::WON if ATTACKS => Some(&branches[tally.easiest]),
        Numbers::LOST if !ATTACKS => branches.iter().max_by_key(|branch| branch.plies),
        _ => None,
    };
    match decisive {
        Some(branch) if usize::from(branch.plies) >= LONGEST_PROOF => {
            tally.numbers.flipped().into()
        }
        Some(branch) => {
            Verdict { numbers: tally.numbers, best: branch.played, plies: branch.plies + 1 }
        }
        None => tally.numbers.into(),
    }
}
