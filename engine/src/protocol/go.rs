//! The arguments of UCI's `go`.

use std::time::Duration;

use crate::board::{Color, MoveError, Position};
use crate::search::{Limits, TimeLeft};

const NUMERIC: [&str; 10] =
    ["wtime", "btime", "winc", "binc", "movestogo", "depth", "nodes", "mate", "movetime", "perft"];

#[derive(Default)]
pub struct Go {
    pub limits: Limits,
    pub perft_depth: Option<i64>,
    pub complaints: Vec<String>,
}

impl Go {
    pub fn parse(words: &[&str], position: &Position) -> Self {
        let mut go = Self::default();
        let has_clock = words.iter().any(|word| ["wtime", "btime"].contains(word));
        let mut words = words.iter().copied().peekable();
        let mut listing_moves = false;
        while let Some(word) = words.next() {
            match word {
                "infinite" => go.limits.infinite = true,
                "ponder" => go.limits.ponder = true,
                "searchmoves" => listing_moves = true,
                _ if NUMERIC.contains(&word) => {
                    let value = words.peek().copied().unwrap_or_default();
                    let number = value.parse::<f64>().ok().filter(|number| number.is_finite());
                    if number.is_some() {
                        words.next();
                    } else {
                        go.complaints
                            .push(format!("{word} takes a number, not {value:?}; using 0"));
                    }
                    // A limit that cannot be read must not become no limit.
                    go.set(word, number.unwrap_or(0.0) as i64, position.turn());
                }
                _ if listing_moves => match position.parse_move(word) {
                    Ok(legal) => go.limits.root_moves.push(legal),
                    Err(MoveError::Malformed) => {}
                    Err(cause) => {
                        go.complaints.push(format!("searchmoves: ignoring {word}: {cause}"))
                    }
                },
                _ => {}
            }
        }
        // An increment or a move count alone is no clock.
        go.limits.clock = has_clock.then(|| go.limits.clock.unwrap_or_default());
        go
    }

    fn set(&mut self, name: &str, number: i64, mover: Color) {
        let limits = &mut self.limits;
        // A clock can be negative, and no sum of these may overflow.
        let time = Duration::from_millis(number.clamp(0, 1 << 40) as u64);
        let count = number.clamp(1, 1 << 20) as i32;
        match (name, mover) {
            ("wtime", Color::White) | ("btime", Color::Black) => clock(limits).remaining = time,
            ("winc", Color::White) | ("binc", Color::Black) => clock(limits).increment = time,

            ("movestogo", _) if number > 0 => clock(limits).moves_to_go = Some(count as u32),
            ("depth", _) => limits.depth = Some(count),
            ("nodes", _) => limits.nodes = Some(number.max(1) as u64),
            ("mate", _) => limits.mate_in_moves = Some(count),
            ("movetime", _) => limits.move_time = Some(time),
            ("perft", _) => self.perft_depth = Some(number),
            _ => {}
        }
    }
}

fn clock(limits: &mut Limits) -> &mut TimeLeft {
    limits.clock.get_or_insert_default()
}
