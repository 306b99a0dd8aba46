//! The summary as a function of the games, in the order in which they ended.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use processes::Build;

use super::hall::Hall;
use super::schedule::pair_of;
use crate::pgn::GameRecord;
use crate::summary::{FORMAT, KIND};
use crate::text::excerpt;
use crate::{
    BookSummary, EngineSpec, EngineSummary, MatchSummary, Settings, SprtSummary, SprtVerdict,
};
use stats::Elo;

const TRACE_POINTS: usize = 1000;
const WARNING_LIMIT: usize = 100;

impl MatchSummary {
    pub(super) fn before_play(
        engines: &[EngineSpec; 2],
        settings: &Settings,
        book: BookSummary,
    ) -> Self {
        let sprt = settings.sprt.map(|test| {
            let (lower_bound, upper_bound) = test.bounds();
            let verdict = SprtVerdict::Undecided;
            SprtSummary { lower_bound, upper_bound, llr: 0.0, verdict, trace: Vec::new() }
        });
        Self {
            format: FORMAT,
            kind: KIND.to_owned(),
            finished: false,
            engines: engines.clone().map(|spec| EngineSummary {
                name: excerpt(spec.name.as_ref().unwrap_or(&spec.command)),
                spec,
                build: Build::default(),
                endings: BTreeMap::new(),
                usage: Default::default(),
            }),
            settings: settings.clone(),
            book,
            game_cores: Vec::new(),
            processors: BTreeSet::new(),
            wins: 0,
            draws: 0,
            losses: 0,
            pairs: [0; 5],
            elo: None,
            sprt,
            endings: BTreeMap::new(),
            incidents: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// Keeps what an `earlier` run of the match learnt, and its games do not record.
    pub(super) fn take_over(&mut self, earlier: Self) {
        for (engine, known) in self.engines.iter_mut().zip(earlier.engines) {
            (engine.name, engine.build) = (known.name, known.build);
        }
        (self.warnings, self.game_cores) = (earlier.warnings, earlier.game_cores);
        self.processors = earlier.processors;
    }
}

/// Keeps each warning once, and says whether this one was kept.
pub fn add_warning(warnings: &mut Vec<String>, warning: String) -> bool {
    let is_new = warnings.len() < WARNING_LIMIT && !warnings.contains(&warning);
    warnings.extend(is_new.then_some(warning));
    is_new
}

pub struct Tally {
    summary: MatchSummary,
    games_due: u32,
    /// The first engine's half points in each pair that has one game so far.
    open_pairs: HashMap<u32, usize>,
    /// The trace keeps every pair count that is a multiple of this, and the latest.
    trace_stride: u32,
}

impl Tally {
    pub fn new<'a>(summary: MatchSummary, earlier: impl Iterator<Item = &'a GameRecord>) -> Self {
        let games_due = summary.settings.games_here();
        let mut tally = Self { summary, games_due, open_pairs: HashMap::new(), trace_stride: 1 };
        earlier.for_each(|record| _ = tally.count(record));
        tally.summary.elo = Elo::from_pairs(tally.summary.pairs);
        tally
    }

    pub fn summary(&self) -> &MatchSummary {
        &self.summary
    }

    pub fn into_summary(self) -> MatchSummary {
        self.summary
    }

    /// Takes the engines' own names where the user gave none, and tells twins apart.
    pub fn name_engines(&mut self, own_names: [Option<String>; 2]) {
        let engines = &mut self.summary.engines;
        for (engine, own_name) in engines.iter_mut().zip(own_names) {
            if let (None, Some(own_name)) = (&engine.spec.name, own_name) {
                engine.name = own_name;
            }
        }
        if engines[0].name == engines[1].name {
            engines.iter_mut().zip(1..).for_each(|(engine, n)| engine.name += &format!(" ({n})"));
        }
    }

    pub fn set_builds(&mut self, hall: &Hall) {
        for (engine, contestant) in self.summary.engines.iter_mut().zip(&hall.contestants) {
            engine.build = contestant.build();
        }
    }

    pub fn set_game_cores(&mut self, cores: Vec<String>) {
        self.summary.game_cores = cores;
    }

    pub fn add_processors(&mut self, names: impl IntoIterator<Item = String>) {
        self.summary.processors.extend(names);
    }

    pub fn warn(&mut self, warning: String) {
        add_warning(&mut self.summary.warnings, warning);
    }

    pub fn add(&mut self, record: &GameRecord) {
        if self.count(record) {
            self.summary.elo = Elo::from_pairs(self.summary.pairs);
        }
    }

    /// Says whether the game completed a pair.
    fn count(&mut self, record: &GameRecord) -> bool {
        let summary = &mut self.summary;
        let loser = record.winner.map(|winner| GameRecord::engine_with(!winner, record.number));
        let (counter, half_points) = match loser {
            Some(0) => (&mut summary.losses, 0),
            None => (&mut summary.draws, 1),
            Some(_) => (&mut summary.wins, 2),
        };
        *counter += 1;
        *summary.endings.entry(record.ending).or_default() += 1;
        if let Some(engine) = loser.or(record.incident.as_ref().map(|incident| incident.engine)) {
            *summary.engines[engine].endings.entry(record.ending).or_default() += 1;
        }
        for (color, used) in record.usage.as_ref().zip_color() {
            let engine = &mut summary.engines[GameRecord::engine_with(color, record.number)];
            used.iter().for_each(|used| engine.usage.add(record.number, used));
        }
        summary.incidents.extend(record.incident.clone());
        summary.finished |= summary.games() >= self.games_due;

        let pair = pair_of(record.number);
        let Some(partner) = self.open_pairs.remove(&pair) else {
            self.open_pairs.insert(pair, half_points);
            return false;
        };
        summary.pairs[partner + half_points] += 1;
        self.advance_test();
        true
    }

    fn advance_test(&mut self) {
        let summary = &mut self.summary;
        let undecided = summary.sprt.as_mut().filter(|it| it.verdict == SprtVerdict::Undecided);
        let Some((course, test)) = undecided.zip(summary.settings.sprt) else { return };
        course.llr = test.log_likelihood_ratio(summary.pairs);
        if course.trace.len() >= TRACE_POINTS {
            self.trace_stride *= 2;
            course.trace.retain(|(pairs, _)| pairs.is_multiple_of(self.trace_stride));
        }
        course.trace.pop_if(|(pairs, _)| !pairs.is_multiple_of(self.trace_stride));
        course.trace.push((summary.pairs.iter().sum(), (course.llr * 1e4).round() / 1e4));
        if course.llr >= course.upper_bound {
            course.verdict = SprtVerdict::AcceptedH1;
        } else if course.llr <= course.lower_bound {
            course.verdict = SprtVerdict::AcceptedH0;
        }
        summary.finished |= course.verdict != SprtVerdict::Undecided;
    }
}
