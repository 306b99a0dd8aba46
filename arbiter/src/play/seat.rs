//! One engine's place in a series of games. The process is kept for as long as it behaves.

use std::time::{Duration, Instant};

use shakmaty::{ByColor, KnownOutcome};

use crate::client::{self, Player};
use crate::clock::Clock;
use crate::rules::Game;
use crate::usage::{Account, GameUsage, Timed};
use crate::{EngineError, EngineSpec, Launch, TimeControl};

pub struct Seat {
    spec: EngineSpec,
    launch: Launch,
    pub control: TimeControl,
    player: Option<Box<dyn Player>>,
    /// The player's. It comes second, so that the player may quit before its daemons are killed.
    account: Option<Account>,
    most_threads_seen: Option<usize>,
    /// Each continues a sentence that starts with the engine's name.
    pub warnings: Vec<String>,
}

impl Seat {
    pub fn start(
        spec: &EngineSpec,
        launch: Launch,
        control: TimeControl,
    ) -> Result<Self, EngineError> {
        let (player, account, most_threads_seen, warnings) = Default::default();
        let spec = spec.clone();
        let mut seat = Self { spec, launch, control, player, account, most_threads_seen, warnings };
        seat.fill()?.check_control(control)?;
        Ok(seat)
    }

    pub fn launch(&self) -> &Launch {
        &self.launch
    }

    pub fn player(&mut self) -> &mut dyn Player {
        self.player.as_deref_mut().expect("started by `start` or `new_game`")
    }

    /// They hold from the next game on, for a restarted process too.
    pub fn change_options(&mut self, options: &[(String, String)]) -> Result<(), EngineError> {
        for (name, value) in options {
            let is_it = |(known, _): &(String, String)| known.eq_ignore_ascii_case(name);
            if self.spec.options.iter().rfind(|it| is_it(it)).is_some_and(|it| it.1 == *value) {
                continue;
            }
            self.spec.options.retain(|it| !is_it(it));
            self.spec.options.push((name.clone(), value.clone()));
            match self.player.as_mut().map(|player| player.set_option(name, value)) {
                Some(Err(error @ (EngineError::Crashed(_) | EngineError::Hung { .. }))) => {
                    self.dismiss(&error);
                }
                outcome => outcome.unwrap_or(Ok(()))?,
            }
        }
        Ok(())
    }

    /// Fails only if a fresh process cannot get ready: that is an error, not a result.
    pub fn new_game(&mut self, game: &Game) -> Result<(), EngineError> {
        let control = self.control;
        match self.player.as_mut().map(|player| player.new_game(game, control)) {
            Some(Err(error @ (EngineError::Crashed(_) | EngineError::Hung { .. }))) => {
                self.dismiss(&error);
                self.fill()?.new_game(game, control)?;
            }
            Some(outcome) => outcome?,
            None => self.fill()?.new_game(game, control)?,
        }
        Ok(())
    }

    /// Call it once both seats are ready.
    pub fn begin_game(&mut self) {
        self.account.iter_mut().for_each(Account::begin_game);
    }

    /// Puts the engine on move, and says when its clock started.
    pub fn start_turn(
        &mut self,
        game: &Game,
        clocks: &ByColor<Clock>,
    ) -> Result<Instant, EngineError> {
        self.account.iter_mut().for_each(Account::begin_turn);
        let started = self.player().start_turn(game, clocks);
        self.account.iter_mut().for_each(Account::release);
        started
    }

    /// Its time is up, and it is told to move.
    pub fn hurry(&mut self) -> Result<(), EngineError> {
        self.account.iter_mut().for_each(Account::note_fallen_flag);
        self.player().hurry()
    }

    /// Call it as soon as its move is read, which was `at`.
    pub fn end_turn(&mut self, at: Instant) -> Timed {
        self.account.as_mut().map(|account| account.end_turn(at)).unwrap_or_default()
    }

    /// Looks at the engine's processes, and pauses them if they should be waiting.
    pub fn inspect(&mut self) {
        self.account.iter_mut().for_each(Account::inspect);
    }

    /// What it is given back of its turn up to this moment.
    pub fn given_back(&mut self) -> Duration {
        self.account.as_mut().map(Account::given_back).unwrap_or_default()
    }

    /// What the game cost. Call it for both seats before either's [`Self::end_game`].
    pub fn usage(&mut self, max_memory_mib: Option<u64>) -> Option<GameUsage> {
        let account = self.account.as_mut()?;
        let usage = account.end_game(max_memory_mib)?;
        if usage.refereeing.is_some_and(|it| it.sampled_games > 0) && self.launch.cores.is_some() {
            let evidence = account.weak_evidence();
            self.warnings.push(format!(
                "could have left its cores briefly unseen: the verdict rests on {evidence}"
            ));
        }
        self.most_threads_seen = self.most_threads_seen.max(Some(usage.threads));
        Some(usage)
    }

    pub fn end_game(&mut self, outcome: KnownOutcome, has_failed: bool) {
        if has_failed {
            return self.vacate();
        }
        let threads =
            self.spec.options.iter().rfind(|(name, _)| name.eq_ignore_ascii_case("threads"));
        let asked = threads.and_then(|(_, count)| count.trim().parse::<usize>().ok());
        if let Some((asked, seen)) =
            asked.zip(self.most_threads_seen).filter(|(asked, seen)| seen < asked)
        {
            self.warnings.push(format!("was asked for {asked} threads but ran only {seen}"));
        }
        match self.player().end_game(outcome) {
            Ok(true) if !self.account.as_ref().is_some_and(Account::is_littered) => {}
            Ok(_) | Err(EngineError::Interrupted) => self.vacate(),
            Err(error) => self.dismiss(&error),
        }
    }

    fn fill(&mut self) -> Result<&mut dyn Player, EngineError> {
        let player = self.player.insert(client::start(&self.spec, &self.launch)?);
        let cores = self.launch.cores.clone();
        self.account = Account::open(player.pid(), player.changes(), cores, self.spec.ponder);
        Ok(player.as_mut())
    }

    fn vacate(&mut self) {
        self.player = None;
        self.account = None;
    }

    fn dismiss(&mut self, error: &EngineError) {
        self.warnings.push(format!("failed between games: {error}"));
        self.vacate();
    }
}
