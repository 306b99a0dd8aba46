//! One run's games, and their places in the page.
//!
//! A place is `RUN/games`, `RUN/pairing/0-1`, `RUN/faults/0` or `RUN/game/KEY/PLIES`, where 0 and 1
//! are players. `page/routes.js` reads these, and without it each is an anchor in the plain text.

use std::collections::{BTreeMap, HashMap};

use arbiter::Scoresheet;
use stats::text::{self, escape_markup as escape};

use super::choice::Choice;
use super::{data, plain};
use crate::table::Link;

#[derive(Default)]
pub struct Album {
    slug: String,
    pub run_name: String,
    /// Says that some games are missing, and why.
    pub omission: Option<String>,
    /// Which those are.
    gaps: String,
    /// In order of appearance.
    players: Vec<String>,
    indices: HashMap<String, usize>,
    /// The number and the key of each game, and its data.
    games: Vec<(usize, String, String)>,
    /// By their keys.
    plies: HashMap<String, usize>,
    /// The number and the plain text of each game, by its players, the lower first.
    pairings: BTreeMap<[usize; 2], Vec<(usize, String)>>,
    /// The place and the title of each game in which a player was at fault.
    faults: BTreeMap<usize, Vec<(String, String)>>,
}

impl Album {
    pub(super) fn new(slug: String, run_name: &str) -> Self {
        Self { slug, run_name: run_name.to_owned(), ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.games.is_empty()
    }

    pub(super) fn leave_out(&mut self, choice: &Choice, most: usize) {
        let (missing, all) = (choice.left_out.len(), text::count(choice.is_kept.len(), "game"));
        self.gaps = choice.gaps();
        self.omission = (missing > 0).then(|| {
            format!(
                "The page leaves out {missing} of the {all}, since it holds at most {most} in all."
            )
        });
    }

    pub(super) fn add(&mut self, key: &str, sheet: &Scoresheet) {
        let players = sheet.players.each_ref().map(|name| {
            *self.indices.entry(name.clone()).or_insert_with(|| {
                self.players.push(name.clone());
                self.players.len() - 1
            })
        });
        let (place, plies) = (format!("{}/game/{key}", self.slug), sheet.line.plies.len());
        for (side, player) in players.into_iter().enumerate() {
            if sheet.faults.iter().any(|fault| fault.side == side) {
                let game = (format!("{place}/{plies}"), plain::title(sheet));
                self.faults.entry(player).or_default().push(game);
            }
        }
        self.plies.insert(key.to_owned(), plies);
        self.games.push((sheet.number, key.to_owned(), data::game(key, players, sheet)));
        let pairing = self.pairings.entry(in_order(players)).or_default();
        pairing.push((sheet.number, plain::game(&place, sheet)));
    }

    /// Games that are played side by side are saved as they end.
    pub(super) fn sort(&mut self) {
        self.games.sort_by_key(|game| game.0);
        self.pairings.values_mut().for_each(|games| games.sort_by_key(|game| game.0));
    }

    pub fn place_of(&self, link: &Link) -> Option<String> {
        let (slug, player) =
            (&self.slug, |name: &String| self.indices.get(&Scoresheet::name(name)));
        match link {
            Link::Pairing([one, other]) => {
                let pairing @ [one, other] = in_order([*player(one)?, *player(other)?]);
                self.pairings
                    .contains_key(&pairing)
                    .then(|| format!("{slug}/pairing/{one}-{other}"))
            }
            Link::Faults(name) => match &self.faults.get(player(name)?)?[..] {
                [(place, _)] => Some(place.clone()),
                _ => Some(format!("{slug}/faults/{}", player(name)?)),
            },
            Link::End(number) => {
                Some(format!("{slug}/game/{number}/{}", self.plies.get(&number.to_string())?))
            }
            Link::Move(key, plies) => {
                self.plies.contains_key(key).then(|| format!("{slug}/game/{key}/{plies}"))
            }
        }
    }

    /// A link to all its games, and which of the run's are missing.
    pub fn invitation(&self) -> String {
        let (slug, count) = (&self.slug, text::count(self.games.len(), "game"));
        let link = match &self.games[..] {
            [] => String::new(),
            [(_, key, _)] => {
                format!("<p><a class=\"replay\" href=\"#{slug}/game/{key}\">Replay it</a></p>\n")
            }
            _ => format!("<p><a class=\"replay\" href=\"#{slug}/games\">Replay {count}</a></p>\n"),
        };
        link + &match self.omission.as_deref().map(escape) {
            None => String::new(),
            Some(omission) if self.gaps.is_empty() => format!("<p>{omission}</p>\n"),
            Some(omission) => format!(
                "<details><summary>{omission}</summary><p>The run’s games.pgn has those that are \
                 left out: {}.</p></details>\n",
                self.gaps
            ),
        }
    }

    /// A browser that runs scripts passes over this as one piece of text, which costs it little.
    pub fn add_plain_games(&self, page: &mut String) {
        if self.is_empty() {
            return;
        }
        let (slug, name) = (&self.slug, |player: &usize| escape(&self.players[*player]));
        *page += &format!(
            "<noscript><h3>Games</h3><details class=\"plain\"><summary>Their moves; the board needs \
             JavaScript</summary><div id=\"{slug}/games\">\n"
        );
        for ([one, other], games) in &self.pairings {
            let players = format!("{} and {}", name(one), name(other));
            *page += &format!(
                "<details><summary>{players}</summary><div id=\"{slug}/pairing/{one}-{other}\">\n"
            );
            page.extend(games.iter().map(|(_, text)| text.as_str()).chain(["</div></details>\n"]));
        }
        for (player, games) in &self.faults {
            let heading = format!("Forfeits and violations of {}", name(player));
            *page += &format!(
                "<details><summary>{heading}</summary><ul id=\"{slug}/faults/{player}\">\n"
            );
            page.extend(games.iter().map(|(place, title)| {
                format!("<li><a href=\"#{place}\">{}</a></li>\n", escape(title))
            }));
            *page += "</ul></details>\n";
        }
        *page += "</div></details></noscript>\n";
    }

    /// The script parses it only when one of these games is asked for.
    pub fn add_data(&self, page: &mut String) {
        let (slug, name) = (&self.slug, data::json(&text::clean(&self.run_name)));
        let (players, omission) = (data::json(&self.players), data::json(&self.omission));
        *page += &format!(
            "<script type=\"application/json\" id=\"{slug}/data\">\
             {{\"name\":{name},\"players\":{players},\"omission\":{omission},\"games\":["
        );
        for (index, (.., game)) in self.games.iter().enumerate() {
            page.extend([if index == 0 { "\n" } else { ",\n" }, game]);
        }
        *page += "]}</script>\n";
    }
}

fn in_order([one, other]: [usize; 2]) -> [usize; 2] {
    [one.min(other), one.max(other)]
}
