//! The games in the folder of a match or a tournament.

use std::path::{Path, PathBuf};

use shakmaty::Color;
use store::Error;

use super::Scoresheet;
use crate::driver::folder::GAMES_FILE;
use crate::pgn::{GameRecord, RawGame, Reader};
use crate::{Ending, Subject, open_text};

/// A run's `games.pgn`, or its `games.pgn.gz`.
pub struct SavedGames(PathBuf);

/// A game whose moves have not been played through.
#[derive(Clone, Copy, Debug)]
pub struct Listing {
    /// Its number.
    pub number: usize,
    /// Whether it was forfeited, or a limit was broken in it.
    pub has_fault: bool,
    /// Whether a clock ran out.
    pub is_lost_on_time: bool,
}

impl SavedGames {
    /// Those in `folder`.
    pub fn of(folder: &Path) -> Self {
        let (plain, packed) = (folder.join(GAMES_FILE), folder.join(format!("{GAMES_FILE}.gz")));
        Self(if !plain.exists() && packed.exists() { packed } else { plain })
    }

    /// Every game, in the order of the file.
    pub fn list(&self) -> Result<Vec<Listing>, Error> {
        let mut listings = Vec::new();
        self.each(false, |game| {
            listings.extend(GameRecord::read(game).map(|record| {
                let broke_limit =
                    |side| record.usage[side].as_ref().is_some_and(|it| !it.violations.is_empty());
                let has_fault =
                    record.incident.is_some() || Color::ALL.into_iter().any(broke_limit);
                Listing {
                    number: record.number as usize,
                    has_fault,
                    is_lost_on_time: record.ending == Ending::TimeLoss,
                }
            }));
        })?;
        Ok(listings)
    }

    /// Gives `take` each game whose number `is_wanted`, one at a time.
    pub fn read(
        &self,
        mut is_wanted: impl FnMut(usize) -> bool,
        mut take: impl FnMut(Scoresheet),
    ) -> Result<(), Error> {
        self.each(true, |game| {
            if game.own_number().is_some_and(|number| is_wanted(number as usize)) {
                take(Scoresheet::of(&Subject::from_raw(game, GAMES_FILE, &mut (1..))));
            }
        })
    }

    /// A game with no result was torn by a kill, or is still being written.
    fn each(&self, keeps_comments: bool, mut take: impl FnMut(&RawGame)) -> Result<(), Error> {
        let mut reader = Reader::new(open_text(&self.0).map_err(Error::io("read", &self.0))?);
        reader.keeps_comments = keeps_comments;
        for game in reader {
            let game = game.map_err(Error::io("read", &self.0))?;
            if game.is_closed {
                take(&game);
            }
        }
        Ok(())
    }
}
