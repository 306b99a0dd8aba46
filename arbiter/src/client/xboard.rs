//! Whole games over XBoard protocol 2.

mod search;

use std::time::Instant;

use processes::Changes;
use shakmaty::uci::UciMove;
use shakmaty::{ByColor, Chess, Color, KnownOutcome, Move, Position};

use super::features::Features;
use super::player::{Answer, Player};
use super::process::Process;
use super::xboard_lines::read_line;
use super::{EngineError, Launch, SearchReport};
use crate::clock::Clock;
use crate::position::fen;
use crate::rules::{self, Game};
use crate::text::{excerpt, first_word};
use crate::time_control::in_seconds;
use crate::{EngineSpec, TimeControl};

pub struct XboardPlayer {
    pub(super) process: Process,
    features: Features,
    name: Option<String>,
    variant: Option<String>,
    may_ponder: bool,
    pings: u64,
    /// `None` until `go` has ended force mode.
    side: Option<Color>,
    /// How many of the game's moves it has been sent or has played.
    moves_known: usize,
    /// The last move that it was sent, as it was sent.
    sent_move: Option<String>,
    turn_started: Instant,
    report: SearchReport,
    /// What it said on the opponent's time.
    early_answer: Option<Answer>,
}

impl XboardPlayer {
    pub fn start(spec: &EngineSpec, launch: &Launch) -> Result<Self, EngineError> {
        if spec.root_filter {
            return Err(unsupported("speaks XBoard, which has no searchmoves; drop root-filter"));
        }
        let mut process = Process::spawn(launch)?;
        let features = Features::negotiate(&mut process)?;
        let mut player = Self {
            name: features.value("myname").map(excerpt).filter(|name| !name.is_empty()),
            process,
            features,
            variant: None,
            may_ponder: spec.ponder,
            pings: 0,
            side: None,
            moves_known: 0,
            sent_move: None,
            turn_started: Instant::now(),
            report: SearchReport::default(),
            early_answer: None,
        };
        player.configure(&spec.options, launch.memory_limit_mib)?;
        Ok(player)
    }

    fn configure(
        &mut self,
        options: &[(String, String)],
        memory_limit_mib: Option<u64>,
    ) -> Result<(), EngineError> {
        let takes_limit =
            self.features.is_on("memory") && options.iter().all(|(name, _)| name != "memory");
        if let Some(mib) = memory_limit_mib.filter(|_| takes_limit) {
            self.process.send(&format!("memory {mib}"))?;
        }
        let mut commands = Vec::new();
        for (name, value) in options {
            match name.as_str() {
                "variant" => self.variant = Some(excerpt(value)),
                _ => commands.push(self.features.option_command(name, value)?),
            }
        }
        self.send_settings(&commands)
    }

    /// An engine refuses a command with `Error (cause): command`.
    fn send_settings(&mut self, commands: &[String]) -> Result<(), EngineError> {
        if commands.is_empty() {
            return Ok(());
        }
        self.process.send(&commands.join("\n"))?;
        let mut refusal = None;
        self.synchronise(|line| {
            let is_refused =
                |command: &&String| line.starts_with("Error") && line.ends_with(*command);
            if let Some(command) = commands.iter().find(is_refused) {
                let said = excerpt(line.trim_end_matches(command).trim_end_matches([':', ' ']));
                refusal.get_or_insert(EngineError::Refused { setting: excerpt(command), said });
            }
        })?;
        refusal.map_or(Ok(()), Err)
    }

    /// Waits until it has obeyed all that it was sent, if it can tell. `hear` gets its lines.
    fn synchronise(&mut self, mut hear: impl FnMut(&str)) -> Result<(), EngineError> {
        if !self.features.is_on("ping") {
            return Ok(());
        }
        self.pings += 1;
        let number = self.pings.to_string();
        self.process.send(&format!("ping {number}"))?;
        self.process.expect("pong", |line| {
            hear(line);
            (first_word(line) == ("pong", &number)).then_some(())
        })
    }

    fn control_command(&self, control: TimeControl) -> Result<String, EngineError> {
        match control {
            TimeControl::Clock { period_moves, base, increment } => {
                // `level` has whole seconds only; `time` gives the exact clock before every move.
                let seconds = base.as_millis().div_ceil(1000);
                let (period, increment) = (period_moves.unwrap_or(0), in_seconds(increment));
                // As XBoard writes it: some engines cannot read `1:00`.
                let base = match (seconds / 60, seconds % 60) {
                    (minutes, 0) => minutes.to_string(),
                    (minutes, seconds) => format!("{minutes}:{seconds:02}"),
                };
                Ok(format!("level {period} {base} {increment}"))
            }
            TimeControl::MoveTime(time) => Ok(format!("st {}", in_seconds(time))),
            TimeControl::Nodes(nodes) if self.features.is_on("nps") => {
                Ok(format!("st 1\nnps {nodes}"))
            }
            TimeControl::Nodes(_) => {
                Err(unsupported("does not declare nps=1, so it cannot count nodes; use a clock"))
            }
        }
    }

