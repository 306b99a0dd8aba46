//! The XBoard protocol, version 2: its loop, and the commands that change the game.

mod clock;
mod core_limit;
mod memory;
mod searching;
mod settings;
mod thinking;

use std::fmt::Display;
use std::sync::mpsc::{self, Sender};
use std::time::Instant;

use cores::CoreSet;

use super::lines::{InputLine, Output};
use crate::board::{Color, Game, Move, MoveError};
use crate::engine::Engine;
use crate::search::{Event, ThreadCount};
use clock::Clock;
use core_limit::{core_count, keep_cores};

enum Message {
    Line(InputLine),
    EndOfInput,
    /// From the search with this number.
    Search(u64, Event),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Activity {
    Idle,
    Thinking { since: Instant },
    Pondering { expected: Move },
    Analysing,
}

pub fn serve(
    engine: Engine,
    lines: impl Iterator<Item = InputLine> + Send + 'static,
    output: Output,
) {
    let (sender, messages) = mpsc::channel();
    let given_cores = cores::allowed().unwrap_or_default();
    let (forward, readers_cores) = (sender.clone(), given_cores.clone());
    let reader = std::thread::Builder::new().name("input".to_owned()).spawn(move || {
        // Only a thread itself can be pinned, so the reader obeys `cores` too.
        let obey_cores = |line: &InputLine| {
            if let Some(count) = line.as_deref().ok().and_then(core_count) {
                _ = keep_cores(&readers_cores, count);
            }
        };
        _ = lines
            .inspect(obey_cores)
            .map(Message::Line)
            .chain([Message::EndOfInput])
            .try_for_each(|line| forward.send(line));
    });
    if let Err(cause) = reader {
        return output.line(format_args!("tellusererror cannot start a thread: {cause}"));
    }
    let mut xboard = XBoard {
        wanted_threads: engine.threads(),
        memory_mebibytes: None,
        engine,
        output,
        sender,
        game: Some(Game::default()),
        clock: Clock::default(),
        plays: Some(Color::Black),
        faces_engine: false,
        analyses: false,
        ponders: false,
        posts: false,
        activity: Activity::Idle,
        search_number: 0,
        waiting_pings: Vec::new(),
        given_cores,
    };
    for message in messages {
        match message {
            Message::Line(Ok(line)) if line == "quit" => break,
            Message::Line(Ok(line)) => xboard.obey(&line),
            Message::Line(Err(cause)) => xboard.output.line(format_args!("Error ({cause}):")),
            Message::Search(number, event) if number == xboard.search_number => xboard.hear(event),
            Message::Search(..) => {}
            Message::EndOfInput => break,
        }
        xboard.resume();
    }
}

struct XBoard {
    engine: Engine,
    output: Output,
    sender: Sender<Message>,
    /// `None` after a bad `setboard`.
    game: Option<Game>,
    clock: Clock,
    /// `None` in force mode.
    plays: Option<Color>,
    faces_engine: bool,
    analyses: bool,
    ponders: bool,
    posts: bool,
    activity: Activity,
    search_number: u64,
    /// A ping sent while the engine is thinking is answered after its move.
    waiting_pings: Vec<String>,
    given_cores: CoreSet,
    /// The threads to run where `memory` leaves room for them.
    wanted_threads: ThreadCount,
    memory_mebibytes: Option<usize>,
}

impl XBoard {
    fn obey(&mut self, line: &str) {
        let (command, arguments) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let arguments = arguments.trim();
        if self.try_setting(command, arguments, line) {
            return;
        }
        let turn = self.game.as_ref().map(|game| game.position().turn());
        match command {
            "protover" => self.announce_features(),
            "ping" => {
                // A GUI pings before it starts the clocks, so the table costs no thinking time.
                self.engine
                    .allocate()
                    .inspect(|notice| self.output.line(format_args!("# {notice}")));
                self.waiting_pings.push(arguments.to_owned());
            }
            "new" => {
                self.take_side(Some(Color::Black));
                self.game = Some(Game::default());
                self.faces_engine = false;
                self.clock.new_game();
                self.engine.new_game();
            }
            "computer" => self.faces_engine = true,
            "force" | "result" => self.take_side(None),
            "go" => {
                self.take_side(turn);
                // Asked outright, it plays on in a draw that it could claim.
                if let Some(game) = self.game.clone()
                    && !self.analyses
                    && !game.position().legal_moves().is_empty()
                {
                    self.think(&game);
                }
            }
            "playother" => self.take_side(turn.map(|turn| !turn)),
            "analyze" | "exit" => {
                self.take_side(None);
                self.analyses = command == "analyze";
            }
            "?" if matches!(self.activity, Activity::Thinking { .. }) => self.engine.stop(),
            "setboard" => self.set_board(arguments),
            "undo" => self.take_back(1, line),
            "remove" => self.take_back(2, line),
            "usermove" => self.user_move(arguments),
            "hint" => {
                if let Activity::Pondering { expected } = self.activity {
                    self.output.line(format_args!("Hint: {expected}"));
                }
            }
            "variant" if arguments != "normal" => self.refuse("unsupported variant", line),
            "xboard" | "accepted" | "rejected" | "random" | "otim" | "name" | "rating" | "ics"
            | "draw" | "variant" | "bk" | "?" | "." => {}
            _ if crate::Position::default().parse_move(line) == Err(MoveError::Malformed) => {
                self.refuse("unknown command", line);
            }
            _ => self.user_move(line),
        }
    }

    fn refuse(&self, cause: impl Display, line: &str) {
        self.output.line(format_args!("Error ({cause}): {line}"));
    }

    fn take_side(&mut self, side: Option<Color>) {
        self.abandon_search();
        self.plays = side;
    }

    fn set_board(&mut self, fen: &str) {
        self.abandon_search();
        let report =
            |cause: &_| self.output.line(format_args!("tellusererror Illegal position: {cause}"));
        self.game = fen.parse().inspect_err(report).ok().map(Game::new);
    }

    fn take_back(&mut self, plies: usize, line: &str) {
        self.abandon_search();
        match &mut self.game {
            Some(game) if game.plies() >= plies => (0..plies).for_each(|_| game.undo()),
            _ => self.refuse("no move to take back", line),
        }
    }

    fn user_move(&mut self, text: &str) {
        let Some(game) = &mut self.game else {
            return self
                .output
                .line(format_args!("Illegal move (there is no valid position): {text}"));
        };
        let legal = match game.position().parse_move(text) {
            Ok(legal) => legal,
            // XBoard does not know the rule: it would forfeit this engine for a false claim.
            Err(MoveError::DeclinesCapture { declined_by, captures }) if self.faces_engine => {
                self.output.line(format_args!(
                    "tellall {text} breaks the rule: a capture was compulsory ({captures})"
                ));
                declined_by
            }
            Err(cause) => return self.output.line(format_args!("Illegal move ({cause}): {text}")),
        };
        game.play(legal);
        if self.activity == (Activity::Pondering { expected: legal }) && game.ending().is_none() {
            self.activity = Activity::Thinking { since: Instant::now() };
            self.engine.ponder_hit();
        } else {
            self.abandon_search();
        }
    }
}
