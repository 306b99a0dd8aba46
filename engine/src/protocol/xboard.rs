//! The XBoard protocol, version 2.

use std::fmt::Display;
use std::sync::mpsc::{self, Sender};
use std::time::Instant;

use cores::CoreSet;

use super::lines::{InputLine, Output};
use super::xboard_clock::Clock;
use super::{NAME, spaced};
use crate::board::{Color, Ending, Game, Move, MoveError};
use crate::engine::{Engine, EngineOption, OptionKind, SettingError};
use crate::search::{Event, Limits, Report};

const FEATURES: &str = "ping=1 setboard=1 playother=1 usermove=1 san=0 time=1 draw=0 sigint=0 \
    sigterm=0 reuse=1 analyze=1 colors=0 name=0 nps=0 debug=1 memory=1 smp=1 variants=\"normal\"";
/// The protocol writes mate in N as this plus N.
const MATE_SCORE: i32 = 100_000;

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
    let forward = sender.clone();
    let reader = std::thread::Builder::new().name("input".to_owned()).spawn(move || {
        _ = lines
            .map(Message::Line)
            .chain([Message::EndOfInput])
            .try_for_each(|line| forward.send(line));
    });
    if let Err(cause) = reader {
        return output.line(format_args!("tellusererror cannot start a thread: {cause}"));
    }
    let mut xboard = XBoard {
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
        given_cores: cores::allowed().unwrap_or_default(),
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
            "ping" => self.waiting_pings.push(arguments.to_owned()),
            "new" => {
                self.take_side(Some(Color::Black));
                self.game = Some(Game::default());
                self.faces_engine = false;
                self.clock.new_game();
                self.engine.new_game();
            }
            "computer" => self.faces_engine = true,
            "force" | "result" => self.take_side(None),
            "go" => self.take_side(turn),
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

    /// Obeys the commands that change a setting. Returns whether this is one.
    fn try_setting(&mut self, command: &str, arguments: &str, line: &str) -> bool {
        let understood = match command {
            "level" => self.clock.set_level(arguments, self.game.as_ref().map_or(0, Game::plies)),
            "st" => self.clock.set_per_move(arguments),
            "time" => self.clock.set_remaining(arguments),
            "sd" => arguments.parse().ok().map(|depth: i32| self.clock.depth = Some(depth.max(1))),
            "cores" => arguments
                .parse()
                .ok()
                .filter(|&count| count > 0)
                .map(|count| self.limit_cores(count, line)),
            "memory" => {
                self.configure(line, |engine| engine.set_option("Hash", arguments));
                Some(())
            }
            "option" => arguments.split_once('=').map(|(name, value)| {
                self.configure(line, |engine| engine.set_option(name.trim(), value.trim()));
            }),
            "post" | "nopost" => {
                self.posts = command == "post";
                Some(())
            }
            "hard" | "easy" => {
                self.ponders = command == "hard";
                if matches!(self.activity, Activity::Pondering { .. }) && !self.ponders {
                    self.abandon_search();
                }
                Some(())
            }
            _ => return false,
        };
        if understood.is_none() {
            self.refuse("bad value", line);
        }
        true
    }

    fn configure(
        &mut self,
        line: &str,
        change: impl FnOnce(&mut Engine) -> Result<(), SettingError>,
    ) {
        self.abandon_search();
        if let Err(cause) = change(&mut self.engine) {
            self.refuse(cause, line);
        }
    }

    /// `cores` limits the cores that the search runs on. It leaves the thread count alone.
    fn limit_cores(&mut self, count: usize, line: &str) {
        let kept: CoreSet = self.given_cores.iter().take(count).collect();
        if cores::allowed().is_ok_and(|current| current != kept) {
            match cores::pin_current_thread(&kept) {
                Ok(()) => self.configure(line, Engine::repin_threads),
                Err(cause) => self.refuse(cause, line),
            }
        }
    }

    fn refuse(&self, cause: impl Display, line: &str) {
        self.output.line(format_args!("Error ({cause}): {line}"));
    }

    fn announce_features(&self) {
        self.output.line(format_args!("feature myname=\"{NAME}\" {FEATURES}"));
        for EngineOption { name, kind } in self.engine.options() {
            let control = match kind {
                // `memory` and `hard` stand for Hash and Ponder.
                OptionKind::Spin { .. } if name == "Hash" => continue,
                OptionKind::Capability => continue,
                OptionKind::Spin { current, range, .. } => {
                    format!("-spin {current} {} {}", range.start(), range.end())
                }
                OptionKind::File { default, .. } => format!("-file {default}"),
            };
            self.output.line(format_args!("feature option=\"{name} {control}\""));
        }
        self.output.line("feature done=1");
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

    /// Starts the search that the state calls for, if none is running, and answers pings.
    fn resume(&mut self) {
        if self.activity == Activity::Idle
            && let Some(game) = self.game.clone()
        {
            if self.analyses {
                self.search(
                    &game,
                    Limits { infinite: true, ..Limits::default() },
                    Activity::Analysing,
                );
            } else if self.plays == Some(game.position().turn()) && !self.claim_result() {
                let limits = self.clock.limits(game.plies(), self.engine.move_overhead());
                self.search(&game, limits, Activity::Thinking { since: Instant::now() });
            }
        }
        if !matches!(self.activity, Activity::Thinking { .. }) {
            self.waiting_pings
                .drain(..)
                .for_each(|ping| self.output.line(format_args!("pong {ping}")));
        }
    }

    fn search(&mut self, game: &Game, limits: Limits, activity: Activity) {
        self.abandon_search();
        self.activity = activity;
        let (sender, number) = (self.sender.clone(), self.search_number);
        self.engine.go(
            game,
            limits,
            Box::new(move |event| _ = sender.send(Message::Search(number, event))),
        );
    }

    fn abandon_search(&mut self) {
        self.search_number += 1;
        self.activity = Activity::Idle;
        self.engine.stop();
    }

    fn hear(&mut self, event: Event) {
        let (Event::Progress(report) | Event::Answer(report)) = &event;
        if self.posts || self.analyses {
            self.post(report);
        }
        if let (Event::Answer(report), Activity::Thinking { since }) = (&event, self.activity) {
            self.activity = Activity::Idle;
            self.play(&report.lines[0].moves, since);
        }
    }

    fn post(&self, report: &Report) {
        let Report { depth, nodes, .. } = report;
        let centiseconds = report.elapsed.as_millis() / 10;
        // Best last, which is the line that XBoard keeps.
        for line in report.lines.iter().rev().filter(|_| *depth > 0) {
            let mate = line.score.mate_in_moves().map(|moves| moves + MATE_SCORE * moves.signum());
            let score = mate.unwrap_or(line.score.centipawns());
            self.output.line(format_args!(
                "{depth} {score} {centiseconds} {nodes} {}",
                spaced(&line.moves)
            ));
        }
    }

    /// Plays the first move of `line`, and ponders on the second.
    fn play(&mut self, line: &[Move], thinking_since: Instant) {
        let (Some(game), Some(&best)) = (&mut self.game, line.first()) else { return };
        self.clock.spend(thinking_since.elapsed(), game.plies());
        game.play(best);
        self.output.line(format_args!("move {best}"));
        let mut ahead = game.clone();
        if !self.claim_result()
            && self.ponders
            && let Some(&expected) = line.get(1)
        {
            ahead.play(expected);
            let limits = self.clock.limits(ahead.plies(), self.engine.move_overhead());
            self.search(
                &ahead,
                Limits { ponder: true, ..limits },
                Activity::Pondering { expected },
            );
        }
    }

    /// Claims the result if the position on the board ends the game. Returns whether it does.
    fn claim_result(&mut self) -> bool {
        let Some(ending) = self.game.as_ref().and_then(Game::ending) else { return false };
        self.output.line(match ending {
            Ending::Checkmate { winner: Color::White } => "1-0 {White mates}",
            Ending::Checkmate { winner: Color::Black } => "0-1 {Black mates}",
            Ending::Stalemate => "1/2-1/2 {Stalemate}",
            Ending::Repetition => "1/2-1/2 {Draw by repetition}",
            Ending::FiftyMoves => "1/2-1/2 {Draw by the fifty-move rule}",
            Ending::InsufficientMaterial => "1/2-1/2 {Insufficient material}",
        });
        self.plays = None;
        true
    }
}
