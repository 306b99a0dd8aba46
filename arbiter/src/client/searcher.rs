//! Single searches, each from a new game, whichever protocol the engine speaks.

use std::time::{Duration, Instant};

use shakmaty::Position;
use shakmaty::uci::UciMove;

use super::player::Player;
use super::process::Process;
use super::uci_player::append_moves;
use super::xboard::XboardPlayer;
use super::{EngineError, EngineOption, Launch, SearchReport, UciEngine};
use crate::position::fen;
use crate::rules::{self, Game};
use crate::{EngineSpec, Limit, Opening, Protocol};

/// How often a search that is overdue is looked at for its first node count.
const LOOK_INTERVAL: Duration = Duration::from_millis(2);

/// A running engine that is asked for one search at a time: [`Self::prepare`], [`Self::go`] and
/// [`Self::finish`]. Dropping it ends the process and everything that the process started.
pub struct Searcher {
    engine: Engine,
    spec: EngineSpec,
    launch: Launch,
    game: Game,
    limit: Limit,
    /// `None` until this process has been told to search.
    started: Option<Instant>,
    has_counted_nodes: bool,
}

enum Engine {
    Uci(Box<UciEngine>),
    Xboard(Box<XboardPlayer>),
}

impl Engine {
    fn start(spec: &EngineSpec, launch: &Launch) -> Result<Self, EngineError> {
        Ok(match spec.protocol {
            Protocol::Uci => Self::Uci(UciEngine::start_with(launch, &spec.options)?.into()),
            Protocol::Xboard => {
                let engine = XboardPlayer::start(spec, launch)?;
                launch.check_build(engine.pid())?;
                Self::Xboard(engine.into())
            }
        })
    }

    fn process(&mut self) -> &mut Process {
        match self {
            Self::Uci(engine) => &mut engine.process,
            Self::Xboard(engine) => &mut engine.process,
        }
    }
}

impl Searcher {
    /// Starts the engine, and sets the options of `spec` in order.
    pub fn start(spec: &EngineSpec, launch: &Launch) -> Result<Self, EngineError> {
        Ok(Self {
            engine: Engine::start(spec, launch)?,
            spec: spec.clone(),
            launch: launch.clone(),
            game: Opening::default().game(),
            limit: Limit::Endless,
            started: None,
            has_counted_nodes: false,
        })
    }

    /// The process that was started. It is a new one after [`Self::prepare`] if the engine
    /// declares XBoard's `reuse=0`.
    pub fn pid(&self) -> u32 {
        match &self.engine {
            Engine::Uci(engine) => engine.pid(),
            Engine::Xboard(engine) => engine.pid(),
        }
    }

    /// The calls by which its threads set a mask.
    pub fn changes(&self) -> processes::Changes {
        match &self.engine {
            Engine::Uci(engine) => engine.changes(),
            Engine::Xboard(engine) => engine.changes(),
        }
    }

    /// What the engine calls itself.
    pub fn name(&self) -> Option<&str> {
        match &self.engine {
            Engine::Uci(engine) => engine.name(),
            Engine::Xboard(engine) => engine.name(),
        }
    }

    /// The options that it advertises. XBoard's `memory` and `cores` are among them.
    pub fn options(&self) -> Vec<EngineOption> {
        match &self.engine {
            Engine::Uci(engine) => engine.options().to_vec(),
            Engine::Xboard(engine) => engine.features().options(),
        }
    }

    /// Otherwise it can reach a position only by moves from the start.
    pub fn takes_fens(&self) -> bool {
        self.has_feature("setboard")
    }

    /// Otherwise it may still be busy with what [`Self::prepare`] sent, once that has returned.
    pub fn says_when_ready(&self) -> bool {
        self.has_feature("ping")
    }

    fn has_feature(&self, name: &str) -> bool {
        match &self.engine {
            Engine::Uci(_) => true,
            Engine::Xboard(engine) => engine.features().is_on(name),
        }
    }

    /// Keeps the engine off the processor until it is resumed or next spoken to.
    pub fn pause(&mut self) {
        self.engine.process().pause();
    }

