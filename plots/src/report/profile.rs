//! A profile's table, machine and method.

use sweeps::profile::{ProfileSummary, Stage};

use super::document::{Block, Table};
use super::sweep::{estimate, machine};

const METHOD: &str = "A signal interrupts the search a few thousand times a second, and the \
    program’s line tables tell which stage it was in. The mate search’s share includes its own move \
    generation and table. The intervals allow for the sampling alone.";

pub fn details(profile: &ProfileSummary) -> Vec<Block> {
    let row = |stage: &Stage| vec![stage.name.clone(), estimate(Some(stage.percent), Some(1))];
    vec![
        Block::Subsection("Stages".to_owned()),
        Table::block(
            &["Stage", "% of the time (95%)"],
            &[0],
            profile.stages.iter().map(row).collect(),
        ),
        Block::Subsection("Machine".to_owned()),
        machine(&profile.machine),
        Block::Subsection("Method".to_owned()),
        Block::facts([
            ("Searched", profile.subject.clone()),
            ("Samples", profile.samples.to_string()),
            ("Started", profile.started.clone()),
        ]),
        Block::Paragraph(METHOD.to_owned()),
    ]
}
