//! The engine apart from any protocol: its options and its search.

use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use crate::board::{Game, Position};
use crate::nnue::{Accumulators, Network, NetworkError};
use crate::score::Score;
use crate::search::{
    Event, Job, Limits, Line, Listener, Memory, OutOfMemory, Pool, Report, Resources, ThreadCount,
    tunables,
};
use crate::simd::InstructionSet;

/// The fuzzer starts an engine for every input.
const DEFAULT_HASH_MEBIBYTES: usize = if cfg!(fuzzing) { 1 } else { 64 };
const DEFAULT_MOVE_OVERHEAD: Duration = Duration::from_millis(10);
/// The largest `Hash`.
pub const MAX_HASH_MEBIBYTES: usize = 65_536;
/// The value of `EvalFile` that means the embedded network.
const EMBEDDED: &str = "<embedded>";

/// Why a setting was not applied. The one before it stays.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum SettingError {
    #[error("there is no option named {0:?}")]
    Unknown(String),
    #[error("{name} takes a whole number from {} to {}, not {value:?}", range.start(), range.end())]
    OutOfRange { name: &'static str, range: RangeInclusive<i64>, value: String },
    #[error("{name} takes true or false, not {value:?}")]
    NotBoolean { name: &'static str, value: String },
    #[error(transparent)]
    Memory(#[from] OutOfMemory),
    #[error("cannot start {count} threads: {cause}")]
    Threads { count: ThreadCount, cause: std::io::Error },
    #[error("cannot use {path} as EvalFile, so the current network stays: {cause}")]
    Network { path: String, cause: NetworkError },
}

type Applied = Result<(), SettingError>;
type Apply<T> = Box<dyn Fn(&mut Engine, T) -> Applied>;

pub enum OptionKind {
    Spin {
        current: i64,
        range: RangeInclusive<i64>,
        apply: Apply<i64>,
    },
    /// Off by default. It only tells the GUI what the engine can do.
    Capability,
    File {
        default: &'static str,
        apply: fn(&mut Engine, &str) -> Applied,
    },
}

pub struct EngineOption {
    pub name: &'static str,
    pub kind: OptionKind,
}

fn spin(
    name: &'static str,
    current: i64,
    range: RangeInclusive<i64>,
    apply: impl Fn(&mut Engine, i64) -> Applied + 'static,
) -> EngineOption {
    EngineOption { name, kind: OptionKind::Spin { current, range, apply: Box::new(apply) } }
}

pub struct Engine {
    /// `None` until it is needed, since a GUI often asks for another size first.
    memory: Option<Arc<Memory>>,
    network: Arc<Network>,
    lines_wanted: usize,
    move_overhead: Duration,
    hash_mebibytes: usize,
    pool: Pool,
}

impl Engine {
    /// An engine with one thread, and the default options but for any `hash_mebibytes`.
    pub fn new(hash_mebibytes: Option<usize>) -> Result<Self, SettingError> {
        let network = Network::embedded();
        Ok(Self {
            memory: None,
            pool: start_pool(ThreadCount::ONE, &network)?,
            network,
            lines_wanted: 1,
            move_overhead: DEFAULT_MOVE_OVERHEAD,
            hash_mebibytes: hash_mebibytes.unwrap_or(DEFAULT_HASH_MEBIBYTES),
        })
    }

    /// Every option, declared once for both protocols.
    pub fn options(&self) -> Vec<EngineOption> {
        let overhead_ms = self.move_overhead.as_millis() as i64;
        let mut options = vec![
            spin(
                "Threads",
                self.threads().get() as i64,
                1..=ThreadCount::MAX as i64,
                |engine, count| {
                    ThreadCount::new(count as usize)
                        .map_or(Ok(()), |count| engine.set_threads(count))
                },
            ),
            spin(
                "Hash",
                self.hash_mebibytes as i64,
                1..=MAX_HASH_MEBIBYTES as i64,
                |engine, size| engine.set_hash(size as usize),
            ),
            EngineOption { name: "Ponder", kind: OptionKind::Capability },
            spin("MultiPV", self.lines_wanted as i64, 1..=256, |engine, lines| {
                engine.lines_wanted = lines as usize;
                Ok(())
            }),
            spin("Move Overhead", overhead_ms, 0..=5000, |engine, milliseconds| {
                engine.move_overhead = Duration::from_millis(milliseconds as u64);
                Ok(())
            }),
            EngineOption {
                name: "EvalFile",
                kind: OptionKind::File { default: EMBEDDED, apply: Self::set_network },
            },
        ];
        options.extend(tunables::ALL.iter().map(|tunable| {
            let range = i64::from(*tunable.range.start())..=i64::from(*tunable.range.end());
            spin(tunable.name, tunable.value.load(Relaxed).into(), range, |_, value| {
                tunable.value.store(value as i32, Relaxed);
                Ok(())
            })
        }));
        options
    }

    /// Sets an option, whatever the case of its name.
    pub fn set_option(&mut self, name: &str, value: &str) -> Applied {
        let option =
            self.options().into_iter().find(|option| option.name.eq_ignore_ascii_case(name));
        let EngineOption { name, kind } =
            option.ok_or_else(|| SettingError::Unknown(name.to_owned()))?;
        match kind {
            OptionKind::Spin { range, apply, .. } => match value.parse() {
                Ok(number) if range.contains(&number) => apply(self, number),
                _ => Err(SettingError::OutOfRange { name, range, value: value.to_owned() }),
            },
            OptionKind::Capability => match value.to_ascii_lowercase().parse::<bool>() {
                Ok(_) => Ok(()),
                Err(_) => Err(SettingError::NotBoolean { name, value: value.to_owned() }),
            },
            OptionKind::File { apply, .. } => apply(self, value),
        }
    }

    pub fn threads(&self) -> ThreadCount {
        self.pool.threads()
    }

    pub fn move_overhead(&self) -> Duration {
        self.move_overhead
    }

    pub fn set_threads(&mut self, count: ThreadCount) -> Applied {
        if count == self.threads() {
            Ok(())
        } else {
            self.restart_threads(count, Arc::clone(&self.network))
        }
    }

    /// Starts the threads anew, so that they inherit the calling thread's affinity.
    pub fn repin_threads(&mut self) -> Applied {
        self.restart_threads(self.threads(), Arc::clone(&self.network))
    }

    fn restart_threads(&mut self, count: ThreadCount, network: Arc<Network>) -> Applied {
        self.pool.settle();
        self.pool = start_pool(count, &network)?;
        self.network = network;
        Ok(())
    }

    /// There is only ever one table, so after a refusal the old size starts again empty.
    pub fn set_hash(&mut self, mebibytes: usize) -> Applied {
        if mebibytes != self.hash_mebibytes {
            self.pool.settle();
            self.memory = None;
            self.memory = Some(Arc::new(Memory::new(mebibytes)?));
            self.hash_mebibytes = mebibytes;
        }
        Ok(())
    }

    /// Makes the table if there is none, halving its size until it fits. Returns what to tell the
    /// user if it did not.
    pub fn allocate(&mut self) -> Option<String> {
        let mut refusal = None;
        while self.memory.is_none() {
            match Memory::new(self.hash_mebibytes) {
                Ok(memory) => self.memory = Some(Arc::new(memory)),
                Err(cause) if self.hash_mebibytes == 1 => return Some(cause.to_string()),
                Err(cause) => {
                    refusal.get_or_insert(cause);
                    self.hash_mebibytes /= 2;
                }
            }
        }
        refusal.map(|cause| format!("{cause}; using {} MiB", self.hash_mebibytes))
    }

    fn set_network(&mut self, path: &str) -> Applied {
        // Windows copies paths with quotes around them.
        let path = path.trim_matches('"');
        let network = if ["", "<empty>", EMBEDDED].contains(&path) {
            Network::embedded()
        } else {
            let refused = |cause| SettingError::Network { path: path.to_owned(), cause };
            Arc::new(Network::load(Path::new(path)).map_err(refused)?)
        };
        if network != self.network {
            self.restart_threads(self.threads(), network)?;
            self.new_game();
        }
        Ok(())
    }

    /// Stops any search, and forgets all earlier ones.
    pub fn new_game(&mut self) {
        self.pool.settle();
        self.memory.iter().for_each(|memory| memory.clear());
    }

    /// Starts a search and returns, with any notice from [`Engine::allocate`]. A search that is
    /// still running gives its answer first. Without any table, it answers at once.
    pub fn go(&mut self, game: &Game, limits: Limits, mut listener: Listener) -> Option<String> {
        let limits = Limits { asked_at: Some(Instant::now()), ..limits };
        self.stop();
        let notice = self.allocate();
        let Some(memory) = self.memory.clone() else {
            let first = limits.moves_to_search(game.position()).first().copied();
            let lines = vec![Line::unsearched(game.position(), first, &self.network)];
            listener(Event::Answer(Report { lines, ..Report::default() }));
            return notice;
        };
        let resources = Resources {
            memory,
            network: Arc::clone(&self.network),
            lines_wanted: self.lines_wanted,
            move_overhead: self.move_overhead,
        };
        self.pool.start(Job::new(game, limits, resources, self.threads().get(), listener));
        notice
    }

    /// Makes the search answer now, if it has not.
    pub fn stop(&self) {
        self.pool.job().inspect(|job| job.stop());
    }

    pub fn ponder_hit(&self) {
        self.pool.job().inspect(|job| job.ponder_hit());
    }

    /// The network's score for the side to move; `None` if memory is short.
    pub fn evaluate(&self, position: &Position) -> Option<Score> {
        let network = &self.network;
        Some(Accumulators::new(network)?.evaluate(InstructionSet::fastest(), network, position))
    }
}

fn start_pool(count: ThreadCount, network: &Network) -> Result<Pool, SettingError> {
    Pool::new(count, network).map_err(|cause| SettingError::Threads { count, cause })
}
