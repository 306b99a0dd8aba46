//! Proof-number search for a forced mate.
//!
//! Under the rule a side can give up piece after piece, each reply being forced, and mate from far
//! behind. An engine that prunes by material overlooks that, so a book cannot rest on scores alone.

use std::ops::Range;

use shakmaty::{Chess, Color, Move, Position};

use crate::rules::legal_moves;

const IMPOSSIBLE: u32 = u32::MAX;

struct Node {
    played: Option<Move>,
    /// How many more positions must be settled to prove the mate.
    proof: u32,
    /// How many to refute it.
    disproof: u32,
    children: Range<usize>,
}

impl Node {
    fn new(position: &Chess, played: Option<Move>, attacker: Color) -> Self {
        let (moves, attacks) = (legal_moves(position).len() as u32, position.turn() == attacker);
        let (proof, disproof) = match moves {
            0 if position.is_check() && !attacks => (0, IMPOSSIBLE),
            0 => (IMPOSSIBLE, 0),
            _ if attacks => (1, moves),
            _ => (moves, 1),
        };
        Self { played, proof, disproof, children: 0..0 }
    }
}

/// Whether a search of `nodes` positions proves that `attacker` mates by force.
pub fn proves_mate(root: &Chess, attacker: Color, nodes: usize) -> bool {
    let mut tree = vec![Node::new(root, None, attacker)];
    // The line to the most promising leaf. Only the part that changes is walked again.
    let mut line = vec![(0, root.clone())];
    while tree.len() < nodes && tree[0].proof > 0 && tree[0].disproof > 0 {
        let (at, position) = line.last().expect("the root stays");
        let attacks = position.turn() == attacker;
        let cost = |&child: &usize| if attacks { tree[child].proof } else { tree[child].disproof };
        if let Some(best) = tree[*at].children.clone().min_by_key(cost) {
            line.push((best, after(position, tree[best].played.expect("not the root"))));
            continue;
        }
        let first = tree.len();
        let child = |&played| Node::new(&after(position, played), Some(played), attacker);
        tree.extend(legal_moves(position).iter().map(child));
        tree[*at].children = first..tree.len();
        while let Some((at, position)) = line.last()
            && update(&mut tree, *at, position.turn() == attacker)
            && line.len() > 1
        {
            line.pop();
        }
    }
    tree[0].proof == 0
}

/// Takes a node's numbers from its children, and says whether they changed.
fn update(tree: &mut [Node], at: usize, attacks: bool) -> bool {
    let children = &tree[tree[at].children.clone()];
    let least = |number: fn(&Node) -> u32| children.iter().map(number).fold(IMPOSSIBLE, u32::min);
    let sum = |number: fn(&Node) -> u32| children.iter().map(number).fold(0, u32::saturating_add);
    let numbers = match attacks {
        true => (least(|it| it.proof), sum(|it| it.disproof)),
        false => (sum(|it| it.proof), least(|it| it.disproof)),
    };
    let before = (tree[at].proof, tree[at].disproof);
    (tree[at].proof, tree[at].disproof) = numbers;
    numbers != before
}

fn after(position: &Chess, played: Move) -> Chess {
    let mut next = position.clone();
    next.play_unchecked(played);
    next
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::StartPosition;

    #[test]
    fn a_mate_is_proved_for_the_side_that_has_it() {
        let line_553 = include_str!("../data/book.epd").lines().nth(552).unwrap();
        let mates = |fen: &str| {
            let position = fen.parse::<StartPosition>().unwrap().0;
            Color::ALL.into_iter().filter(|&side| proves_mate(&position, side, 5000)).count()
        };
        assert_eq!([line_553, "startpos moves f3 e5 g4", "startpos"].map(mates), [1, 1, 0]);
        assert_eq!(mates("7k/5Q2/6K1/8/8/8/8/8 b - -"), 0, "stalemate");
    }
}
