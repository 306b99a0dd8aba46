//! The Universal Chess Interface.

use std::fmt::{Display, Write};

use super::go::Go;
use super::lines::{InputLine, Output};
use super::{NAME, spaced};
use crate::board::{Color, Game, Move, Position};
use crate::engine::{Engine, EngineOption, OptionKind};
use crate::search::{Bound, Event, Report};

const MAX_PERFT_DEPTH: i64 = 32;

pub fn serve(engine: Engine, lines: impl Iterator<Item = InputLine>, output: Output) {
    let mut uci = Uci { engine, output, game: Some(Game::default()) };
    for line in lines {
        match line {
            Ok(line) if uci.obey(&line) == Flow::Quit => break,
            Ok(_) => {}
            Err(cause) => {
                // Only `position` is ever that long.
                uci.game = None;
                uci.tell(cause);
            }
        }
    }
}

#[derive(PartialEq, Eq)]
enum Flow {
    Continue,
    Quit,
}

struct Uci {
    engine: Engine,
    output: Output,
    /// `None` after a bad `position`: a move for some other position would be worse than none.
    game: Option<Game>,
}

impl Uci {
    /// As the protocol asks, unknown words before a command are skipped.
    fn obey(&mut self, line: &str) -> Flow {
        let words: Vec<&str> = line.split_whitespace().collect();
        for (at, &word) in words.iter().enumerate() {
            let arguments = &words[at + 1..];
            match word {
                "uci" => self.identify(),
                "isready" => {
                    self.engine.allocate().inspect(|notice| self.tell(notice));
                    self.output.line("readyok");
                }
                "setoption" => self.set_option(line, arguments),
                "ucinewgame" => self.engine.new_game(),
                "position" => self.set_position(arguments),
                "go" => self.go(arguments),
                "stop" => self.engine.stop(),
                "ponderhit" => self.engine.ponder_hit(),
                "d" => self.describe(Self::display),
                "eval" => self.describe(Self::evaluation),
                "debug" | "register" => {}
                "quit" => return Flow::Quit,
                _ => continue,
            }
            return Flow::Continue;
        }
        self.tell(format_args!("unknown command {:?}", words.first().unwrap_or(&"")));
        Flow::Continue
    }

    fn tell(&self, message: impl Display) {
        self.output.line(format_args!("info string {message}"));
    }

    fn identify(&self) {
        let mut text = format!("id name {NAME}\nid author the Slopfish developers\n");
        for EngineOption { name, kind } in self.engine.options() {
            _ = match kind {
                OptionKind::Spin { current, range, .. } => {
                    let (min, max) = range.into_inner();
                    writeln!(
                        text,
                        "option name {name} type spin default {current} min {min} max {max}"
                    )
                }
                OptionKind::Check { current, .. } => {
                    writeln!(text, "option name {name} type check default {current}")
                }
                OptionKind::Capability => {
                    writeln!(text, "option name {name} type check default false")
                }
                OptionKind::File { default, .. } => {
                    writeln!(text, "option name {name} type string default {default}")
                }
            };
        }
        self.output.line(text + "uciok");
    }

    fn set_option(&mut self, line: &str, arguments: &[&str]) {
        let keyword =
            |wanted: &str| arguments.iter().position(|word| word.eq_ignore_ascii_case(wanted));
        let value_at = keyword("value").unwrap_or(arguments.len());
        let Some(name) = keyword("name").and_then(|at| arguments.get(at + 1..value_at)) else {
            return self.tell("write: setoption name <name> value <value>");
        };
        // From the line itself, since a path may hold runs of spaces.
        let offset = |word: &&str| word.as_ptr().addr() - line.as_ptr().addr();
        let value = arguments.get(value_at + 1).map_or("", |first| &line[offset(first)..]);
        if let Err(cause) = self.engine.set_option(&name.join(" "), value) {
            self.tell(cause);
        }
    }

    fn set_position(&mut self, words: &[&str]) {
        let mut parts = words.splitn(2, |&word| word == "moves");
        let (start, moves) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
        let game = parse_start(start).and_then(|(position, unknown)| {
            if !unknown.is_empty() {
                self.tell(format_args!("position: ignoring {:?}", unknown.join(" ")));
            }
            replay(position, moves)
        });
        self.game = game.inspect_err(|cause| self.tell(cause)).ok();
    }

    fn go(&mut self, arguments: &[&str]) {
        self.engine.stop();
        let Some(game) = &self.game else {
            self.tell("there is no valid position");
            return self.output.line("bestmove 0000");
        };
        let go = Go::parse(arguments, game.position());
        go.complaints.iter().for_each(|complaint| self.tell(complaint));
        if let Some(depth) = go.perft_depth {
            return self.perft(game.position(), depth);
        }
        let output = self.output.clone();
        let listener = move |event| match event {
            Event::Progress(report) => output.line(info(&report)),
            Event::Answer(report) => {
                output.line(format_args!("{}\n{}", info(&report), best_move(&report)))
            }
        };
        let tell = |notice| self.output.line(format_args!("info string {notice}"));
        self.engine.go(game, go.limits, Box::new(listener), tell);
    }

