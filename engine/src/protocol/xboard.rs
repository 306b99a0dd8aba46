//! The XBoard protocol, version 2.

use std::fmt::Display;
use std::sync::mpsc::{self, Sender};
use std::time::Instant;

use cores::CoreSet;

use super::lines::{InputLine, Output};
use super::xboard_clock::Clock;
use super::xboard_cores::{core_count, keep_cores};
use super::{NAME, xboard_memory, xboard_thinking};
use crate::board::{Color, Ending, Game, Move, MoveError};
use crate::engine::{Engine, EngineOption, MAX_HASH_MEBIBYTES, OptionKind, SettingError};
use crate::search::{Event, Limits, Report, ThreadCount};

const FEATURES: &str = "ping=1 setboard=1 playother=1 usermove=1 san=0 time=1 draw=0 sigint=0 \
    sigterm=0 reuse=1 analyze=1 colors=0 name=0 nps=0 debug=1 memory=1 smp=1 variants=\"normal\"";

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

    /// Obeys the commands that change a setting. Returns whether this is one.
    fn try_setting(&mut self, command: &str, arguments: &str, line: &str) -> bool {
        let understood = match command {
            "level" => self.clock.set_level(arguments, self.game.as_ref().map_or(0, Game::plies)),
            "st" => self.clock.set_per_move(arguments),
            "time" => self.clock.set_remaining(arguments),
            "sd" => arguments.parse().ok().map(|depth: i32| self.clock.depth = Some(depth.max(1))),
            "cores" => core_count(line).map(|count| self.limit_cores(count, line)),
            "memory" => arguments.parse().ok().map(|total| {
                self.memory_mebibytes = Some(total);
                self.fit_memory(line);
            }),
            "option" => arguments
                .split_once('=')
                .map(|(name, value)| self.set_option(name.trim(), value.trim(), line)),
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

    /// `cores` limits the cores that the engine runs on. It leaves the thread count alone.
    fn limit_cores(&mut self, count: usize, line: &str) {
        match keep_cores(&self.given_cores, count) {
            Ok(true) => self.configure(line, Engine::repin_threads),
            Ok(false) => {}
            Err(cause) => self.refuse(cause, line),
        }
    }

    /// Shares `memory` out between the threads and the table, if it has been given.
    fn fit_memory(&mut self, line: &str) {
        let Some(total) = self.memory_mebibytes else { return };
        let (threads, table) = xboard_memory::share_out(total, self.wanted_threads);
        if threads != self.wanted_threads {
            self.output.line(format_args!(
                "# memory {total} has room for {threads} of the {} threads",
                self.wanted_threads
            ));
        }
        self.configure(line, |engine| {
            // Whichever shrinks goes first.
            if threads.get() < engine.threads().get() {
                engine.set_threads(threads)?;
            }
            engine.set_hash(table.min(MAX_HASH_MEBIBYTES))?;
            engine.set_threads(threads)
        });
    }

    fn set_option(&mut self, name: &str, value: &str, line: &str) {
        let threads = value.parse().ok().and_then(ThreadCount::new);
        let threads = threads.filter(|_| name.eq_ignore_ascii_case("Threads"));
        self.wanted_threads = threads.unwrap_or(self.wanted_threads);
        if threads.is_some() && self.memory_mebibytes.is_some() {
            self.fit_memory(line);
        } else {
            self.configure(line, |engine| engine.set_option(name, value));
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
                self.analyse(&game);
            } else if self.plays == Some(game.position().turn()) && !self.claim_result() {
                self.think(&game);
            }
        }
        if !matches!(self.activity, Activity::Thinking { .. }) {
            self.waiting_pings
                .drain(..)
                .for_each(|ping| self.output.line(format_args!("pong {ping}")));
        }
    }

    fn think(&mut self, game: &Game) {
        let limits = self.clock.limits(game.plies(), self.engine.move_overhead());
        self.search(game, limits, Activity::Thinking { since: Instant::now() });
    }

    /// A client ends the analysis on seeing a depth or a node count, so output must keep coming.
    /// With no legal move there is only the answer, which is not held back.
    fn analyse(&mut self, game: &Game) {
        let has_moves = !game.position().legal_moves().is_empty();
        let limits = Limits { infinite: has_moves, restless: true, ..Limits::default() };
        self.search(game, limits, Activity::Analysing);
    }

    fn search(&mut self, game: &Game, limits: Limits, activity: Activity) {
        self.abandon_search();
        self.activity = activity;
        let (sender, number) = (self.sender.clone(), self.search_number);
        let listener = Box::new(move |event| _ = sender.send(Message::Search(number, event)));
        if let Some(notice) = self.engine.go(game, limits, listener) {
            self.output.line(format_args!("# {notice}"));
        }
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
        let expected = match self.activity {
            Activity::Pondering { expected } => Some(expected),
            _ => None,
        };
        xboard_thinking::lines(report, expected).for_each(|line| self.output.line(line));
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
