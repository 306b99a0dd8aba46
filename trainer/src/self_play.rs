//! One self-play game, which depends only on the network, the node limit, the seed and its number.

use bulletformat::ChessBoard;
use engine::{Color, Ending, Game, Move, Position, Searcher};
use fastrand::Rng;

use crate::adjudicator::Adjudicator;
use crate::{hindsight, record};

/// The opening is this many random moves that are not captures, with the captures due in between.
const RANDOM_QUIET_MOVES: std::ops::RangeInclusive<u32> = 3..=10;
/// An opening that scores beyond this is already decided, and is drawn again.
const MAX_OPENING_SCORE: i32 = 350;
/// One game in this many has a sound opening, like those of a contest.
const SOUND_OPENING_ONE_IN: u32 = 3;
/// A random move is sound if it leaves its player at most this many centipawns behind.
const SOUND_DEFICIT: i32 = 80;
/// So many random moves are tried for a sound one. After that, the search chooses.
const SOUND_TRIES: usize = 4;
/// Played out, games give more positions with 8 men or fewer than all others together.
/// So only one game in this many is, and the rest end once the ending is settled.
const FULL_GAME_ONE_IN: u32 = 10;

/// The training positions of game `number`: those with no capture due and no check.
pub fn play(searcher: &mut Searcher, nodes: u64, seed: u64, number: u64) -> Vec<ChessBoard> {
    let mut random = Rng::with_seed(Rng::with_seed(seed).u64(..) ^ Rng::with_seed(!number).u64(..));
    searcher.clear();
    let mut game = opening(searcher, nodes, &mut random);
    // For each search: White's score, and the position if it is one to train on.
    let (mut scores, mut calm): (Vec<i32>, Vec<Option<Position>>) = Default::default();
    let mut referee = Adjudicator::new(random.u32(..FULL_GAME_ONE_IN) == 0);
    let white_result = loop {
        match game.ending() {
            Some(Ending::Checkmate { winner }) => break f32::from(winner == Color::White),
            Some(_) => {
                scores.push(0);
                break 0.5;
            }
            None => {}
        }
        let position = game.position();
        if let [only] = position.legal_moves()[..] {
            game.play(only);
            continue;
        }
        let choice = searcher.search_nodes(&game, nodes);
        let score = for_white(position, choice.score.centipawns());
        let is_calm = !position.must_capture() && !position.in_check() && !choice.score.is_mate();
        scores.push(score);
        calm.push(is_calm.then(|| position.clone()));
        if let Some(result) = referee.judge(position, score) {
            break result;
        }
        game.play(choice.best.expect("the game has not ended"));
    };
    let tag = random.u16(1..);
    let pack =
        |position, label| record::pack(position, for_white(position, label), white_result, tag);
    let labelled = calm.iter().zip(hindsight::labels(&scores));
    labelled.filter_map(|(position, label)| Some(pack(position.as_ref()?, label))).collect()
}

/// Turns the mover's score into White's, or back.
fn for_white(position: &Position, score: i32) -> i32 {
    if position.turn() == Color::White { score } else { -score }
}

fn opening(searcher: &mut Searcher, nodes: u64, random: &mut Rng) -> Game {
    let is_sound = random.u32(..SOUND_OPENING_ONE_IN) == 0;
    // A network that calls every opening decided must not stall the run.
    for attempt in 0.. {
        let (mut game, mut quiet_moves) = (Game::default(), random.u32(RANDOM_QUIET_MOVES));
        while quiet_moves > 0
            && let Some(played) = match is_sound {
                true => sound_move(searcher, nodes / 4, &game, random),
                false => random.choice(game.position().legal_moves()),
            }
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

fn sound_move(searcher: &mut Searcher, nodes: u64, game: &Game, random: &mut Rng) -> Option<Move> {
    let mut legal = game.position().legal_moves();
    if legal.len() <= 1 {
        return legal.first().copied();
    }
    random.shuffle(&mut legal);
    let is_sound = |&played: &Move| {
        let mut game = game.clone();
        game.play(played);
        game.ending().is_none()
            && searcher.search_nodes(&game, nodes).score.centipawns() <= SOUND_DEFICIT
    };
    legal
        .into_iter()
        .take(SOUND_TRIES)
        .find(is_sound)
        .or_else(|| searcher.search_nodes(game, nodes).best)
}
