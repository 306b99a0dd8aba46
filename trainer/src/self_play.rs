//! One self-play game, which depends only on the network, the node limit, the seed and its number.

use bulletformat::ChessBoard;
use engine::{Color, Ending, Game, Position, Searcher};
use fastrand::Rng;

use crate::record;

/// The opening is this many random moves that are not captures, with the captures due in between.
const RANDOM_QUIET_MOVES: std::ops::RangeInclusive<u32> = 3..=10;
/// An opening that scores beyond this is already decided, and is drawn again.
const MAX_OPENING_SCORE: i32 = 500;
/// Beyond this score a position teaches little, and for several plies it ends the game.
const WINNING_SCORE: i32 = 1500;
const WINNING_PLIES: i32 = 4;
const DRAWN_SCORE: i32 = 25;
const DRAWN_PLIES: u32 = 12;
const FIRST_DRAWN_PLY: u32 = 50;
const MAX_PLIES: u32 = 220;

/// The training positions of game `number`: those with no capture due and no check.
pub fn play(searcher: &mut Searcher, nodes: u64, seed: u64, number: u64) -> Vec<ChessBoard> {
    let mut random = Rng::with_seed(Rng::with_seed(seed).u64(..) ^ Rng::with_seed(!number).u64(..));
    searcher.clear();
    let mut game = opening(searcher, nodes, &mut random);
    let mut scored: Vec<(Position, i32)> = Vec::new();
    let mut referee = Adjudicator::default();
    let white_result = loop {
        match game.ending() {
            Some(Ending::Checkmate { winner }) => break f32::from(winner == Color::White),
            Some(_) => break 0.5,
            None => {}
        }
        let position = game.position();
        if let [only] = position.legal_moves()[..] {
            game.play(only);
            continue;
        }
        let choice = searcher.search_nodes(&game, nodes);
        let score = choice.score.centipawns();
        if !position.must_capture() && !position.in_check() && !choice.score.is_mate() {
            scored.push((position.clone(), score));
        }
        if let Some(result) =
            referee.judge(if position.turn() == Color::White { score } else { -score })
        {
            break result;
        }
        game.play(choice.best.expect("the game has not ended"));
    };
    let tag = random.u16(1..);
    scored
        .iter()
        .map(|(position, score)| record::pack(position, *score, white_result, tag))
        .collect()
}

fn opening(searcher: &mut Searcher, nodes: u64, random: &mut Rng) -> Game {
    // A network that calls every opening decided must not stall the run.
    for attempt in 0.. {
        let (mut game, mut quiet_moves) = (Game::default(), random.u32(RANDOM_QUIET_MOVES));
        while quiet_moves > 0
            && let Some(played) = random.choice(game.position().legal_moves())
        {
            quiet_moves -= u32::from(!played.is_capture());
            game.play(played);
        }
        if searcher.search_nodes(&game, nodes / 4).score.centipawns().abs()
            <= MAX_OPENING_SCORE + 10 * attempt
        {
            return game;
        }
    }
    unreachable!("the bound grows past every score")
}

/// Ends games whose result is no longer in doubt.
#[derive(Default)]
struct Adjudicator {
    plies: u32,
    /// Plies in a row with a winning score: positive for White, negative for Black.
    winning_streak: i32,
    drawn_streak: u32,
}

impl Adjudicator {
    fn judge(&mut self, white_score: i32) -> Option<f32> {
        self.plies += 1;
        let leader = if white_score.abs() >= WINNING_SCORE { white_score.signum() } else { 0 };
        self.winning_streak = if self.winning_streak.signum() == leader {
            self.winning_streak + leader
        } else {
            leader
        };
        self.drawn_streak =
            if white_score.abs() <= DRAWN_SCORE { self.drawn_streak + 1 } else { 0 };
        if self.winning_streak.abs() >= WINNING_PLIES {
            Some(f32::from(leader > 0))
        } else {
            let settled = self.plies >= FIRST_DRAWN_PLY && self.drawn_streak >= DRAWN_PLIES;
            (settled || self.plies >= MAX_PLIES).then_some(0.5)
        }
    }
}
