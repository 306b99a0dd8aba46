//! The searched positions, joined by their moves, with the scores backed up.
//!
//! A position with one legal move needs no search, so a move leads straight to the next choice.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet, VecDeque};

use engine::book::{self, Book, BookEntry};
use engine::{Color, Game, Move, Position, Role, Score};

use super::searched::Searched;

/// A move within this many centipawns of the best counts as equally good.
const MARGIN: i32 = 12;
/// Lone moves could go round for ever.
const MOST_LONE_MOVES: usize = 64;
const LONGEST_LINE: usize = 200;

/// Positions with their moves' scores. Each is held once, however it is reached.
#[derive(Default)]
pub struct Tree {
    pub(super) nodes: Vec<Node>,
    by_key: HashMap<u64, usize>,
}

pub(super) struct Node {
    pub position: Position,
    pub edges: Vec<Edge>,
}

pub(super) struct Edge {
    pub played: Move,
    /// What the search of this position gave it.
    own_score: Score,
    /// For the mover: the best of the position that it leads to, if the tree has that.
    pub score: Score,
    /// Whether `score` rests on a full search.
    is_searched: bool,
    /// `None` if the game ends before anyone has a choice.
    pub target: Option<Target>,
}

pub(super) struct Target {
    pub key: u64,
    pub node: Option<usize>,
    plies: usize,
    /// Whether the way there moves no pawn and takes no man.
    is_reversible: bool,
}

/// One move of a position in the book.
#[derive(Debug, PartialEq)]
pub struct Candidate {
    /// The move, and then the best play that the book knows.
    pub line: Vec<Move>,
    /// For the side that plays it.
    pub score: Score,
    /// Whether the score rests on a full search, and is more than an estimate.
    pub is_searched: bool,
    /// How often the engine chooses it, from 0 to 1.
    pub share: f64,
}

/// The first position after `played` that offers a choice, and the plies to it.
pub(super) fn next_choice(position: &Position, played: Move) -> Option<(Position, usize)> {
    let mut position = position.play(played);
    for plies in 1..MOST_LONE_MOVES {
        match position.legal_moves()[..] {
            [] => break,
            [lone] => position = position.play(lone),
            _ => return Some((position, plies)),
        }
    }
    None
}

impl Target {
    fn of(position: &Position, played: Move) -> Option<Self> {
        let (next, plies) = next_choice(position, played)?;
        let fixed = |position: &Position| {
            (position.all(Role::Pawn), Color::ALL.map(|color| position.side(color).count()))
        };
        Some(Self {
            key: next.key(),
            node: None,
            plies,
            is_reversible: fixed(&next) == fixed(position),
        })
    }

    /// Turns the `score` of the side to move there into that of the side that heads for it.
    fn seen_from_before(&self, score: Score) -> Score {
        let score = score.closer_to_mate(-(self.plies as i32));
        if self.plies.is_multiple_of(2) { score } else { -score }
    }
}

impl Node {
    /// Among equals, a searched move comes first, and then the search's own order.
    pub fn best(&self) -> &Edge {
        let best = self.edges.iter().min_by_key(|edge| Reverse((edge.score, edge.is_searched)));
        best.expect("a searched position has a move")
    }

    /// How often to play `edge`. Where an estimate stands well above every searched move, no move
    /// has a weight, and the engine is left to think.
    fn weight(&self, edge: &Edge) -> u16 {
        let best = self.best().score;
        let margin = if best.is_mate() { 0 } else { MARGIN };
        let closeness = margin + 1 - (best.centipawns() - edge.score.centipawns());
        if edge.is_searched { closeness.max(0) as u16 } else { 0 }
    }
}

impl Tree {
    /// The number of searched positions.
    pub fn positions(&self) -> usize {
        self.nodes.len()
    }

    pub(super) fn root(&self) -> Option<usize> {
        self.by_key.get(&Position::default().key()).copied()
    }

    fn find(&self, position: &Position) -> Option<&Node> {
        self.by_key.get(&position.key()).map(|&index| &self.nodes[index])
    }

    /// Its scores count after the next [`Tree::back_up`].
    pub(super) fn add(&mut self, Searched { position, moves }: Searched) {
        if *self.by_key.entry(position.key()).or_insert(self.nodes.len()) != self.nodes.len() {
            return;
        }
        let edges = moves.iter().enumerate().map(|(rank, &(played, score))| Edge {
            played,
            own_score: score,
            score,
            is_searched: rank == 0,
            target: Target::of(&position, played),
        });
        let edges = edges.collect();
        self.nodes.push(Node { position, edges });
    }

