//! The engine apart from any protocol: its options and its search.

use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use crate::board::{Game, Position};
use crate::book::{Book, BookError};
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
/// The value of `EvalFile` or `BookFile` that means the embedded one.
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
    #[error("cannot use {path} as BookFile, so the current book stays: {cause}")]
    Book { path: String, cause: BookError },
}

type Applied = Result<(), SettingError>;
type Apply<T> = Box<dyn Fn(&mut Engine, T) -> Applied>;

pub enum OptionKind {
    Spin {
        current: i64,
        range: RangeInclusive<i64>,
        apply: Apply<i64>,
    },
    Check {
        current: bool,
        apply: fn(&mut Engine, bool),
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
    /// Whether `Threads` is among the options.
    pub offers_threads: bool,
    /// `None` until it is needed, since a GUI often asks for another size first.
    memory: Option<Arc<Memory>>,
    network: Arc<Network>,
    book: Book,
    uses_book: bool,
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
            offers_threads: true,
            memory: None,
            pool: start_pool(ThreadCount::ONE, &network)?,
            network,
            book: Book::embedded(),
            uses_book: true,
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
            EngineOption {
                name: "OwnBook",
                kind: OptionKind::Check {
                    current: self.uses_book,
                    apply: |engine, on| engine.uses_book = on,
                },
            },
            EngineOption {
                name: "BookFile",
                kind: OptionKind::File { default: EMBEDDED, apply: Self::set_book },
            },
        ];
        options.extend(tunables::ALL.iter().map(|tunable| {
            let range = i64::from(*tunable.range.start())..=i64::from(*tunable.range.end());
            spin(tunable.name, tunable.value.load(Relaxed).into(), range, |_, value| {
                tunable.value.store(value as i32, Relaxed);
                Ok(())
            })
        }));
        options.retain(|option| self.offers_threads || option.name != "Threads");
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
            OptionKind::Check { apply, .. } => boolean(name, value).map(|on| apply(self, on)),
            OptionKind::Capability => boolean(name, value).map(drop),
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
        let network = match named_file(path) {
            None => Network::embedded(),
            Some(path) => {
                let refused = |cause| SettingError::Network { path: path.to_owned(), cause };
                Arc::new(Network::load(Path::new(path)).map_err(refused)?)
            }
        };
        if network != self.network {
            self.restart_threads(self.threads(), network)?;
            self.new_game();
        }
        Ok(())
    }

    fn set_book(&mut self, path: &str) -> Applied {
        self.book = match named_file(path) {
            None => Book::embedded(),
            Some(path) => Book::load(Path::new(path))
                .map_err(|cause| SettingError::Book { path: path.to_owned(), cause })?,
        };
        Ok(())
    }

    /// Holds `limits` to a move from the book, if one is wanted and there is one. As a lone move it
    /// gets a short search, for its score and a reply to ponder on. Returns what to tell the user.
    fn consult_book(&self, game: &Game, limits: &mut Limits) -> Vec<String> {
        // The book does not know the game's past, so it could walk into a draw by repetition.
        if !self.uses_book
            || self.lines_wanted > 1
            || !limits.are_clock_alone()
            || game.is_repeating()
        {
            return Vec::new();
        }
        let advice = self.book.advice(game);
        let chosen = advice.choose(&mut fastrand::Rng::new());
        limits.root_moves.extend(chosen);
        advice
            .faults
            .into_iter()
            .chain(chosen.map(|chosen| format!("book move {chosen}")))
            .collect()
    }

    /// Stops any search, and forgets all earlier ones.
    pub fn new_game(&mut self) {
        self.pool.settle();
        self.memory.iter().for_each(|memory| memory.clear());
    }

    /// Starts a search and returns, after it has passed any notices to `tell`. A search that is
    /// still running gives its answer first. Without any table, it answers at once.
    pub fn go(
        &mut self,
        game: &Game,
        limits: Limits,
        mut listener: Listener,
        tell: impl Fn(String),
    ) {
        let mut limits = Limits { asked_at: Some(Instant::now()), ..limits };
        self.stop();
        self.allocate().into_iter().chain(self.consult_book(game, &mut limits)).for_each(tell);
        let Some(memory) = self.memory.clone() else {
            let first = limits.moves_to_search(game.position()).first().copied();
            let lines = vec![Line::unsearched(game.position(), first, &self.network)];
            return listener(Event::Answer(Report { lines, ..Report::default() }));
        };
        let resources = Resources {
            memory,
            network: Arc::clone(&self.network),
            lines_wanted: self.lines_wanted,
            move_overhead: self.move_overhead,
        };
        self.pool.start(Job::new(game, limits, resources, self.threads().get(), listener));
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

/// UCI writes `true` and `false`, and XBoard 1 and 0.
fn boolean(name: &'static str, value: &str) -> Result<bool, SettingError> {
    match value.to_ascii_lowercase().as_str() {
        "true" | "1" => Ok(true),
        "false" | "0" => Ok(false),
        _ => Err(SettingError::NotBoolean { name, value: value.to_owned() }),
    }
}

/// The path in an option's value, or `None` if that asks for the embedded file.
fn named_file(value: &str) -> Option<&str> {
    // Windows copies paths with quotes around them.
    Some(value.trim_matches('"')).filter(|path| !["", "<empty>", EMBEDDED].contains(path))
}

fn start_pool(count: ThreadCount, network: &Network) -> Result<Pool, SettingError> {
    Pool::new(count, network).map_err(|cause| SettingError::Threads { count, cause })
}
