//! The client side of UCI.

use std::time::Instant;

use super::options::Advertised;
use super::process::Process;
use super::refusal::is_complaint;
use super::report::line_of;
use super::{EngineError, EngineOption, Launch, OptionKind, Score, SearchReport};
use crate::text::{excerpt, first_word};
use crate::{Limit, StartPosition};

/// A running UCI engine. Dropping it ends the process and everything that the process started.
pub struct UciEngine {
    pub(super) process: Process,
    name: Option<String>,
    options: Advertised,
    report: SearchReport,
    pub(super) search_started: Instant,
}

impl UciEngine {
    /// Starts the engine and waits for `uciok`.
    pub fn start(launch: &Launch) -> Result<Self, EngineError> {
        let mut engine = Self {
            process: Process::spawn(launch)?,
            name: None,
            options: Advertised::default(),
            report: SearchReport::default(),
            search_started: Instant::now(),
        };
        engine.exchange("uci", "uciok")?;
        launch.check_build(engine.pid())?;
        Ok(engine)
    }

    /// Starts the engine and sets `options`, in order.
    pub fn start_with(launch: &Launch, options: &[(String, String)]) -> Result<Self, EngineError> {
        let mut engine = Self::start(launch)?;
        options.iter().try_for_each(|(name, value)| engine.set_option(name, value))?;
        Ok(engine)
    }

    /// The process that was started; behind a wrapper script, the engine is its descendant.
    pub fn pid(&self) -> u32 {
        self.process.pid()
    }

    /// The calls by which its threads set a mask.
    pub fn changes(&self) -> processes::Changes {
        self.process.changes()
    }

    /// The engine's `id name`.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The options advertised so far.
    pub fn options(&self) -> &[EngineOption] {
        &self.options.0
    }

    /// The advertised option of this name, in any letter case.
    pub fn option(&self, name: &str) -> Option<&EngineOption> {
        self.options.find(name).ok()
    }

    /// Sets an option, spelled as the engine spells it, and waits until the engine is ready.
    /// It is an error if the engine says that it did not take the value.
    pub fn set_option(&mut self, name: &str, value: &str) -> Result<(), EngineError> {
        if self.setoption_command(name, value).is_err() {
            // An earlier option can add choices, as Fairy-Stockfish's VariantPath does.
            self.exchange("uci", "uciok")?;
        }
        let Some(mut said) = self.send_option(name, value)? else { return Ok(()) };
        if !said.to_lowercase().contains(&name.to_lowercase()) {
            // A complaint about something else, such as the engine's first allocation, comes once.
            let Some(again) = self.send_option(name, value)? else { return Ok(()) };
            said = again;
        }
        Err(EngineError::Refused { setting: excerpt(&format!("{name}={value}")), said })
    }

    /// Returns the engine's first complaint, if it made one.
    fn send_option(&mut self, name: &str, value: &str) -> Result<Option<String>, EngineError> {
        let mut complaint = None;
        self.process.send(&self.setoption_command(name, value)?)?;
        self.exchange_hearing("isready", "readyok", |line| {
            if complaint.is_none() && is_complaint(line, value.trim()) {
                complaint = Some(excerpt(line.trim_start_matches("info string")));
            }
        })?;
        Ok(complaint)
    }

    /// Waits for `readyok`.
    pub fn ready(&mut self) -> Result<(), EngineError> {
        self.exchange("isready", "readyok")
    }

    /// Sends `ucinewgame` and waits until the engine is ready.
    pub fn new_game(&mut self) -> Result<(), EngineError> {
        self.exchange("ucinewgame\nisready", "readyok")
    }

    /// Searches `position`. The engine has hung if it overruns `limit` by the launch's patience.
    pub fn search(
        &mut self,
        position: &StartPosition,
        limit: Limit,
    ) -> Result<SearchReport, EngineError> {
        self.go(&format!("position fen {position}"), &limit.go_command())?;
        let waited = limit.allowance() + self.process.patience;
        let report = self.await_move(self.search_started + waited)?;
        report.ok_or(EngineError::Hung { awaited: "bestmove", waited })
    }

    pub(super) fn go(&mut self, position: &str, go: &str) -> Result<(), EngineError> {
        self.report = SearchReport::default();
        self.send_timed(&format!("{position}\n{go}"))
    }