    fn perft(&self, position: &Position, depth: i64) {
        if !(0..=MAX_PERFT_DEPTH).contains(&depth) {
            return self.tell(format_args!("perft takes a depth from 0 to {MAX_PERFT_DEPTH}"));
        }
        let mut total = u64::from(depth == 0);
        for first in position.legal_moves().into_iter().filter(|_| depth > 0) {
            let lines = position.play(first).perft(depth as u32 - 1);
            self.output.line(format_args!("{first}: {lines}"));
            total += lines;
        }
        self.output.line(format_args!("\nNodes searched: {total}"));
    }

    fn describe(&self, describe: fn(&Self, &Position) -> String) {
        match &self.game {
            Some(game) => self.output.line(describe(self, game.position())),
            None => self.tell("there is no valid position"),
        }
    }

    fn display(&self, position: &Position) -> String {
        let label = if position.must_capture() { "Compulsory captures" } else { "Legal moves" };
        let (diagram, key, moves) =
            (position.diagram(), position.key(), spaced(&position.legal_moves()));
        format!("{diagram}\nFen: {position}\nKey: {key:016X}\n{label}: {moves}")
    }

    fn evaluation(&self, position: &Position) -> String {
        let Some(score) = self.engine.evaluate(position) else {
            return "info string not enough memory to evaluate".to_owned();
        };
        let white = if position.turn() == Color::White { score } else { -score };
        let caveat = match (position.must_capture(), position.in_check()) {
            (true, _) => "; a capture is due, so the search does not use it",
            (_, true) => "; the side to move is in check, so the search does not use it",
            _ => "",
        };
        format!("Evaluation: {:+.2} (for White{caveat})", f64::from(white.centipawns()) / 100.0)
    }
}

/// The position that `startpos` or `fen` gives, and the unknown words around it.
fn parse_start<'a>(words: &[&'a str]) -> Result<(Position, Vec<&'a str>), String> {
    let keyword = words.iter().position(|word| ["startpos", "fen"].contains(word));
    let at = keyword.ok_or("write: position startpos|fen <FEN> [moves <moves>]")?;
    let (before, after) = (&words[..at], &words[at + 1..]);
    if words[at] == "startpos" {
        return Ok((Position::default(), [before, after].concat()));
    }
    let is_counter = |word: &&&str| !word.starts_with(char::is_alphabetic);
    let counters = after.iter().skip(4).take(2).take_while(is_counter).count();
    let (fields, after) = after.split_at(after.len().min(4 + counters));
    let position = fields.join(" ").parse().map_err(|cause| format!("bad FEN: {cause}"))?;
    Ok((position, [before, after].concat()))
}

fn replay(start: Position, moves: &[&str]) -> Result<Game, String> {
    let mut game = Game::new(start);
    for (ply, text) in (1..).zip(moves) {
        let legal = game.position().parse_move(text);
        game.play(legal.map_err(|cause| {
            format!("illegal move {} at ply {ply}: {cause}", text.escape_debug())
        })?);
    }
    Ok(game)
}

fn info(report: &Report) -> String {
    let Report { depth, selective_depth, nodes, permille_full, .. } = report;
    let milliseconds = report.elapsed.as_millis();
    let nps = u128::from(*nodes) * 1_000_000 / report.elapsed.as_micros().max(1);
    let lines = (1..).zip(&report.lines).map(|(rank, line)| {
        let score = match line.score.mate_in_moves() {
            Some(moves) => format!(" score mate {moves}"),
            None => format!(" score cp {}", line.score.centipawns()),
        };
        let bound = match line.bound() {
            Bound::Exact => "",
            Bound::Lower => " lowerbound",
            Bound::Upper => " upperbound",
        };
        let pv = if line.moves.is_empty() { String::new() } else { format!(" pv {}", spaced(&line.moves)) };
        format!(
            "info depth {depth} seldepth {selective_depth} multipv {rank}{score}{bound} nodes {nodes} \
             nps {nps} hashfull {permille_full} time {milliseconds}{pv}"
        )
    });
    lines.collect::<Vec<_>>().join("\n")
}

fn best_move(report: &Report) -> String {
    match report.lines[0].moves[..] {
        [] => format!("bestmove {}", Move::NONE),
        [best] => format!("bestmove {best}"),
        [best, reply, ..] => format!("bestmove {best} ponder {reply}"),
    }
}
