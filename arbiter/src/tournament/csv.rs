//! The standings for a spreadsheet, in the stored form of `standings.csv`.

use super::Standing;

const COLUMNS: [&str; 13] = [
    "place",
    "name",
    "points",
    "games",
    "wins",
    "draws",
    "losses",
    "elo",
    "elo_low",
    "elo_high",
    "peak_memory_mib",
    "violations",
    "tie_break",
];

/// After its own columns, each row has the entrant's points against each opponent.
pub fn standings(standings: &[Standing]) -> csv::Result<Vec<u8>> {
    let mut table = csv::Writer::from_writer(Vec::new());
    let opponents = standings.iter().map(|opponent| format!("against {}", opponent.name));
    table.write_record(COLUMNS.map(str::to_owned).into_iter().chain(opponents))?;
    for standing in standings {
        let Standing { place, points, games, wins, draws, losses, .. } = *standing;
        let elo = standing.rating.map_or([None; 3], |elo| [elo.estimate, elo.low, elo.high]);
        let figures = elo.into_iter().chain([standing.peak_memory_mib]);
        let mut row =
            vec![place.to_string(), store::spreadsheet_text(&standing.name), points.to_string()];
        row.extend([games, wins, draws, losses].map(|count| count.to_string()));
        row.extend(figures.map(|figure| figure.map(|it| format!("{it:.1}")).unwrap_or_default()));
        row.push(standing.violations.len().to_string());
        row.push(standing.tie_break.map(|sum| sum.to_string()).unwrap_or_default());
        let results =
            standing.against.iter().map(|it| (it.games > 0).then(|| it.points.to_string()));
        row.extend(results.map(Option::unwrap_or_default));
        table.write_record(row)?;
    }
    table.into_inner().map_err(|cause| cause.into_error().into())
}
