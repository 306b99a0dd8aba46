//! One engine's place in a series of games. The process is kept for as long as it behaves.

use processes::Census;
use shakmaty::KnownOutcome;

use crate::client::{self, Player};
use crate::rules::Game;
use crate::{EngineError, EngineSpec, Launch, TimeControl};

pub struct Seat {
    spec: EngineSpec,
    launch: Launch,
    pub control: TimeControl,
    player: Option<Box<dyn Player>>,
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
        let player = Some(client::start(spec, &launch)?);
        let spec = spec.clone();
        Ok(Self { spec, launch, control, player, most_threads_seen: None, warnings: Vec::new() })
    }

    pub fn launch(&self) -> &Launch {
        &self.launch
    }

    pub fn player(&mut self) -> &mut dyn Player {
        self.player.as_deref_mut().expect("started by `start` or `new_game`")
    }

    /// Fails only if a fresh process cannot get ready: that is an error, not a result.
    pub fn new_game(&mut self, game: &Game) -> Result<(), EngineError> {
        match self.player.as_mut().map(|player| player.new_game(game, self.control)) {
            Some(Err(error @ (EngineError::Crashed(_) | EngineError::Hung { .. }))) => {
                self.dismiss(&error);
            }
            Some(outcome) => return outcome,
            None => {}
        }
        self.player.insert(client::start(&self.spec, &self.launch)?).new_game(game, self.control)
    }

    pub fn end_game(&mut self, outcome: KnownOutcome, has_failed: bool) {
        if has_failed {
            self.player = None;
            return;
        }
        self.inspect();
        let threads =
            self.spec.options.iter().rfind(|(name, _)| name.eq_ignore_ascii_case("threads"));
        let asked = threads.and_then(|(_, count)| count.trim().parse::<usize>().ok());
        if let Some((asked, seen)) =
            asked.zip(self.most_threads_seen).filter(|(asked, seen)| seen < asked)
        {
            self.warnings.push(format!("was asked for {asked} threads but ran only {seen}"));
        }
        match self.player().end_game(outcome) {
            Ok(true) => {}
            Ok(false) | Err(EngineError::Interrupted) => self.player = None,
            Err(error) => self.dismiss(&error),
        }
    }

    /// Asks the kernel for the engine's threads and their cores.
    pub fn inspect(&mut self) {
        let Some(census) = Census::take(self.player().pid()) else { return };
        self.most_threads_seen = self.most_threads_seen.max(Some(census.threads));
        if let Some(given) =
            self.launch.cores.as_ref().filter(|&given| !census.cores.is_subset(given))
        {
            let (given, taken) = (given.in_words(), census.cores);
            self.warnings.push(format!("was pinned to {given} but reset its affinity to {taken}"));
        }
    }

    fn dismiss(&mut self, error: &EngineError) {
        self.warnings.push(format!("failed between games: {error}"));
        self.player = None;
    }
}
