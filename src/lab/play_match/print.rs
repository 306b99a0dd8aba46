//! A match's standing and result, as text.

use std::io::{self, Write};

use arbiter::{Incident, MatchSummary};
use stats::SprtVerdict;

use crate::lab::{table, usage};

/// The rest are in `summary.json`.
const INCIDENTS_SHOWN: usize = 10;

fn forfeit_row(summary: &MatchSummary, incident: &Incident) -> Vec<String> {
    let mut detail = incident.detail.clone();
    if !incident.captures.is_empty() {
        detail += &format!("; captures: {}", incident.captures.join(", "));
    }
    let name = summary.engines[incident.engine].name.clone();
    let detail = format!("{detail}; position: {}", incident.fen);
    vec![incident.game.to_string(), name, incident.ending.to_string(), detail]
}

pub fn result(out: &mut impl Write, summary: &MatchSummary) -> io::Result<()> {
    let MatchSummary { engines: [first, second], wins, draws, losses, .. } = summary;
    let used = [first, second].map(|engine| (engine.name.as_str(), &engine.usage));
    usage::violations(used).iter().try_for_each(|line| writeln!(out, "{line}"))?;
    writeln!(out, "{} against {}", first.name, second.name)?;
    writeln!(out, "Games     {}: {wins} won, {draws} drawn, {losses} lost", summary.games())?;
    let pairs = summary.pairs.map(|count| count.to_string()).join(" ");
    writeln!(out, "Pairs     {pairs} (from two losses to two wins)")?;
    match summary.elo {
        Some(elo) => writeln!(out, "Elo       {elo}")?,
        None => writeln!(out, "Elo       unknown until a pair of games is complete")?,
    }
    if let Some((course, test)) = summary.sprt.as_ref().zip(summary.conditions.settings.sprt) {
        let verdict = match course.verdict {
            SprtVerdict::AcceptedH0 => "H0 accepted",
            SprtVerdict::AcceptedH1 => "H1 accepted",
            SprtVerdict::Undecided => "undecided",
        };
        let model = format!("{:?}", test.model).to_lowercase();
        let bounds = format!("({:.2}, {:.2})", course.lower_bound, course.upper_bound);
        let hypotheses = format!("{model} [{}, {}]", test.elo0, test.elo1);
        writeln!(out, "SPRT      {verdict}: LLR {:.2} {bounds}, {hypotheses}", course.llr)?;
    }
    let endings = summary.endings.iter().map(|(ending, games)| {
        let [first, second] = [first, second].map(|it| it.endings.get(ending).unwrap_or(&0));
        vec![ending.to_string(), games.to_string(), first.to_string(), second.to_string()]
    });
    if summary.games() > 0 {
        let [first, second] = [first, second].map(|engine| format!("Lost by {}", engine.name));
        let headings = ["Ending", "Games", &first, &second];
        writeln!(out, "\n{}", table::render(&headings, &[0], endings.collect()))?;
    }
    if !summary.incidents.is_empty() {
        let shown = summary.incidents.iter().take(INCIDENTS_SHOWN);
        let rows = shown.map(|incident| forfeit_row(summary, incident)).collect();
        let headings = ["Game", "Forfeited by", "Ending", "What happened"];
        writeln!(out, "\n{}", table::render(&headings, &[1, 2, 3], rows))?;
    }
    if summary.incidents.len() > INCIDENTS_SHOWN {
        writeln!(out, "and {} more in summary.json", summary.incidents.len() - INCIDENTS_SHOWN)?;
    }
    summary
        .conditions
        .warnings
        .iter()
        .try_for_each(|warning| writeln!(out, "Warning   {warning}"))?;
    let builds = [first, second].map(|it| (it.name.as_str(), &it.spec, it.build.files()));
    writeln!(out, "\n{}\n\n{}", usage::table(used), usage::builds(builds))
}