    /// Gives each move the score of the best play after it.
    pub(super) fn back_up(&mut self) {
        let edges = self.nodes.iter_mut().flat_map(|node| &mut node.edges);
        for target in edges.filter_map(|edge| edge.target.as_mut()) {
            target.node = target.node.or_else(|| self.by_key.get(&target.key).copied());
        }
        let (distances, mut settled) = (self.distances(), vec![false; self.nodes.len()]);
        for index in 0..self.nodes.len() {
            self.settle(index, &distances, &mut settled);
        }
    }

    /// By node: the fewest choices that lead to it from the start.
    fn distances(&self) -> Vec<usize> {
        let mut distances = vec![usize::MAX; self.nodes.len()];
        let mut queue = VecDeque::from_iter(self.root().map(|root| (root, 0)));
        while let Some((index, distance)) = queue.pop_front() {
            if distances[index] == usize::MAX {
                distances[index] = distance;
                let targets =
                    self.nodes[index].edges.iter().filter_map(|edge| edge.target.as_ref());
                queue.extend(targets.filter_map(|target| Some((target.node?, distance + 1))));
            }
        }
        distances
    }

    /// A circle of moves has only reversible ones, and cannot lead ever further from the start. So
    /// a reversible move that leads no further keeps its own score, and no score rests on itself.
    fn settle(&mut self, index: usize, distances: &[usize], settled: &mut [bool]) {
        if std::mem::replace(&mut settled[index], true) {
            return;
        }
        let mut edges = std::mem::take(&mut self.nodes[index].edges);
        for (rank, edge) in edges.iter_mut().enumerate() {
            (edge.score, edge.is_searched) = (edge.own_score, rank == 0);
            if let Some(target @ Target { node: Some(next), .. }) = &edge.target
                && (!target.is_reversible || distances[*next] > distances[index])
            {
                self.settle(*next, distances, settled);
                (edge.score, edge.is_searched) =
                    (target.seen_from_before(self.nodes[*next].best().score), true);
            }
        }
        self.nodes[index].edges = edges;
    }

    /// The moves of `position`, best first, or `None` if it is outside the book.
    pub fn candidates(&self, position: &Position) -> Option<Vec<Candidate>> {
        if let [lone] = position.legal_moves()[..] {
            let target = Target::of(position, lone)?;
            let score =
                target.seen_from_before(self.nodes[*self.by_key.get(&target.key)?].best().score);
            return Some(vec![Candidate {
                line: self.line(position, lone),
                score,
                is_searched: true,
                share: 1.0,
            }]);
        }
        let node = self.find(position)?;
        let total: f64 = node.edges.iter().map(|edge| f64::from(node.weight(edge))).sum();
        let candidate = |edge: &Edge| Candidate {
            line: self.line(position, edge.played),
            score: edge.score,
            is_searched: edge.is_searched,
            share: f64::from(node.weight(edge)) / total.max(1.0),
        };
        let mut candidates: Vec<_> = node.edges.iter().map(candidate).collect();
        candidates.sort_by_key(|candidate| Reverse((candidate.score, candidate.is_searched)));
        Some(candidates)
    }

    /// `first`, and then the best moves, until the book ends or a position comes again.
    fn line(&self, position: &Position, first: Move) -> Vec<Move> {
        let (mut line, mut seen) = (vec![first], HashSet::from([position.key()]));
        let mut position = position.play(first);
        while seen.insert(position.key()) && line.len() < LONGEST_LINE {
            let next = match (self.find(&position), &position.legal_moves()[..]) {
                (Some(node), _) => node.best().played,
                (None, &[lone]) => lone,
                _ => break,
            };
            line.push(next);
            position = position.play(next);
        }
        line
    }

    /// The moves to play, in Polyglot's format. Lone moves on the way are there too, so that a GUI
    /// can follow a line.
    pub(super) fn to_book(&self) -> Book {
        let (mut entries, mut seen) = (Vec::new(), HashSet::new());
        let mut games = vec![Game::default()];
        // Polyglot's key can depend on the last move, so each position comes with the one before it.
        let after = |game: &Game, played| {
            let mut next = Game::new(game.position().clone());
            next.play(played);
            next
        };
        while let Some(game) = games.pop() {
            if !seen.insert(book::key(&game)) {
                continue;
            }
            let Some(node) = self.find(game.position()) else {
                if let [lone] = game.position().legal_moves()[..] {
                    entries.push(BookEntry::new(&game, lone, 1));
                    games.push(after(&game, lone));
                }
                continue;
            };
            for edge in &node.edges {
                let weight = node.weight(edge);
                entries.extend((weight > 0).then(|| BookEntry::new(&game, edge.played, weight)));
                if edge.target.as_ref().is_some_and(|target| target.node.is_some()) {
                    games.push(after(&game, edge.played));
                }
            }
        }
        Book::new(entries)
    }
}

#[cfg(test)]
mod tests;
