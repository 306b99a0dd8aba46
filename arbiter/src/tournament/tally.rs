//! A tournament's results as a function of its games, in any order. It keeps no game.

use std::collections::{BTreeMap, BTreeSet};

use shakmaty::Color;

use super::summary::{FORMAT, KIND};
use super::{HeadToHead, Standing, TournamentSummary, pairings, ranking};
use crate::pgn::GameRecord;
use crate::run::add_warning;
use crate::run::schedule::pairing_of;
use crate::run::table::by_colour;
use crate::text::excerpt;
use crate::{BookSummary, Ending, EngineSpec, Incident, Settings};
use stats::{Encounter, Ratings};

pub struct Tally {
    /// With its standings in the order of entry, and nothing that follows from ranking them.
    pub unranked: TournamentSummary,
    pairings: Vec<[usize; 2]>,
    /// The games that count for ratings, by pairing.
    encounters: BTreeMap<[usize; 2], Encounter>,
    /// The earliest forfeit of each entrant and kind, and whether its game is void. A void game
    /// does not say why, so any other takes its place.
    first_forfeits: BTreeMap<(usize, Ending), (bool, Incident)>,
}

impl Tally {
    pub fn new(
        specs: &[EngineSpec],
        gauntlet: bool,
        settings: &Settings,
        book: BookSummary,
    ) -> Self {
        let standing = |(entrant, spec): (usize, &EngineSpec)| Standing {
            name: excerpt(spec.name.as_ref().unwrap_or(&spec.command)),
            entrant,
            against: vec![HeadToHead::default(); specs.len()],
            spec: spec.clone(),
            ..Standing::default()
        };
        let pairings = pairings(specs.len(), gauntlet);
        let unranked = TournamentSummary {
            format: FORMAT,
            kind: KIND.to_owned(),
            finished: false,
            finding: String::new(),
            games: 0,
            games_due: settings.game_numbers(pairings.len() as u32).count() as u32,
            standings: specs.iter().enumerate().map(standing).collect(),
            gauntlet,
            settings: settings.clone(),
            book,
            game_cores: Vec::new(),
            processors: BTreeSet::new(),
            warnings: Vec::new(),
        };
        Self { unranked, pairings, encounters: BTreeMap::new(), first_forfeits: BTreeMap::new() }
    }

    pub fn name(&self, entrant: usize) -> &str {
        &self.unranked.standings[entrant].name
    }

    /// Takes the entrants' own names where the user gave none, and numbers those that are alike.
    pub fn name_entrants(&mut self, own_names: Vec<Option<String>>) {
        let standings = &mut self.unranked.standings;
        for (standing, own_name) in standings.iter_mut().zip(own_names) {
            if let (None, Some(own_name)) = (&standing.spec.name, own_name) {
                standing.name = own_name;
            }
        }
        loop {
            let names = Vec::from_iter(standings.iter().map(|it| it.name.clone()));
            let is_alike = |it: &&mut Standing| {
                it.spec.name.is_none() && names.iter().filter(|&name| *name == it.name).count() > 1
            };
            let alike = Vec::from_iter(standings.iter_mut().filter(is_alike));
            if alike.is_empty() {
                return;
            }
            alike.into_iter().for_each(|it| it.name += &format!(" ({})", it.entrant + 1));
        }
    }

    /// Says whether the warning is new.
    pub fn warn(&mut self, warning: &str) -> bool {
        add_warning(&mut self.unranked.warnings, warning.to_owned())
    }

    /// What keeps the games of `other` from being pooled with these.
    pub fn difference(
        &self,
        other: &TournamentSummary,
        settings: &Settings,
    ) -> Option<&'static str> {
        let ours = &self.unranked;
        if !ours.standings.iter().map(|it| &it.spec).eq(other.entrants().iter().map(|it| &it.spec))
        {
            Some("entrants")
        } else if ours.gauntlet != other.gauntlet {
            Some("use of --gauntlet")
        } else {
            crate::run::folder::difference_in_rules(
                [&ours.settings, settings],
                [&ours.book, &other.book],
            )
        }
    }

    /// Keeps what another run of the tournament learnt, and its games do not record.
    pub fn take_over(&mut self, other: &TournamentSummary) {
        for (standing, known) in self.unranked.standings.iter_mut().zip(other.entrants()) {
            standing.name = known.name.clone();
            standing.preflight = standing.preflight.take().or(known.preflight.clone());
        }
        other.warnings.iter().for_each(|warning| _ = self.warn(warning));
        self.unranked.game_cores.extend(other.game_cores.iter().cloned());
        self.unranked.processors.extend(other.processors.iter().cloned());
    }

    pub fn add(&mut self, record: &GameRecord) {
        let players = pairing_of(record.number, &self.pairings);
        let entrants = by_colour(players, record.number);
        for side in Color::ALL {
            let (entrant, opponent) = (entrants[side], entrants[!side]);
            let standing = &mut self.unranked.standings[entrant];
            let (counter, points) = match record.winner {
                Some(winner) if winner == side => (&mut standing.wins, 1.0),
                None if !record.is_void() => (&mut standing.draws, 0.5),
                _ => (&mut standing.losses, 0.0),
            };
            *counter += 1;
            (standing.points, standing.games) = (standing.points + points, standing.games + 1);
            standing.against[opponent].points += points;
            standing.against[opponent].games += 1;
            record.usage[side].iter().for_each(|used| standing.usage.add(record.number, used));
            if entrant == players[0] && !record.is_void() {
                let unplayed = Encounter { players, games: 0.0, points: 0.0 };
                let encounter = self.encounters.entry(players).or_insert(unplayed);
                (encounter.games, encounter.points) =
                    (encounter.games + 1.0, encounter.points + points);
            }
            let is_at_fault = |it: &&Incident| record.is_void() || players[it.engine] == entrant;
            if let Some(incident) = record.incident.as_ref().filter(is_at_fault) {
                *standing.forfeits.entry(incident.ending).or_default() += 1;
                let first = self.first_forfeits.entry((entrant, incident.ending));
                let first = first.or_insert_with(|| (record.is_void(), incident.clone()));
                if (record.is_void(), incident.game) < (first.0, first.1.game) {
                    *first = (record.is_void(), incident.clone());
                }
            }
        }
        self.unranked.games += 1;
        self.unranked.finished = self.unranked.games >= self.unranked.games_due;
    }

    pub fn summary(&self) -> TournamentSummary {
        let mut summary = self.unranked.clone();
        let encounters = Vec::from_iter(self.encounters.values().copied());
        let ratings = Ratings::fit(summary.standings.len(), &encounters);
        for (standing, rating) in summary.standings.iter_mut().zip(ratings.over_average()) {
            standing.rating = rating;
            standing.peak_memory_mib = standing.usage.peak_memory_mib;
            let broken_limits = standing.usage.violations.iter().map(ToString::to_string);
            standing.violations = broken_limits.chain(self.broken_rules(standing)).collect();
        }
        ranking::rank(&mut summary, &ratings);
        summary
    }

    /// A loss on time is a way to lose, and breaks no rule.
    fn broken_rules(&self, standing: &Standing) -> impl Iterator<Item = String> {
        let forfeits = standing.forfeits.iter().filter(|(ending, _)| **ending != Ending::TimeLoss);
        forfeits.map(|(&ending, &games)| {
            let (_, Incident { game, detail, .. }) =
                &self.first_forfeits[&(standing.entrant, ending)];
            match games {
                1 => format!("forfeited game {game} by {ending}: {detail}"),
                _ => format!("forfeited {games} games by {ending}, such as game {game}: {detail}"),
            }
        })
    }
}