    /// Sends the command from which the search's time is counted.
    pub(super) fn send_timed(&mut self, command: &str) -> Result<(), EngineError> {
        self.search_started = Instant::now();
        self.process.send(command)
    }

    pub(super) fn await_move(
        &mut self,
        deadline: Instant,
    ) -> Result<Option<SearchReport>, EngineError> {
        let (report, started) = (&mut self.report, self.search_started);
        self.process.read_until(deadline, |line| match first_word(line) {
            ("info", info) => {
                let earlier = report.nodes.take();
                read_info(info, report);
                match report.nodes {
                    Some(_) => report.nodes_elapsed = Some(started.elapsed()),
                    None => report.nodes = earlier,
                }
                None
            }
            ("bestmove", answer) => {
                report.elapsed = started.elapsed();
                let mut words = answer.split_whitespace();
                report.best_move = excerpt(words.next().unwrap_or_default());
                report.ponder_move = words.nth(1).map(excerpt);
                Some(std::mem::take(report))
            }
            _ => None,
        })
    }

    fn setoption_command(&self, name: &str, value: &str) -> Result<String, EngineError> {
        let option = self.options.find(name)?;
        Ok(match option.kind {
            OptionKind::Button => format!("setoption name {}", option.name),
            _ => format!("setoption name {} value {}", option.name, option.spell(value)?),
        })
    }

    fn exchange(&mut self, command: &str, answer: &'static str) -> Result<(), EngineError> {
        self.exchange_hearing(command, answer, |_| {})
    }

    /// `hear` gets the lines that are no part of the handshake.
    fn exchange_hearing(
        &mut self,
        command: &str,
        answer: &'static str,
        mut hear: impl FnMut(&str),
    ) -> Result<(), EngineError> {
        self.process.send(command)?;
        self.process.expect(answer, |line| {
            match first_word(line) {
                ("id", id) if first_word(id).0 == "name" => {
                    self.name = Some(excerpt(first_word(id).1)).filter(|name| !name.is_empty());
                }
                ("option", description) => {
                    self.options.learn(EngineOption::from_uci(description)?);
                }
                (word, _) if word == answer => return Some(()),
                _ => hear(line),
            }
            None
        })
    }
}

pub(super) fn read_info(info: &str, report: &mut SearchReport) {
    let mut words = info.split_ascii_whitespace();
    let (mut depth, mut score, mut is_best_line) = (None, None, true);
    let mut is_lower_bound = None;
    while let Some(key) = words.next() {
        let mut value = || words.next().unwrap_or_default();
        match key {
            "depth" => depth = value().parse().ok(),
            "nodes" => report.nodes = value().parse().ok().or(report.nodes),
            "cp" => score = value().parse().ok().map(Score::Centipawns),
            "mate" => score = value().parse().ok().map(Score::Mate),
            "lowerbound" | "upperbound" => is_lower_bound = Some(key == "lowerbound"),
            "multipv" => is_best_line = matches!(value(), "0" | "1"),
            "string" => break,
            _ => {}
        }
    }
    if let Some(is_lower) = is_lower_bound.filter(|_| is_best_line) {
        report.bound = score.take().and_then(|score| score.as_bound(is_lower));
    }
    // A bare `info depth` announces an iteration that may never end.
    if is_best_line && (score.is_some() || report.score.is_none()) {
        report.depth = depth.or(report.depth);
        report.score = score;
        report.line =
            line_of(info.split_ascii_whitespace().skip_while(|&word| word != "pv").skip(1));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_report_keeps_the_best_lines_exact_score_and_the_last_node_count() {
        let mut report = SearchReport::default();
        for info in [
            "depth 9 seldepth 14 multipv 1 score cp -31 nodes 500 pv e2e4",
            "depth 10 score mate 10 lowerbound nodes 550",
            "depth 10 score upperbound cp -900",
            "depth 9 multipv 2 score mate -2 nodes 600 pv f2f3",
            "depth 10 currmove e2e4 nodes 700",
            "string depth 99 nodes 1",
            "nodes",
        ] {
            read_info(info, &mut report);
        }
        assert_eq!((report.depth, report.nodes), (Some(9), Some(700)));
        assert_eq!(report.score, Some(Score::Centipawns(-31)));
        assert_eq!(report.bound, Some(Score::Centipawns(-900)));
        read_info("depth 11 score mate -1 lowerbound", &mut report);
        assert_eq!(report.bound, None);
    }
}