    /// Ends a pause.
    pub fn resume(&mut self) {
        self.engine.process().wake();
    }

    /// Whether [`Self::prepare`] will start one.
    pub fn needs_new_process(&self) -> bool {
        matches!(&self.engine, Engine::Xboard(it) if it.features().is_off("reuse"))
            && self.started.is_some()
    }

    /// Does all that comes before a search and should not be timed, such as clearing the table.
    pub fn prepare(&mut self, position: &Opening, limit: Limit) -> Result<(), EngineError> {
        if self.needs_new_process() {
            self.started = None;
            self.engine = Engine::start(&self.spec, &self.launch)?;
        }
        (self.game, self.limit) = (position.game(), limit);
        match &mut self.engine {
            Engine::Uci(engine) => engine.new_game(),
            Engine::Xboard(engine) => engine.prepare_search(&self.game, limit),
        }
    }

    /// Starts the search that was prepared, and its clock.
    pub fn go(&mut self) -> Result<(), EngineError> {
        self.started = Some(match &mut self.engine {
            Engine::Uci(engine) => {
                let (position, mut go) = (&self.game.position, self.limit.go_command());
                if self.spec.root_filter {
                    append_moves(&mut go, " searchmoves", &position.capture_moves());
                }
                engine.go(&format!("position fen {}", fen(position)), &go)?;
                engine.search_started
            }
            Engine::Xboard(engine) => engine.start_search()?,
        });
        Ok(())
    }

    /// The answer, if it comes `within` this time of [`Self::go`]; otherwise the search goes on.
    /// A move that is legal in chess is spelled as in UCI.
    pub fn await_move(&mut self, within: Duration) -> Result<Option<SearchReport>, EngineError> {
        let deadline = self.started.expect("a search has been started") + within;
        let answer = match &mut self.engine {
            Engine::Uci(engine) => engine.await_move(deadline)?,
            Engine::Xboard(engine) => engine.await_search(deadline)?,
        };
        let Some(mut report) = answer else { return Ok(None) };
        self.has_counted_nodes |= report.nodes > Some(0);
        if let Ok(played) = rules::read_move(&self.game.position, report.best_move.as_bytes()) {
            report.best_move = UciMove::from_standard(played).to_string();
        }
        Ok(Some(report))
    }

    /// Asks for the move at once, and says how long the search has lasted.
    pub fn hurry(&mut self) -> Result<Duration, EngineError> {
        let lasted = self.started.map(|started| started.elapsed()).unwrap_or_default();
        match &mut self.engine {
            Engine::Uci(engine) => engine.process.send("stop")?,
            Engine::Xboard(engine) => engine.hurry()?,
        }
        Ok(lasted)
    }

    /// Waits for the answer. The engine has hung if it overruns its limit by the launch's patience.
    pub fn finish(&mut self) -> Result<SearchReport, EngineError> {
        if let Some(report) = self.await_part_of_a_second()? {
            return Ok(report);
        }
        let awaited = if self.spec.protocol == Protocol::Uci { "bestmove" } else { "move" };
        let waited = self.limit.allowance() + self.launch.patience;
        self.await_move(waited)?.ok_or(EngineError::Hung { awaited, waited })
    }

    /// XBoard's `st` gave whole seconds, so `?` must end the search. Simple engines can take that for
    /// a move, so it goes only to one that counts nodes: no other has a use for an exact time.
    fn await_part_of_a_second(&mut self) -> Result<Option<SearchReport>, EngineError> {
        let (Protocol::Xboard, Limit::MoveTime(mut due)) = (self.spec.protocol, self.limit) else {
            return Ok(None);
        };
        let whole_seconds = due.as_secs();
        while due.subsec_nanos() > 0 && due.as_secs() == whole_seconds {
            if let Some(report) = self.await_move(due)? {
                return Ok(Some(report));
            }
            if self.has_counted_nodes
                || matches!(&self.engine, Engine::Xboard(engine) if engine.is_counting())
            {
                return self.hurry().map(|_| None);
            }
            due += LOOK_INTERVAL;
        }
        Ok(None)
    }
}
