//! A tournament's pre-flight and result, as text.

use std::io::{self, Write};

use arbiter::{Standing, TournamentSummary};
use stats::Elo;

use crate::lab::{table, usage};

/// A wider crosstable would wrap on any terminal.
const MOST_OPPONENTS_SHOWN: usize = 16;

pub fn result(out: &mut impl Write, summary: &TournamentSummary) -> io::Result<()> {
    let standings = &summary.standings;
    writeln!(out, "{}.\n", summary.finding().headline)?;
    let headings =
        ["#", "Entrant", "Points", "Games", "Won", "Drawn", "Lost", "Forfeits", "Elo (95%)"];
    writeln!(out, "{}\n", table::render(&headings, &[1, 8], standings.iter().map(row).collect()))?;
    match standings.len() {
        ..=MOST_OPPONENTS_SHOWN => writeln!(out, "{}\n", crosstable(standings))?,
        _ => writeln!(out, "The crosstable is in standings.csv.\n")?,
    }
    writeln!(out, "{}\n", usage::table(standings.iter().map(|it| (&it.name[..], &it.usage))))?;
    writeln!(
        out,
        "{}\n",
        usage::builds(standings.iter().map(|it| (&it.name[..], &it.spec, it.build.files())))
    )?;
    for Standing { name, violations, preflight, .. } in standings {
        if let Some(failure) = preflight {
            writeln!(out, "Warning   {name} failed the pre-flight: {}", failure.problem)?;
        }
        violations.iter().try_for_each(|it| writeln!(out, "VIOLATION {name} {it}"))?;
    }
    summary.conditions.warnings.iter().try_for_each(|warning| writeln!(out, "Warning   {warning}"))
}

fn row(standing: &Standing) -> Vec<String> {
    let Standing { place, points, games, wins, draws, losses, .. } = *standing;
    let mut row = vec![place.to_string(), standing.name.clone(), format!("{points:.1}")];
    let forfeits = standing.forfeits.values().sum();
    row.extend([games, wins, draws, losses, forfeits].map(|count| count.to_string()));
    row.push(standing.rating.map_or("-".to_owned(), rating));
    row
}

fn rating(elo: Elo) -> String {
    match [elo.estimate, elo.low, elo.high].map(|it| it.map(|elo| elo.round() as i64)) {
        [Some(elo), Some(low), Some(high)] => format!("{elo:+} ({low:+} to {high:+})"),
        [_, Some(low @ 1..), _] => format!("at least {low:+} (won every game)"),
        [_, _, Some(high @ ..0)] => format!("at most {high:+} (lost every game)"),
        [_, Some(_), _] => "won every game, but too few to rate".to_owned(),
        _ => "lost every game, but too few to rate".to_owned(),
    }
}

/// Each row's points against each column.
fn crosstable(standings: &[Standing]) -> String {
    let numbers = Vec::from_iter((1..=standings.len()).map(|number| number.to_string()));
    let headings = ["", "Points against"].into_iter().chain(numbers.iter().map(String::as_str));
    let rows = standings.iter().zip(&numbers).map(|(standing, number)| {
        let results = standing.against.iter().map(ToString::to_string);
        [number.clone(), standing.name.clone()].into_iter().chain(results).collect()
    });
    table::render(&Vec::from_iter(headings), &[1], rows.collect())
}
