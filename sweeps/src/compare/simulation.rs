//! Engines that exist only as formulas, for tests.

use std::path::Path;
use std::time::Duration;

use super::record::{Run, Sample};
use super::schedule::{self, Samples};
use super::{ComparisonSummary, Contender, Method};
use crate::Goal;
use crate::rig::{Executor, FORMAT, Fault, Folder, Record, normal};

impl Samples for Vec<Sample> {
    fn all(&self) -> &[Sample] {
        self
    }

    fn add(&mut self, sample: &Sample) -> Result<(), store::Error> {
        self.push(sample.clone());
        Ok(())
    }
}

/// A host whose speed wanders and that now and then stalls, with processes of their own luck.
pub(super) struct Simulation {
    pub speeds: Vec<f64>,
    pub random: fastrand::Rng,
    pub luck: Vec<f64>,
    pub host: f64,
    pub searches: u32,
    /// The lab is suspended during the search of this number.
    pub suspended_at: Option<u32>,
    pub shape: fn(usize, &mut Sample),
    pub positions: usize,
    pub is_at_a_depth: bool,
    /// A start takes as long as so many searches.
    pub start_searches: u32,
}

const MOVETIME_MS: u32 = 25;

pub(super) fn nodes(sample: &Sample) -> u64 {
    sample.nodes.unwrap()
}

impl Simulation {
    pub fn new(seed: u64, speeds: &[f64]) -> Self {
        let (speeds, random) = (speeds.to_vec(), fastrand::Rng::with_seed(seed));
        let (luck, shape) = (vec![0.0; speeds.len()], |_, _: &mut _| {});
        Self {
            speeds,
            random,
            luck,
            host: 0.0,
            searches: 0,
            suspended_at: None,
            shape,
            positions: 5,
            is_at_a_depth: false,
            start_searches: 0,
        }
    }

    pub fn run(&self, precision: f64, fail_below: Option<f64>) -> Run {
        let name = |name: char| Contender { name: name.to_string(), ..Contender::default() };
        let method = Method {
            cores: cores::CoreSet::single(0),
            movetime_ms: (!self.is_at_a_depth).then_some(MOVETIME_MS),
            positions: vec![String::new(); self.positions],
            goal: Goal { precision, max_seconds: 30.0 },
            fail_below,
            ..Method::default()
        };
        let engines = ('A'..).take(self.speeds.len()).map(name).collect();
        Run { format: FORMAT, method, engines, ..Run::default() }
    }

    pub fn compare_in(mut self, path: &Path) -> ComparisonSummary {
        let mut folder = Folder::open(path, &self.run(0.02, Some(0.95))).unwrap();
        schedule::run(&mut folder.run, &mut folder.samples, &mut self, &mut |_, _| {}).unwrap();
        folder.save().unwrap()
    }

    pub fn compare(mut self, precision: f64, fail_below: Option<f64>) -> ComparisonSummary {
        let (mut run, mut samples) = (self.run(precision, fail_below), Vec::new());
        schedule::run(&mut run, &mut samples, &mut self, &mut |_, _| {}).unwrap();
        run.summarise(&samples)
    }
}

impl Executor for Simulation {
    type Sample = Sample;

    fn launch(&mut self, engine: u32) -> Result<Option<f64>, Fault> {
        self.luck[engine as usize] = 0.007 * normal(&mut self.random);
        self.searches += self.start_searches;
        Ok(None)
    }

    fn search(&mut self, engine: u32, position: usize) -> Result<Sample, Fault> {
        let engine = engine as usize;
        self.host = 0.9 * self.host + 0.06 * normal(&mut self.random);
        self.searches += 1;
        if self.suspended_at == Some(self.searches) {
            return Err(Fault::Suspended);
        }
        let noise = self.host + self.luck[engine] + 0.025 * normal(&mut self.random);
        let rate = 1000.0 * self.speeds[engine] * (1.0 + 0.3 * position as f64) * noise.exp();
        let waited_ms = if self.random.f64() < 0.02 { 12.0 } else { 0.0 };
        let cpu_ms = f64::from(MOVETIME_MS) - waited_ms;
        let elapsed_ms = MOVETIME_MS.into();
        let mut sample = Sample {
            nodes: Some((rate * cpu_ms) as u64),
            nodes_ms: elapsed_ms,
            elapsed_ms,
            cpu_ms,
            run_queue_wait_ms: Some(waited_ms),
            probe_rate: Some((self.host + 0.03 * normal(&mut self.random)).exp()),
            ..Sample::default()
        };
        if self.is_at_a_depth {
            sample.cpu_ms = 25_000.0 / rate;
            sample.elapsed_ms = sample.cpu_ms + waited_ms;
            (sample.nodes, sample.best_move) = (None, Some(5254));
        }
        (self.shape)(engine, &mut sample);
        Ok(sample)
    }

    fn shut_down(&mut self, _: u32) {}

    fn elapsed(&self) -> Duration {
        Duration::from_millis(MOVETIME_MS.into()) * self.searches
    }
}
