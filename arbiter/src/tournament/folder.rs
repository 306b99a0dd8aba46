//! A tournament's folder: a match's two files, and the standings for a spreadsheet.

use std::path::{Path, PathBuf};

use store::{Error, Layout};

use super::summary::KIND;
use super::tally::Tally;
use super::{Standing, TournamentSummary};
use crate::run::folder::{self, GAMES_FILE};
use crate::run::merge::{Pool, pool_builds};
use crate::{MatchError, Settings};

const STANDINGS_FILE: &str = "standings.csv";
pub const LAYOUT: Layout =
    Layout { kind: KIND, outputs: &[GAMES_FILE, STANDINGS_FILE], ..folder::LAYOUT };
const COLUMNS: [&str; 12] = [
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
];

pub fn save(folder: &Path, summary: &TournamentSummary) -> Result<(), Error> {
    folder::save(folder, summary)?;
    let path = folder.join(STANDINGS_FILE);
    let table = standings_csv(&summary.standings).map_err(|cause| Error::damaged(&path, cause))?;
    store::write_atomically(&path, table)
}

/// After its own columns, each row has the entrant's points against each opponent.
fn standings_csv(standings: &[Standing]) -> csv::Result<Vec<u8>> {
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
        let results =
            standing.against.iter().map(|it| (it.games > 0).then(|| it.points.to_string()));
        row.extend(results.map(Option::unwrap_or_default));
        table.write_record(row)?;
    }
    table.into_inner().map_err(|cause| cause.into_error().into())
}

pub fn merge(shards: &[PathBuf], out: &Path) -> Result<TournamentSummary, MatchError> {
    let mut pool = Pool::new(shards)?;
    let first = TournamentSummary::load(pool.first)?;
    let specs = Vec::from_iter(first.entrants().iter().map(|it| it.spec.clone()));
    if specs.len() < 2 {
        return Err(MatchError::conflict(pool.first, "holds fewer than two entrants"));
    }
    let unsharded = |it: &TournamentSummary| Settings { shard: None, ..it.settings.clone() };
    let mut tally = Tally::new(&specs, first.gauntlet, &unsharded(&first), first.book.clone());
    for shard in shards {
        let summary = TournamentSummary::load(shard)?;
        pool.add(shard, summary.games, tally.difference(&summary, &unsharded(&summary)))?;
        if summary
            .entrants()
            .iter()
            .zip(first.entrants())
            .any(|(one, other)| one.name != other.name)
        {
            let problem =
                "has other names for its entrants than the first shard; give each a name=";
            return Err(MatchError::conflict(shard, problem));
        }
        for (standing, known) in tally.unranked.standings.iter_mut().zip(summary.entrants()) {
            pool_builds(&mut standing.build, &known.build, shard)?;
        }
        tally.take_over(&summary);
    }
    pool.records().for_each(|record| tally.add(record));
    let summary = tally.summary();
    let _claimed = pool.write(out, LAYOUT)?;
    save(out, &summary)?;
    Ok(summary)
}
