//! An Elo difference as a chart draws it.

use arbiter::MatchSummary;
use stats::{Elo, Lead};

use crate::draw::{Axis, Colour, Mark, Shape, Symbol};

pub const STRONGER: Symbol = Symbol(Shape::Dot, Colour::Blue);
pub const WEAKER: Symbol = Symbol(Shape::Square, Colour::Vermilion);
const UNCLEAR: Symbol = Symbol(Shape::Hollow, Colour::Muted);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rating {
    pub elo: Elo,
    /// What may be made of it, given how many are compared.
    lead: Lead,
}

impl Rating {
    /// Taken alone.
    pub fn of(elo: Option<Elo>) -> Self {
        let elo = elo.unwrap_or_default();
        Self { elo, lead: Lead::of(elo.low, elo.high) }
    }

    pub fn of_match(game: &MatchSummary, comparisons: usize) -> Self {
        Self { elo: game.elo.unwrap_or_default(), lead: Lead::among(game.evidence(), comparisons) }
    }

    pub fn of_duel(duel: &sweeps::Duel, comparisons: usize) -> Self {
        let (elo, lead) = duel.rating(comparisons);
        Self { elo, lead }
    }

    /// From the other side of the board.
    pub fn reversed(self) -> Self {
        let Elo { estimate, low, high } = self.elo;
        let [estimate, low, high] = [estimate, high, low].map(|elo| elo.map(|elo| -elo));
        let lead = match self.lead {
            Lead::Ahead => Lead::Behind,
            Lead::Behind => Lead::Ahead,
            Lead::Unclear => Lead::Unclear,
        };
        Self { elo: Elo { estimate, low, high }, lead }
    }

    fn values(self) -> impl Iterator<Item = f64> {
        [self.elo.estimate, self.elo.low, self.elo.high].into_iter().flatten()
    }

    pub fn symbol(self) -> Symbol {
        match self.lead {
            Lead::Ahead => STRONGER,
            Lead::Behind => WEAKER,
            Lead::Unclear => UNCLEAR,
        }
    }

    /// For ranking: a clean sweep lies beyond every estimate.
    pub fn rank(self) -> f64 {
        let beyond = if self.elo.low.is_some() { 1e6 } else { -1e6 };
        self.elo.estimate.or(self.values().next().map(|bound| bound + beyond)).unwrap_or(0.0)
    }

    /// An interval, or an arrow from a bound to the edge of `axis`. `place` turns Elo into a point.
    pub fn marks(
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
        match (self.elo.estimate, self.elo.low, self.elo.high) {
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

/// Holds zero and every interval, with room for the arrows of bounds.
pub fn elo_axis(title: &str, ratings: &[Rating]) -> Axis {
    let mut values: Vec<f64> = ratings.iter().flat_map(|rating| rating.values()).collect();
    let room = values.iter().fold(10.0, |most: f64, elo| most.max(elo.abs())) * 0.2;
    for bound in ratings.iter().filter(|rating| rating.elo.estimate.is_none()) {
        values
            .extend(bound.elo.low.map(|low| low + room).or(bound.elo.high.map(|high| high - room)));
    }
    Axis::linear(title, values.into_iter().chain([-room / 10.0, room / 10.0]))
}

pub fn legend(ratings: &[Rating], arrows: [Shape; 2]) -> Vec<(Symbol, String)> {
    let mut entries = Vec::new();
    for (symbol, name) in
        [(STRONGER, "Stronger"), (WEAKER, "Weaker"), (UNCLEAR, "No clear difference")]
    {
        if ratings.iter().any(|rating| rating.elo.estimate.is_some() && rating.symbol() == symbol) {
            entries.push((symbol, name.to_owned()));
        }
    }
    let bounds = || ratings.iter().filter(|rating| rating.elo.estimate.is_none());
    if let Some(won) = bounds().find(|bound| bound.elo.low.is_some()) {
        entries.push((Symbol(arrows[1], won.symbol().1), "Only a lower bound".to_owned()));
    }
    if let Some(lost) = bounds().find(|bound| bound.elo.high.is_some()) {
        entries.push((Symbol(arrows[0], lost.symbol().1), "Only an upper bound".to_owned()));
    }
    entries
}

/// Explains why an interval that misses zero may still be marked as no clear difference.
pub fn allowance(comparisons: usize) -> String {
    match comparisons {
        0 | 1 => String::new(),
        _ => format!(" “Clear” allows for {comparisons} comparisons."),
    }
}
