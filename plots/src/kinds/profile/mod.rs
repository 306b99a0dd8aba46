//! A profile: where an engine's time goes, or which functions differ between engines.

mod changes;
mod flame;
mod setting;
mod shares;
mod tables;

use std::path::Path;

use stats::Finding;
use sweeps::profile::{ProfileSummary, SAMPLES_FILE};

use self::setting::{has_stages, sampling};
use super::kind::{Chart, Kind, Part, evenly};
use super::speed;
use crate::table::{Block, Cell, Table};

const STAGES: &str = "The program’s line tables tell which stage each sample was in. The mate \
    search’s share includes its own move generation and table. The intervals allow for the sampling \
    alone.";
const SHARES: &str = "An engine is sampled only while it searches. A function’s own share leaves out \
    what it calls, and its total share includes it. The intervals allow for the sampling alone.";
const CHANGES: &str = "The engines take turns on the same positions, and are started afresh again \
    and again. Each start gives one difference for each function, and the intervals come from how \
    those vary. A change is called clear only if it survives Bonferroni’s correction for the number \
    of functions and engines.";

impl Kind for ProfileSummary {
    fn is_begun_in(folder: &Path) -> bool {
        folder.join(SAMPLES_FILE).is_file()
    }

    fn open(folder: &Path, _: bool) -> Result<Self, store::Error> {
        Self::load(folder)
    }

    /// Stages and functions cannot share a chart, and a comparison has its own.
    fn together(profiles: &[(&str, &Self)]) -> Option<Part> {
        let single = profiles.iter().copied().filter(|(_, it)| it.engines.len() <= 1);
        let (staged, others): (Vec<_>, Vec<_>) = single.partition(|(_, it)| has_stages(it));
        let groups = Vec::from_iter([staged, others].into_iter().filter(|group| group.len() > 1));
        let pieces = groups.iter().flat_map(|group| evenly(group, shares::MOST_PROFILES));
        let charts = pieces.map(|piece| Chart::new("time-compared", shares::figure(piece)));
        Some(Part::comparing("Profiles compared", groups.first()?, charts.collect()))
    }

    fn is_finished(&self) -> bool {
        self.finished
    }

    fn finding(&self) -> Finding {
        self.finding()
    }

    fn charts(&self) -> Vec<Chart> {
        let main = match self.engines.len() {
            0 | 1 => Chart::new("time", shares::figure(&[("", self)])),
            _ => Chart::new("changes", changes::figure(self)),
        };
        [main].into_iter().chain(flame::charts(self)).collect()
    }

    fn table(&self) -> Table {
        match &self.engines[..] {
            _ if has_stages(self) => tables::stages(self),
            [only] => tables::functions(self, only, self.detail),
            _ => tables::changes(self),
        }
    }

    fn numbers(&self) -> Vec<(String, Cell)> {
        tables::numbers(self)
    }

    fn results(&self) -> Vec<Block> {
        let mut blocks = vec![Block::Table(self.table())];
        if !has_stages(self) {
            blocks.extend(tables::inlined(self));
            blocks.extend(tables::costs(self));
            blocks.push(Block::Paragraph(format!("{}, {}.", self.subject, sampling(self))));
        }
        blocks.push(Block::Warnings(self.finding().warnings));
        blocks
    }

    fn details(&self) -> Vec<Block> {
        let builds = self.engines.iter().map(|it| speed::engine(&it.name, &it.engine));
        let mut blocks = Block::List(builds.collect()).under("What ran");
        blocks.extend(speed::machine(&self.machine));
        let method = match self.engines.len() {
            _ if has_stages(self) => STAGES,
            1 => SHARES,
            _ => CHANGES,
        };
        blocks.extend([
            Block::heading("Method"),
            Block::facts([
                ("Searched", self.subject.clone()),
                ("Sampled", sampling(self)),
                ("Started", self.started.clone()),
            ]),
            Block::paragraph(method),
        ]);
        blocks
    }
}
