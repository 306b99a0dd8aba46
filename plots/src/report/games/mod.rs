//! The games in the page: as data for its script, and as text for a browser that runs none.

mod album;
mod choice;
mod data;
mod plain;

use std::collections::{BTreeSet, HashMap};

pub use album::Album;
use arbiter::{Listing, SavedGames, Scoresheet};

use self::choice::Choice;
use crate::kinds::Games;
use crate::outline::Section;
use crate::runs::Run;

/// The album of each section that has games. Together they hold no more than `most`.
pub fn gather(sections: &[Section], most: usize) -> Vec<Option<Album>> {
    let runs = Vec::from_iter(
        sections.iter().map(|it| it.run.and_then(|run| Some((run, run.record.games()?)))),
    );
    let listed = Vec::from_iter(runs.iter().map(|run| run.as_ref().map_or(Ok(Vec::new()), list)));
    let share =
        choice::share(listed.iter().map(|it| it.as_ref().map_or(0, Vec::len)).collect(), most);
    let choices = listed.into_iter().map(|listed| listed.map(|listed| Choice::of(&listed, share)));
    let choices = Vec::from_iter(choices);

    // A game that some analysis has reviewed gets its marks wherever it is shown.
    let reviewed = runs.iter().zip(&choices).map(|(run, choice)| match (run, choice) {
        (Some((_, Games::Reviewed(analysis))), Ok(choice)) => {
            let chosen = analysis.keys().into_iter().zip(&analysis.reviews).zip(&choice.is_kept);
            let chosen = chosen.filter(|(_, is_kept)| **is_kept);
            chosen.map(|((key, review), _)| (key, Scoresheet::reviewed(review))).collect()
        }
        _ => Vec::new(),
    });
    let reviewed: Vec<Vec<_>> = reviewed.collect();
    let known =
        HashMap::<_, _>::from_iter(reviewed.iter().flatten().map(|(_, it)| (it.identity(), it)));

    let mut slugs = BTreeSet::new();
    let albums = runs.iter().zip(choices).zip(&reviewed).map(|((run, choice), reviewed)| {
        let (run, games) = run.as_ref()?;
        let mut album = Album::new(slug(&run.name, &mut slugs), &run.name);
        let filled = choice.and_then(|choice| {
            album.leave_out(&choice, most);
            reviewed.iter().for_each(|(key, sheet)| album.add(key, sheet));
            match games {
                Games::Saved => add_saved(&mut album, run, choice.numbers, &known),
                Games::Reviewed(_) => Ok(()),
            }
        });
        if let Err(cause) = filled {
            album.omission = Some(format!("Its games cannot be replayed: {cause}."));
        }
        Some(album)
    });
    albums.collect()
}

fn list((run, games): &(&Run, Games)) -> Result<Vec<Listing>, store::Error> {
    match games {
        Games::Saved => {
            let mut listed = SavedGames::of(&run.folder).list()?;
            listed.sort_by_key(|game| game.number);
            Ok(listed)
        }
        Games::Reviewed(analysis) => Ok(analysis
            .reviews
            .iter()
            .map(|it| Listing { number: it.number, has_fault: false, is_lost_on_time: false })
            .collect()),
    }
}

fn add_saved(
    album: &mut Album,
    run: &Run,
    mut numbers: BTreeSet<usize>,
    reviewed: &HashMap<String, &Scoresheet>,
) -> Result<(), store::Error> {
    let read = SavedGames::of(&run.folder).read(
        |number| numbers.remove(&number),
        |mut sheet| {
            if let Some(review) = reviewed.get(&sheet.identity()) {
                sheet.learn_from(review);
            }
            album.add(&sheet.number.to_string(), &sheet);
        },
    );
    album.sort();
    read
}

/// A run's name in a link. It does not depend on the other runs, unless one of them has `taken` it.
fn slug(name: &str, taken: &mut BTreeSet<String>) -> String {
    let words =
        name.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
    let plain = words.map(str::to_ascii_lowercase).reduce(|all, word| all + "-" + &word);
    crate::outline::unique(&plain.unwrap_or_else(|| "run".to_owned()), taken)
}
