//! Progress on standard error: a bar on a terminal, plain lines otherwise.

use std::io::{Write, stderr};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

const PLAIN_LINE_INTERVAL: Duration = Duration::from_secs(5);

pub struct Progress {
    bar: ProgressBar,
    total: u64,
    /// Work that an earlier run did; it says nothing about the speed of this one.
    resumed_at: u64,
    started: Instant,
    last_line: Mutex<Option<Instant>>,
}

impl Progress {
    pub fn new(total: u64, resumed_at: u64) -> Self {
        let style = ProgressStyle::with_template("{bar:24} {wide_msg}").expect("a valid template");
        let bar = ProgressBar::new(total).with_style(style).with_position(resumed_at);
        Self { bar, total, resumed_at, started: Instant::now(), last_line: Mutex::new(None) }
    }

    /// Shows that `done` units are finished, with the time left at the pace so far.
    pub fn update(&self, done: u64, message: &str) {
        let mut line = format!("{done}/{} {message}", self.total);
        if done > self.resumed_at && done < self.total {
            let left = (self.total - done) as f64 / (done - self.resumed_at) as f64;
            let left = Duration::try_from_secs_f64(self.started.elapsed().as_secs_f64() * left);
            if let Ok(left) = left {
                line += &format!(", {} left", HumanDuration(left));
            }
        }
        if !self.bar.is_hidden() {
            self.bar.set_position(done);
            return self.bar.set_message(line);
        }
        let mut last_line = self.last_line.lock().expect("no holder panics");
        if done == self.total || last_line.is_none_or(|at| at.elapsed() >= PLAIN_LINE_INTERVAL) {
            *last_line = Some(Instant::now());
            self.note(&line);
        }
    }

    /// Prints a line that stays, above the bar.
    pub fn note(&self, line: &str) {
        self.bar.suspend(|| _ = writeln!(stderr(), "{line}"));
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
