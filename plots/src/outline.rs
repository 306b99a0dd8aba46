//! Puts the parts of a set of runs in order, and names their files.

use std::collections::BTreeSet;

use stats::text;

use crate::error::Error;
use crate::kinds::{KINDS, Part};
use crate::runs::{Run, Runs};

const LONGEST_PREFIX: usize = 80;

pub struct Section<'a> {
    pub part: Part,
    /// `None` for several side by side.
    pub run: Option<&'a Run>,
    /// Each chart's file name in a folder that it shares with the charts of other runs.
    pub unique_stems: Vec<String>,
}

impl Runs {
    /// Comparisons first, then each run.
    pub(crate) fn outline(&self) -> Vec<Section<'_>> {
        let (mut sections, mut namer) = (Vec::new(), Namer::default());
        // A chart of several runs stands for their own charts of the same name.
        let mut shared = BTreeSet::new();
        for entry in &KINDS {
            let runs = self.runs.iter().filter(|run| run.entry.tag == entry.tag);
            let group_of = |run: &Run| {
                if entry.is_compared_by_folder { run.group.clone() } else { String::new() }
            };
            for group in text::distinct(runs.clone().map(group_of)) {
                let members = runs.clone().filter(|run| group_of(run) == group);
                let named = Vec::from_iter(members.clone().map(|run| (&*run.name, &*run.record)));
                if named.len() > 1
                    && let Some(mut part) =
                        (entry.together)(&named, members.clone().any(|run| run.is_named))
                {
                    if !group.is_empty() {
                        part.heading += &format!(": {group}");
                    }
                    let stem = part.charts.first().map(|chart| chart.stem.clone());
                    shared.extend(members.map(|run| (&run.folder, stem.clone())));
                    sections.push(namer.section(part, None, &group));
                }
            }
        }
        for run in &self.runs {
            let mut part = part_of(run);
            part.charts.retain(|chart| !shared.contains(&(&run.folder, Some(chart.stem.clone()))));
            let prefix = if self.runs.len() > 1 || run.is_named { run.name.as_str() } else { "" };
            sections.push(namer.section(part, Some(run), prefix));
        }
        sections
    }

    /// The outline with only the `wanted` charts, or with all if none is named. A name also stands
    /// for its numbered charts, as `game` does for `game-3`.
    pub(crate) fn outline_of(&self, wanted: &[String]) -> Result<Vec<Section<'_>>, Error> {
        let mut sections = self.outline();
        let charts = sections.iter().flat_map(|section| &section.part.charts);
        let stems = Vec::from_iter(charts.map(|chart| chart.stem.clone()));
        let names = |name: &String, stem: &str| name == stem || name == family(stem);
        if let Some(name) = wanted.iter().find(|name| !stems.iter().any(|it| names(name, it))) {
            let offered = text::distinct(stems.iter().map(|stem| family(stem).to_owned()));
            return Err(Error::NoSuchChart { name: text::name(name), offered: offered.join(", ") });
        }
        for Section { part, unique_stems, .. } in sections.iter_mut().filter(|_| !wanted.is_empty())
        {
            let charts = part.charts.drain(..).zip(unique_stems.drain(..));
            let kept = charts.filter(|(chart, _)| wanted.iter().any(|it| names(it, &chart.stem)));
            (part.charts, *unique_stems) = kept.unzip();
        }
        Ok(sections)
    }
}

fn family(stem: &str) -> &str {
    let numbered = stem.rsplit_once('-').filter(|(_, end)| end.parse::<u32>().is_ok());
    numbered.map_or(stem, |(family, _)| family)
}

impl Section<'_> {
    /// The name of its table's file beside `stems`, those of its charts. One table serves them all.
    pub fn table_stem(&self, stems: &[String]) -> Option<String> {
        let first = self.part.charts.first().filter(|_| self.part.table.len() > 0)?;
        let (start, end) = stems[0].rsplit_once(&first.stem)?;
        Some(format!("{start}{}{end}", self.part.table_stem.unwrap_or(&first.stem)))
    }
}

fn part_of(Run { name, entry, record, .. }: &Run) -> Part {
    let state = if record.is_finished() { "" } else { " (unfinished)" };
    Part {
        heading: format!("{}: {}{state}", entry.title, text::clean(name)),
        finding: record.finding(),
        charts: record.charts(),
        table: record.table(),
        table_stem: record.table_stem(),
        brief_table: record.brief_table(),
        blocks: [record.results(), record.details()].concat(),
    }
}

/// Makes file names that differ, and that need no quoting in a shell or a link.
#[derive(Default)]
struct Namer(BTreeSet<String>);

impl Namer {
    fn section<'a>(&mut self, part: Part, run: Option<&'a Run>, prefix: &str) -> Section<'a> {
        let unique_stems = part.charts.iter().map(|chart| self.name(prefix, &chart.stem)).collect();
        Section { part, run, unique_stems }
    }

    fn name(&mut self, prefix: &str, stem: &str) -> String {
        let words = prefix.split(|letter: char| !letter.is_ascii_alphanumeric());
        let prefix: String =
            words.filter(|word| !word.is_empty()).map(|word| format!("{word}-")).collect();
        let end = prefix[prefix.len().saturating_sub(LONGEST_PREFIX)..].trim_start_matches('-');
        let plain = end.to_ascii_lowercase() + stem;
        let mut names =
            [plain.clone()].into_iter().chain((2..).map(|n: u32| format!("{plain}-{n}")));
        names.find(|name| self.0.insert(name.clone())).expect("numbers do not run out")
    }
}
