//! An analysis on disk: what was asked, a log of reviews, and the PGN that follows from them.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use processes::Build;
use serde::{Deserialize, Serialize};
use stats::{Finding, Verdict, text};
use store::{AppendLog, Layout, RunFolder};

use super::{AnalysisError, Review};
use crate::{EngineSpec, TimeControl};

const FORMAT: u32 = 1;
const SUMMARY_FILE: &str = "summary.json";
const REVIEWS_FILE: &str = "reviews.jsonl";
const GAMES_FILE: &str = "games.pgn";
const LAYOUT: Layout =
    Layout { kind: "game analysis", marker: REVIEWS_FILE, outputs: &[SUMMARY_FILE, GAMES_FILE] };

/// The games that have been analysed, and how.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AnalysisSummary {
    format: u32,
    kind: String,
    /// The engine's name.
    pub engine_name: String,
    pub(super) engine: EngineSpec,
    pub(super) build: Build,
    pub(super) limit: TimeControl,
    /// Whether every game that could be read has its review.
    pub finished: bool,
    /// In the order of the games. They are stored in a log of their own.
    #[serde(skip)]
    pub reviews: Vec<Review>,
}

impl AnalysisSummary {
    pub(super) fn new(engine: &EngineSpec, limit: TimeControl) -> Self {
        Self {
            format: FORMAT,
            kind: "analysis".to_owned(),
            engine_name: String::new(),
            engine: engine.clone(),
            build: Build::default(),
            limit,
            finished: false,
            reviews: Vec::new(),
        }
    }

    /// Reads the analysis in `folder`.
    pub fn load(folder: &Path) -> Result<Self, store::Error> {
        Ok(Self::load_with_length(folder)?.0)
    }

    /// Also the length of the log's whole lines. The rest is a review that a kill tore.
    fn load_with_length(folder: &Path) -> Result<(Self, u64), store::Error> {
        let mut summary: Self = store::read_json(&folder.join(SUMMARY_FILE), FORMAT)?;
        let path = folder.join(REVIEWS_FILE);
        let log = fs::read(&path).map_err(store::Error::io("read", &path))?;
        let whole = &log[..log.iter().rposition(|&byte| byte == b'\n').map_or(0, |at| at + 1)];
        let reviews = serde_json::Deserializer::from_slice(whole).into_iter();
        summary.reviews = reviews
            .collect::<Result<_, _>>()
            .map_err(|cause| store::Error::damaged(&path, cause))?;
        Ok((summary, whole.len() as u64))
    }

    /// The finding of its only review, or else what decided its games.
    pub fn finding(&self) -> Finding {
        let has_mistake = self.reviews.iter().any(|review| review.turning_point().is_some());
        let verdict = match has_mistake {
            _ if !self.finished => Verdict::Inconclusive,
            true => Verdict::Differs,
            false => Verdict::NoClearDifference,
        };
        if let [only] = &self.reviews[..] {
            return Finding::new(verdict, only.finding());
        }
        let count = |holds: fn(&&Review) -> bool| self.reviews.iter().filter(holds).count();
        let turned = count(|review| review.turning_point().is_some());
        let forfeited = match count(|review| review.forfeit().is_some()) {
            0 => String::new(),
            games => format!(", and a forfeit ended {games}"),
        };
        let games = text::count(self.reviews.len(), "game");
        Finding::new(
            verdict,
            format!("A turning point was found in {turned} of {games}{forfeited}"),
        )
    }

    /// A name for each review that no other has: its number, and then `7-2` for a second game 7.
    pub fn keys(&self) -> Vec<String> {
        let mut seen = HashMap::new();
        let key = |Review { number, .. }: &Review| match *seen
            .entry(*number)
            .and_modify(|count| *count += 1)
            .or_insert(1_usize)
        {
            1 => number.to_string(),
            count => format!("{number}-{count}"),
        };
        self.reviews.iter().map(key).collect()
    }

    /// The engine and its limit, such as "Slopfish 0.1.0, 200000 nodes a position".
    pub fn method(&self) -> String {
        let limit = match self.limit {
            TimeControl::Nodes(nodes) => format!("{nodes} nodes"),
            TimeControl::MoveTime(time) => format!("{} ms", time.as_millis()),
            clock => format!("a clock of {clock} for"),
        };
        format!("{}, {limit} a position", self.engine_name)
    }
}

pub struct Folder {
    pub claim: RunFolder,
    whole_bytes: u64,
    /// Opened once the engine has started, so that a mistyped command leaves no run behind.
    log: Option<AppendLog>,
}

impl Folder {
    /// Claims `path`, and reads any analysis that it holds.
    pub fn open(path: &Path) -> Result<(Self, Option<AnalysisSummary>), AnalysisError> {
        let claim = RunFolder::claim(path, LAYOUT)?;
        let is_saved = claim.holds_run() && path.join(SUMMARY_FILE).exists();
        let saved = is_saved.then(|| AnalysisSummary::load_with_length(path)).transpose()?;
        let (saved, whole_bytes) = saved.unzip();
        Ok((Self { claim, whole_bytes: whole_bytes.unwrap_or(0), log: None }, saved))
    }

    fn log(&mut self) -> Result<&mut AppendLog, store::Error> {
        let path = self.claim.path().join(REVIEWS_FILE);
        let log = self.log.take().map_or_else(|| AppendLog::open(&path, self.whole_bytes), Ok)?;
        Ok(self.log.insert(log))
    }

    pub fn append(&mut self, review: &Review) -> Result<(), store::Error> {
        self.log()?.append(line_of(review))
    }

    /// Puts `reviews` in place of the log, which must not be open yet.
    pub fn rewrite(&mut self, reviews: &[Review]) -> Result<(), store::Error> {
        let log: String = reviews.iter().map(line_of).collect();
        self.whole_bytes = log.len() as u64;
        store::write_atomically(&self.claim.path().join(REVIEWS_FILE), log)
    }

    /// Writes the summary and the annotated games.
    pub fn save(&mut self, summary: &AnalysisSummary) -> Result<(), store::Error> {
        self.log()?.sync()?;
        store::write_json(&self.claim.path().join(SUMMARY_FILE), summary)?;
        let method = summary.method();
        let games: String = summary.reviews.iter().map(|review| review.to_pgn(&method)).collect();
        store::write_atomically(&self.claim.path().join(GAMES_FILE), games)
    }
}

fn line_of(review: &Review) -> String {
    serde_json::to_string(review).expect("plain data") + "\n"
}
