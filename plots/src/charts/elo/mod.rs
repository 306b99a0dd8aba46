//! Charts of match results, and what they share.

pub mod by_threads;
pub mod rows;
pub mod sprt;
pub mod standings;

use arbiter::{MatchSummary, Standing};
use stats::{Elo, Lead};

use crate::draw::{Axis, Mark, Shape, Symbol, palette};
use stats::text;

const STRONGER: Symbol = Symbol(Shape::Dot, palette::BLUE);
const WEAKER: Symbol = Symbol(Shape::Square, palette::VERMILION);
const UNCLEAR: Symbol = Symbol(Shape::Hollow, palette::MUTED);

/// An Elo difference with its 95% interval. A clean sweep has one bound and no estimate.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rating {
    pub estimate: Option<f64>,
    pub low: Option<f64>,
    pub high: Option<f64>,
    /// What the arbiter makes of it, given how many are compared.
    lead: Lead,
}

impl Rating {
    pub fn of(game: &MatchSummary) -> Self {
        Self::among(game, 1)
    }

    fn among(game: &MatchSummary, comparisons: usize) -> Self {
        let lead = Lead::among(game.pairs, comparisons);
        game.elo.map(|elo| Self { lead, ..elo.into() }).unwrap_or_default()
    }

    pub fn of_duel(duel: &sweeps::Duel, comparisons: usize) -> Self {
        let (elo, lead) = duel.rating(comparisons);
        Self { lead, ..elo.into() }
    }

    pub fn of_standing(standing: &Standing) -> Self {
        standing.rating.map(Self::from).unwrap_or_default()
    }

    /// From the other side of the board.
    fn reversed(self) -> Self {
        let negated = |elo: Option<f64>| elo.map(|elo| -elo);
        let lead = match self.lead {
            Lead::Ahead => Lead::Behind,
            Lead::Behind => Lead::Ahead,
            Lead::Unclear => Lead::Unclear,
        };
        Self {
            estimate: negated(self.estimate),
            low: negated(self.high),
            high: negated(self.low),
            lead,
        }
    }

    fn values(self) -> impl Iterator<Item = f64> {
        [self.estimate, self.low, self.high].into_iter().flatten()
    }

    fn symbol(self) -> Symbol {
        match self.lead {
            Lead::Ahead => STRONGER,
            Lead::Behind => WEAKER,
            Lead::Unclear => UNCLEAR,
        }
    }

    /// For ranking: a clean sweep lies beyond every estimate.
    fn rank(self) -> f64 {
        let beyond = if self.low.is_some() { 1e6 } else { -1e6 };
        self.estimate.or(self.values().next().map(|bound| bound + beyond)).unwrap_or(0.0)
    }

    /// "120 Elo" or "at least 380 Elo", whichever side leads.
    fn margin(self) -> String {
        let size = text::decimal(self.values().next().unwrap_or(0.0).abs(), 0);
        format!("{}{size} Elo", if self.estimate.is_some() { "" } else { "at least " })
    }

    /// "+120 (+90 to +151)" or "≥ +380".
    pub fn describe(self) -> String {
        match [self.estimate, self.low, self.high].map(|elo| elo.map(text::signed)) {
            [Some(elo), Some(low), Some(high)] => format!("{elo} ({low} to {high})"),
            [_, Some(_), _] if self.low <= Some(0.0) => "won all, too few to tell".to_owned(),
            [_, _, Some(_)] if self.high >= Some(0.0) => "lost all, too few to tell".to_owned(),
            [_, Some(low), _] => format!("≥ {low}"),
            [_, _, Some(high)] => format!("≤ {high}"),
            _ => "no result yet".to_owned(),
        }
    }

    /// An interval, or an arrow from a bound to the edge of `axis`. `place` turns Elo into a point.
    fn marks(
        self,
        axis: &Axis,
        arrows: [Shape; 2],
        place: impl Fn(f64) -> (f64, f64),
    ) -> Vec<Mark> {
        let symbol @ Symbol(_, colour) = self.symbol();
        let arrow = |bound: f64, edge: f64, head: Shape| {
            let (from, to) = (place(bound), place(axis.at(edge)));
            vec![Mark::Interval(from, to, colour), Mark::Symbol(to, Symbol(head, colour))]
        };
        match (self.estimate, self.low, self.high) {
            (Some(elo), Some(low), Some(high)) => {
                vec![
                    Mark::Interval(place(low), place(high), colour),
                    Mark::Symbol(place(elo), symbol),
                ]
            }
            (_, Some(low), _) => arrow(low, 0.97, arrows[1]),
            (_, _, Some(high)) => arrow(high, 0.03, arrows[0]),
            _ => Vec::new(),
        }
    }
}

impl From<Elo> for Rating {
    fn from(Elo { estimate, low, high, .. }: Elo) -> Self {
        Self { estimate, low, high, lead: Lead::of(low, high) }
    }
}

/// Holds zero and every interval, with room for the arrows of bounds.
fn elo_axis(title: &str, ratings: &[Rating]) -> Axis {
    let mut values: Vec<f64> = ratings.iter().flat_map(|rating| rating.values()).collect();
    let room = values.iter().fold(10.0, |most: f64, elo| most.max(elo.abs())) * 0.2;
    for bound in ratings.iter().filter(|rating| rating.estimate.is_none()) {
        values.extend(bound.low.map(|low| low + room).or(bound.high.map(|high| high - room)));
    }
    Axis::linear(title, values.into_iter().chain([-room / 10.0, room / 10.0]))
}

fn legend(ratings: &[Rating], arrows: [Shape; 2]) -> Vec<(Symbol, String)> {
    let mut entries = Vec::new();
    for (symbol, name) in
        [(STRONGER, "Stronger"), (WEAKER, "Weaker"), (UNCLEAR, "No clear difference")]
    {
        if ratings.iter().any(|rating| rating.estimate.is_some() && rating.symbol() == symbol) {
            entries.push((symbol, name.to_owned()));
        }
    }
    let bounds = || ratings.iter().filter(|rating| rating.estimate.is_none());
    if let Some(won) = bounds().find(|bound| bound.low.is_some()) {
        entries
            .push((Symbol(arrows[1], won.symbol().1), "Won every game: a lower bound".to_owned()));
    }
    if let Some(lost) = bounds().find(|bound| bound.high.is_some()) {
        entries.push((
            Symbol(arrows[0], lost.symbol().1),
            "Lost every game: an upper bound".to_owned(),
        ));
    }
    entries
}

/// Explains why an interval that misses zero may still be marked as no clear difference.
fn allowance(comparisons: usize) -> String {
    match comparisons {
        0 | 1 => String::new(),
        _ => format!(" “Clear” allows for {comparisons} comparisons."),
    }
}

fn names(game: &MatchSummary) -> [String; 2] {
    game.engines.each_ref().map(|engine| text::name(&engine.name))
}

/// "2+0.02", or with time odds "0.2+0.002 against 2+0.02".
pub fn time_control(game: &MatchSummary) -> String {
    let [first, second] = game.engines.each_ref().map(|engine| {
        let own =
            engine.spec.time_control.as_ref().or(game.conditions.settings.time_control.as_ref());
        own.map_or("none".to_owned(), ToString::to_string)
    });
    if first == second { first } else { format!("{first} against {second}") }
}

/// The machines and the method, in one line.
fn setting<'a>(games: impl Iterator<Item = &'a MatchSummary> + Clone) -> String {
    let machines = text::processors(games.clone().flat_map(|game| &game.conditions.processors));
    let controls = text::distinct(games.map(time_control)).join(", ");
    format!("{machines} · time control {controls} · paired openings, colours swapped")
}
