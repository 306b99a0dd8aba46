//! Puts the parts of a set of runs in order, and names their files.

use std::collections::BTreeSet;

use stats::text;

use crate::error::Error;
use crate::kinds::{Chart, Games, KINDS, Part, clocks};
use crate::runs::{Run, Runs};

const LONGEST_PREFIX: usize = 80;

pub struct Section<'a> {
    pub part: Part,
    /// `None` for several side by side.
    pub run: Option<&'a Run>,
    /// Each chart's file name in a folder that it shares with the charts of other runs.
    pub unique_stems: Vec<String>,
    /// That of its one table, in its run's own folder and in a shared one.
    pub table_stems: Option<[String; 2]>,
}

impl Runs {
    /// Comparisons first, then each run.
    pub(crate) fn outline(&self) -> Vec<Section<'_>> {
        self.outline_with(|_, _| Vec::new())
    }

    /// `more` gives further charts of a run, beside those of its part.
    fn outline_with(&self, more: impl Fn(&Run, &Part) -> Vec<Chart>) -> Vec<Section<'_>> {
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
            let more = more(run, &part);
            let mut section = namer.section(part, Some(run), prefix);
            section.unique_stems.extend(more.iter().map(|chart| namer.name(prefix, &chart.stem)));
            section.part.charts.extend(more);
            sections.push(section);
        }
        sections
    }

    /// The outline with only the `wanted` charts, or with all if none is named. A name also stands
    /// for its numbered charts, as `game` does for `game-3`. Where space `is_dear`, no game's clocks
    /// are drawn as a mere example.
    pub(crate) fn outline_of(
        &self,
        wanted: &[String],
        is_dear: bool,
    ) -> Result<Vec<Section<'_>>, Error> {
        let numbers = wanted
            .iter()
            .filter_map(|name| name.strip_prefix(clocks::STEM)?.strip_prefix('-')?.parse().ok());
        let numbers = Vec::from_iter(numbers);
        let mut sections = self.outline_with(|run, part| {
            let is_due =
                wanted.iter().any(|it| it == clocks::STEM) || !is_dear && !part.charts.is_empty();
            let has_games = matches!(run.record.games(), Some(Games::Saved));
            // A summary that was copied without its games still has its own charts.
            has_games
                .then(|| clocks::of_saved(&run.folder, &numbers, is_due).ok())
                .flatten()
                .unwrap_or_default()
        });
        let charts = sections.iter().flat_map(|section| &section.part.charts);
        let stems = Vec::from_iter(charts.map(|chart| chart.stem.clone()));
        let names = |name: &String, stem: &str| name == stem || name == family(stem);
        if let Some(name) = wanted.iter().find(|name| !stems.iter().any(|it| names(name, it))) {
            let offered = text::distinct(stems.iter().map(|stem| family(stem).to_owned()));
            return Err(Error::NoSuchChart { name: text::name(name), offered: offered.join(", ") });
        }
        for section in sections.iter_mut().filter(|_| !wanted.is_empty()) {
            let Section { part, unique_stems, table_stems, .. } = section;
            let charts = part.charts.drain(..).zip(unique_stems.drain(..));
            let kept = charts.filter(|(chart, _)| wanted.iter().any(|it| names(it, &chart.stem)));
            (part.charts, *unique_stems) = kept.unzip();
            // No table holds the clocks.
            table_stems.take_if(|_| part.charts.iter().all(|it| family(&it.stem) == clocks::STEM));
        }
        Ok(sections)
    }
}

fn family(stem: &str) -> &str {
    let is_number =
        |(at, _): &(usize, &str)| stem[at + 1..].starts_with(|it: char| it.is_ascii_digit());
    stem.match_indices('-').find(is_number).map_or(stem, |(at, _)| &stem[..at])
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
        let unique_stems =
            Vec::from_iter(part.charts.iter().map(|chart| self.name(prefix, &chart.stem)));
        // One table serves all of a part's charts, and is named after the first.
        let table_stems = part.charts.first().filter(|_| part.table.len() > 0).map(|first| {
            let own = part.table_stem.unwrap_or(&first.stem);
            let unique =
                if own == first.stem { unique_stems[0].clone() } else { self.name(prefix, own) };
            [own.to_owned(), unique]
        });
        Section { part, run, unique_stems, table_stems }
    }

    fn name(&mut self, prefix: &str, stem: &str) -> String {
        let words = prefix.split(|letter: char| !letter.is_ascii_alphanumeric());
        let prefix: String =
            words.filter(|word| !word.is_empty()).map(|word| format!("{word}-")).collect();
        let end = prefix[prefix.len().saturating_sub(LONGEST_PREFIX)..].trim_start_matches('-');
        unique(&(end.to_ascii_lowercase() + stem), &mut self.0)
    }
}

/// Takes `plain`, or else the first of `plain-2`, `plain-3` and so on that is not `taken`.
pub fn unique(plain: &str, taken: &mut BTreeSet<String>) -> String {
    let mut names =
        [plain.to_owned()].into_iter().chain((2..).map(|n: u32| format!("{plain}-{n}")));
    names.find(|name| taken.insert(name.clone())).expect("numbers do not run out")
}