    /// The commands that give it the moves of `game` that it has not seen.
    fn unknown_moves(&mut self, game: &Game) -> Vec<String> {
        let prefix = if self.features.is_on("usermove") { "usermove " } else { "" };
        let (mut position, mut commands) = (game.start.clone(), Vec::new());
        self.sent_move = None;
        for (ply, &played) in game.moves.iter().enumerate() {
            if ply >= self.moves_known {
                let text = self.sent_move.insert(match self.features.is_on("san") {
                    true => rules::san(&position, played),
                    false => UciMove::from_standard(played).to_string(),
                });
                commands.push(format!("{prefix}{text}"));
            }
            position.play_unchecked(played);
        }
        self.moves_known = game.moves.len();
        commands
    }
}

impl Player for XboardPlayer {
    fn pid(&self) -> u32 {
        self.process.pid()
    }

    fn changes(&self) -> Changes {
        self.process.changes()
    }

    fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    fn check_control(&self, control: TimeControl) -> Result<(), EngineError> {
        self.control_command(control).map(drop)
    }

    fn takes_any_position(&self) -> bool {
        self.features.is_on("setboard")
    }

    fn new_game(&mut self, game: &Game, control: TimeControl) -> Result<(), EngineError> {
        (self.side, self.early_answer, self.moves_known) = (None, None, 0);
        let mut commands = vec!["new".to_owned()];
        commands.extend(self.variant.iter().map(|variant| format!("variant {variant}")));
        commands.push("force".to_owned());
        if game.start != Chess::default() {
            if !self.takes_any_position() {
                return Err(unsupported(
                    "does not declare setboard=1, so it cannot start from a FEN; give openings as moves, in PGN",
                ));
            }
            commands.push(format!("setboard {}", fen_at_move_one(&game.start)));
        }
        commands.push(self.control_command(control)?);
        commands.push(if self.may_ponder { "post\nhard" } else { "post\neasy" }.to_owned());
        commands.extend(self.unknown_moves(game));
        self.process.send(&commands.join("\n"))?;
        self.synchronise(|_| {})
    }

    fn start_turn(&mut self, game: &Game, clocks: &ByColor<Clock>) -> Result<Instant, EngineError> {
        let side = game.position.turn();
        let mut commands = Vec::new();
        if matches!(clocks[side].control, TimeControl::Clock { .. })
            && !self.features.is_off("time")
        {
            let centiseconds = |of| (Clock::shown(clocks, of, side).left.as_millis() / 10).max(1);
            commands.push(format!("time {}\notim {}", centiseconds(side), centiseconds(!side)));
        }
        commands.extend(self.unknown_moves(game));
        self.moves_known += 1;
        if self.side.replace(side).is_none() {
            commands.push("go".to_owned());
        }
        self.report = SearchReport::default();
        self.turn_started = Instant::now();
        self.process.send(&commands.join("\n"))?;
        Ok(self.turn_started)
    }

    fn await_answer(&mut self, deadline: Instant) -> Result<Option<Answer>, EngineError> {
        if self.early_answer.is_some() {
            return Ok(self.early_answer.take());
        }
        let Some(side) = self.side else { return Ok(None) };
        let mut answer = self.process.read_until(deadline, |line| {
            read_line(line, side, self.sent_move.as_deref(), &mut self.report)
        })?;
        if let Some(Answer::Move(report)) = &mut answer {
            report.elapsed = self.turn_started.elapsed();
        }
        Ok(answer)
    }

    fn read_move(&self, position: &Chess, text: &str) -> Option<Move> {
        rules::read_move(position, text.as_bytes()).ok()
    }

    fn hurry(&mut self) -> Result<(), EngineError> {
        self.process.send("?")
    }

    fn end_turn(&mut self, _: &Game, _: &ByColor<Clock>) -> Result<(), EngineError> {
        Ok(())
    }

    fn drain(&mut self) -> Result<(), EngineError> {
        if self.may_ponder {
            let answer = self.await_answer(Instant::now())?;
            self.early_answer = answer.map(|answer| match answer {
                Answer::Move(report) => Answer::Claim(format!("move {}", report.best_move)),
                other => other,
            });
        }
        Ok(())
    }

    fn end_game(&mut self, outcome: KnownOutcome) -> Result<bool, EngineError> {
        self.process.send(&format!("result {outcome} {{Game over}}\nforce"))?;
        // Without ping, a late line from this game could be taken for a move in the next.
        Ok(self.features.is_on("ping") && !self.features.is_off("reuse"))
    }
}

/// Some engines count a period from a FEN's move number, and others from the `setboard`.
fn fen_at_move_one(position: &Chess) -> String {
    let fen = fen(position);
    format!("{} 1", fen.rsplit_once(' ').map_or(&fen[..], |(fields, _)| fields))
}

fn unsupported(why: &str) -> EngineError {
    EngineError::Unsupported(why.to_owned())
}
