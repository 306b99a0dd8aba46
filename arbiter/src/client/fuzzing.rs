//! Hands the fuzzer every parser of an engine's output, with no process in between.

use shakmaty::{Chess, Color};

use super::features::{Features, pairs};
use super::{EngineOption, SearchReport, refusal, uci, xboard_lines};
use crate::rules;

/// Reads each line of `output` as everything that an engine's line can be.
pub fn read_engine_output(output: &str) {
    let (mut report, mut features) = (SearchReport::default(), Features::default());
    for line in output.lines() {
        uci::read_info(line, &mut report);
        xboard_lines::read_line(line, Color::White, Some("e2e4"), &mut report);
        refusal::is_complaint(line, "16");
        report.score.map(|score| (score.to_string(), score.centipawns()));
        if let Some(option) = EngineOption::from_uci(line) {
            _ = option.spell(&option.default);
        }
        for (name, value) in pairs(line) {
            features.learn(name, value);
            _ = features.option_command(name, value);
        }
        _ = rules::read_move(&Chess::default(), line.as_bytes());
        _ = rules::read_uci_move(&Chess::default(), line);
    }
}
