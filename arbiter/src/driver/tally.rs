//! The results of a run, as a function of its games. It keeps no game.

use std::collections::{BTreeMap, HashMap, HashSet};

use shakmaty::Color;
use stats::{Elo, Encounter, PairCounts, SprtCourse, Warning, WarningKind};

use super::fixtures::{Fixtures, pair_of};
use super::table::by_colour;
use super::{Conditions, Setup};
use crate::pgn::GameRecord;
use crate::{Ending, Incident, UsageTotals};

/// On a clock, even a single opening gives a new game now and then.
const LEAST_PATIENCE_IN_PAIRS: usize = 50;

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

/// The games of one pairing.
#[derive(Clone, Default)]
pub struct Meeting {
    pub games: u32,
    /// Each player's. Neither scores in a game that neither could play.
    pub points: [f64; 2],
    /// From the first player's side.
    pub pairs: PairCounts,
    /// The games that are evidence, being neither void nor repeated, and the first player's points in them.
    pub new_games: u32,
    pub new_points: f64,
    /// The pairs of two such games.
    pub new_pairs: PairCounts,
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
    meetings: BTreeMap<[usize; 2], Meeting>,
    pub(crate) endings: BTreeMap<Ending, u32>,
    pub(crate) forfeits: Vec<Forfeit>,
    /// It sees the pairs in the order in which they ended.
    pub(crate) sprt: Option<(stats::Sprt, SprtCourse)>,
    /// Games that were the same as an earlier one, move for move.
    pub(crate) repeated_games: u32,
    /// The pairing, the colours and the fingerprint of each game.
    seen: HashSet<([usize; 2], bool, u64)>,
    /// In each pair that has one game so far: the first player's half points, and whether it was new.
    open_pairs: HashMap<u32, (usize, bool)>,
    pairs_since_evidence: usize,
    /// A test gives up after so many pairs in a row without evidence.
    patience_in_pairs: usize,
}

impl Tally {
    pub(super) fn new(setup: &Setup, fixtures: &Fixtures) -> Self {
        let Conditions { settings, book, .. } = &setup.conditions;
        Self {
            games: 0,
            games_due: fixtures.due().count() as u32,
            players: vec![Totals::default(); setup.roster.players.len()],
            meetings: BTreeMap::new(),
            endings: BTreeMap::new(),
            forfeits: Vec::new(),
            sprt: settings.sprt.map(|test| (test, test.begin())),
            repeated_games: 0,
            seen: HashSet::new(),
            open_pairs: HashMap::new(),
            pairs_since_evidence: 0,
            patience_in_pairs: book.positions.max(LEAST_PATIENCE_IN_PAIRS),
        }
    }

    /// The games that are finished, and those that the folder holds once it is.
    pub fn games(&self) -> (u32, u32) {
        (self.games, self.games_due)
    }

    /// Whether every game is played, or the test has decided, or its games only repeat.
    pub fn is_finished(&self) -> bool {
        let is_exhausted = self.pairs_since_evidence >= self.patience_in_pairs;
        self.games >= self.games_due
            || self.sprt.as_ref().is_some_and(|(_, course)| course.is_decided() || is_exhausted)
    }

    /// How many games were forfeited.
    pub fn forfeited(&self) -> usize {
        self.forfeits.len()
    }

    /// A match's score, short enough for a line of progress: "+5 =3 -2, Elo +108".
    pub fn score(&self) -> String {
        let Totals { wins, draws, losses, .. } = self.players[0];
        let elo = Elo::from_pairs(self.meeting([0, 1]).new_pairs).and_then(|elo| elo.estimate);
        let elo = elo.map(|elo| format!(", Elo {elo:+.0}")).unwrap_or_default();
        let llr = self.sprt.as_ref().map(|(_, course)| format!(", LLR {:.2}", course.llr));
        format!("+{wins} ={draws} -{losses}{elo}{}", llr.unwrap_or_default())
    }

    /// The games between two players, from the side of the first.
    pub(crate) fn meeting(&self, players @ [one, other]: [usize; 2]) -> Meeting {
        let reversed = || self.meetings.get(&[other, one]).map(Meeting::reversed);
        self.meetings.get(&players).cloned().or_else(reversed).unwrap_or_default()
    }

    /// The evidence for ratings.
    pub(crate) fn encounters(&self) -> Vec<Encounter> {
        let played = self.meetings.iter().filter(|(_, meeting)| meeting.new_games > 0);
        let encounter = |(&players, meeting): (_, &Meeting)| Encounter {
            players,
            games: meeting.new_games.into(),
            points: meeting.new_points,
        };
        played.map(encounter).collect()
    }

    pub(super) fn repetition_warning(&self) -> Option<Warning> {
        let fact = "Some games repeat an earlier one move for move. They count in the score, but \
            in no rating, interval or test.";
        let warning = || Warning::new(WarningKind::RepeatedOpenings, fact);
        (self.repeated_games > 0).then(|| warning().advising("Pass a larger --openings."))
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
        meeting.games += 1;
        if game.is_void() {
            return;
        }
        let half_points = (game.first_engines_lead() + 1) as usize;
        let points = half_points as f64 / 2.0;
        meeting.points = [meeting.points[0] + points, meeting.points[1] + 1.0 - points];
        let is_new = self.seen.insert((pairing, game.number.is_multiple_of(2), game.fingerprint));
        if is_new {
            meeting.new_games += 1;
            meeting.new_points += points;
        } else {
            self.repeated_games += 1;
        }

        let Some((partner, partner_is_new)) = self.open_pairs.remove(&pair_of(game.number)) else {
            self.open_pairs.insert(pair_of(game.number), (half_points, is_new));
            return;
        };
        meeting.pairs[partner + half_points] += 1;
        if !is_new || !partner_is_new {
            self.pairs_since_evidence += 1;
            return;
        }
        meeting.new_pairs[partner + half_points] += 1;
        self.pairs_since_evidence = 0;
        if let Some((test, course)) = &mut self.sprt {
            course.advance(test, meeting.new_pairs);
        }
    }
}

impl Meeting {
    fn reversed(&self) -> Self {
        let mut other = Self { new_points: f64::from(self.new_games) - self.new_points, ..*self };
        other.points.reverse();
        other.pairs.reverse();
        other.new_pairs.reverse();
        other
    }
}
