//! A comparison's table, machine and method.

use sweeps::compare::{ComparisonSummary, Standing};

use super::document::{Block, Table};
use super::sweep::{UNAVAILABLE, estimate, machine};
use crate::charts::comparison::searches;
use stats::text;

const METHOD: &str = "The engines take turns at short searches of the same positions, and are \
    started afresh every second or so. Each search is divided by the first engine’s of the same \
    round, and corrected by a probe of the core’s speed. The run stops on the width of the \
    intervals, never on the ratios. A difference is stated only if it survives Bonferroni’s \
    correction for the number of engines.";

pub fn details(comparison: &ComparisonSummary) -> Vec<Block> {
    let row = |standing: &Standing| {
        let engine = &standing.contender.engine;
        vec![
            standing.contender.name.clone(),
            estimate(standing.ratio, Some(3)),
            standing.nps.map_or(UNAVAILABLE.to_owned(), text::si),
            standing.searches.to_string(),
            engine.command.join(" "),
            super::options(&engine.options),
        ]
    };
    let checksums = comparison.engines.iter().map(|it| &it.contender).map(|contender| {
        (&*contender.name, contender.engine.sha256.clone().unwrap_or(UNAVAILABLE.to_owned()))
    });
    let headings = ["Engine", "Ratio (95%)", "nps", "Searches", "Command", "Options"];
    let method = &comparison.method;
    let mut blocks = Block::titled_list("Warnings", comparison.finding.warnings.sentences());
    blocks.extend([
        Block::Subsection("Engines".to_owned()),
        Table::block(&headings, &[0, 4, 5], comparison.engines.iter().map(row).collect()),
        Block::Paragraph(comparison.tree_remark().to_owned()),
        Block::Subsection("SHA-256".to_owned()),
        Block::facts(checksums),
        Block::Subsection("Machine".to_owned()),
        machine(&comparison.machine),
        Block::Subsection("Method".to_owned()),
        Block::facts([
            ("Engines’ cores", method.cores.to_string()),
            ("Searches", searches(comparison)),
            ("Started", comparison.started.clone()),
        ]),
        Block::Paragraph(METHOD.to_owned()),
    ]);
    blocks
}
