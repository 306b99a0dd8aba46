//! The results of a run, as a function of its games. It keeps no game.

use std::collections::{BTreeMap, HashMap};

use shakmaty::Color;
use stats::{Elo, Encounter, PairCounts, SprtCourse};

use super::Setup;
use super::schedule::pair_of;
use super::table::by_colour;
use crate::pgn::GameRecord;
use crate::{Ending, Incident, UsageTotals};

/// One player's results.
#[derive(Clone, Default)]
pub struct Totals {
    pub wins: u32,
    pub draws: u32,
    pub losses: u32,
    /// The games that it lost or forfeited.
    pub endings: BTreeMap<Ending, u32>,
    pub usage: UsageTotals,
}

/// The games of one pairing, from its first player's side.
#[derive(Clone, Default)]
pub struct Meeting {
    /// Games that neither side could play count for neither.
    pub void_games: u32,
    pub games: u32,
    pub points: f64,
    pub pairs: PairCounts,
}

pub struct Forfeit {
    /// The players at fault: one, or both in a void game.
    pub players: Vec<usize>,
    pub incident: Incident,
}

/// The results so far.
pub struct Tally {
    games: u32,
    games_due: u32,
    pub(crate) players: Vec<Totals>,
    pub(crate) meetings: BTreeMap<[usize; 2], Meeting>,
    pub(crate) endings: BTreeMap<Ending, u32>,
    pub(crate) forfeits: Vec<Forfeit>,
    /// It sees the pairs in the order in which they ended.
    pub(crate) sprt: Option<(stats::Sprt, SprtCourse)>,
    /// The first player's half points in each pair that has one game so far.
    open_pairs: HashMap<u32, usize>,
}

impl Tally {
    pub(super) fn new(setup: &Setup) -> Self {
        let (settings, pairings) = (&setup.conditions.settings, setup.pairings());
        Self {
            games: 0,
            games_due: settings.game_numbers(pairings.len() as u32).count() as u32,
            players: vec![Totals::default(); setup.players.len()],
            meetings: pairings.into_iter().map(|pairing| (pairing, Meeting::default())).collect(),
            endings: BTreeMap::new(),
            forfeits: Vec::new(),
            sprt: settings.sprt.map(|test| (test, test.begin())),
            open_pairs: HashMap::new(),
        }
    }

    /// The games that are finished, and those that the folder holds once it is.
    pub fn games(&self) -> (u32, u32) {
        (self.games, self.games_due)
    }

    /// Whether every game is played, or the test has decided.
    pub fn is_finished(&self) -> bool {
        self.games >= self.games_due || self.sprt.as_ref().is_some_and(|(_, it)| it.is_decided())
    }

    /// How many games were forfeited.
    pub fn forfeited(&self) -> usize {
        self.forfeits.len()
    }

    /// A match's score, short enough for a line of progress: "+5 =3 -2, Elo +108".
    pub fn score(&self) -> String {
        let Totals { wins, draws, losses, .. } = self.players[0];
        let elo = Elo::from_pairs(self.pairs()).and_then(|elo| elo.estimate);
        let elo = elo.map(|elo| format!(", Elo {elo:+.0}")).unwrap_or_default();
        let llr = self.sprt.as_ref().map(|(_, course)| format!(", LLR {:.2}", course.llr));
        format!("+{wins} ={draws} -{losses}{elo}{}", llr.unwrap_or_default())
    }

    /// Those of a match.
    pub(crate) fn pairs(&self) -> PairCounts {
        self.meetings[&[0, 1]].pairs
    }

    pub(crate) fn encounters(&self) -> Vec<Encounter> {
        let played = self.meetings.iter().filter(|(_, meeting)| meeting.games > 0);
        let encounter = |(&players, meeting): (_, &Meeting)| Encounter {
            players,
            games: meeting.games.into(),
            points: meeting.points,
        };
        played.map(encounter).collect()
    }

    pub(super) fn add(&mut self, game: &GameRecord, pairing: [usize; 2]) {
        self.games += 1;
        *self.endings.entry(game.ending).or_default() += 1;
        let is_at_fault = |place: &usize| {
            game.incident.as_ref().is_some_and(|it| game.is_void() || it.engine == *place)
        };
        let at_fault = Vec::from_iter((0..2).filter(is_at_fault).map(|place| pairing[place]));
        let players = by_colour(pairing, game.number);
        for side in Color::ALL {
            let totals = &mut self.players[players[side]];
            let has_lost = game.is_void() || game.winner == Some(!side);
            match game.winner {
                _ if has_lost => totals.losses += 1,
                Some(_) => totals.wins += 1,
                None => totals.draws += 1,
            }
            if has_lost || at_fault.contains(&players[side]) {
                *totals.endings.entry(game.ending).or_default() += 1;
            }
            game.usage[side].iter().for_each(|used| totals.usage.add(game.number, used));
        }
        let forfeit = |incident| Forfeit { players: at_fault, incident };
        self.forfeits.extend(game.incident.clone().map(forfeit));
        self.add_to_meeting(game, pairing);
    }

    fn add_to_meeting(&mut self, game: &GameRecord, pairing: [usize; 2]) {
        let meeting = self.meetings.entry(pairing).or_default();
        if game.is_void() {
            meeting.void_games += 1;
            return;
        }
        let half_points = (game.first_engines_lead() + 1) as usize;
        meeting.games += 1;
        meeting.points += half_points as f64 / 2.0;
        let Some(partner) = self.open_pairs.remove(&pair_of(game.number)) else {
            self.open_pairs.insert(pair_of(game.number), half_points);
            return;
        };
        meeting.pairs[partner + half_points] += 1;
        if let Some((test, course)) = &mut self.sprt {
            course.advance(test, meeting.pairs);
        }
    }
}
