//! Which positions to search next: those that a game is likeliest to reach.
//!
//! The book's side keeps to its best moves. Its opponent prefers good ones, but may play anything.
//! Each choice on the way makes a position less likely, and a forced line costs nothing. So the
//! book is broad near the start, and deep along good lines.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use engine::{Color, Position, Score};

use super::Rival;
use super::tree::{Node, Tree, next_choice};

/// A move that is worse by this many centipawns is e times less likely, for the book's side.
const OWN_TOLERANCE: f64 = 15.0;
const OPPONENTS_TOLERANCE: f64 = 60.0;
/// The share of its moves that the opponent picks at random.
const BLIND_SHARE: f64 = 0.25;
/// The share of its moves that a rival repeats from its games.
const HABIT_SHARE: f64 = 0.9;
/// How far the book's side follows the rival's opponents. Their moves may be better than they look.
const FOLLOWED_SHARE: f64 = 0.7;
/// Beyond this lead a game needs no preparation, and each `LEAD_SCALE` more counts e times less.
const DECISIVE_LEAD: f64 = 300.0;
const LEAD_SCALE: f64 = 150.0;

/// A chance from 0 to 1, as bits. For such numbers, the bits have the same order.
type Chance = u64;

/// At most `count` positions that the tree lacks, with the most useful first.
pub fn likeliest(tree: &Tree, rival: &Rival, count: usize) -> Vec<Position> {
    // By key: its worth, and the node and the edge that lead to it.
    let mut open: HashMap<u64, (Chance, usize, usize)> = HashMap::new();
    for owner in Color::ALL {
        let mut is_reached = vec![false; tree.nodes.len()];
        let mut heap = BinaryHeap::from_iter(tree.root().map(|root| (1_f64.to_bits(), root)));
        while let Some((reach, index)) = heap.pop() {
            if std::mem::replace(&mut is_reached[index], true) {
                continue;
            }
            let node = &tree.nodes[index];
            for (at, (edge, chance)) in
                node.edges.iter().zip(chances(node, owner, rival)).enumerate()
            {
                let (Some(target), reach) = (&edge.target, f64::from_bits(reach) * chance) else {
                    continue;
                };
                if let Some(next) = target.node {
                    heap.push((reach.to_bits(), next));
                } else {
                    let route = ((reach * stake(edge.score)).to_bits(), index, at);
                    let best = open.entry(target.key).or_insert(route);
                    *best = route.max(*best);
                }
            }
        }
    }
    let mut routes: Vec<_> = open.into_values().collect();
    routes.sort_unstable_by_key(|&route| Reverse(route));
    let position = |(_, index, at): (Chance, usize, usize)| {
        let node = &tree.nodes[index];
        Some(next_choice(&node.position, node.edges[at].played)?.0)
    };
    routes.into_iter().filter_map(position).take(count).collect()
}

/// The chance of each of the node's moves, in a game in which the book plays `owner`.
fn chances(node: &Node, owner: Color, rival: &Rival) -> Vec<f64> {
    let is_own = node.position.turn() == owner;
    let tolerance = if is_own { OWN_TOLERANCE } else { OPPONENTS_TOLERANCE };
    let best = node.best().score.centipawns();
    let appeal = |score: Score| (f64::from(score.centipawns() - best) / tolerance).exp();
    let total: f64 = node.edges.iter().map(|edge| appeal(edge.score)).sum();
    let seen = rival.moves_seen(!owner, &node.position);
    let chances = node.edges.iter().map(|edge| {
        let by_merit = appeal(edge.score) / total;
        let times = seen.iter().filter(|&&played| played == edge.played).count();
        let habit = times as f64 / seen.len().max(1) as f64;
        let by_anyone = by_merit + BLIND_SHARE * ((node.edges.len() as f64).recip() - by_merit);
        match (is_own, seen.is_empty()) {
            (true, _) => by_merit.max(FOLLOWED_SHARE * habit),
            (false, true) => by_anyone,
            (false, false) => by_anyone + HABIT_SHARE * (habit - by_anyone),
        }
    });
    chances.collect()
}

/// How much a good move matters at this `score`, from 0 to 1.
fn stake(score: Score) -> f64 {
    (-(f64::from(score.centipawns().abs()) - DECISIVE_LEAD).max(0.0) / LEAD_SCALE).exp()
}
