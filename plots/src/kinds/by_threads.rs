//! Elo by thread count, against one count.

use stats::text;
use sweeps::threads;

use super::rating::{Rating, STRONGER, WEAKER, allowance, elo_axis, legend};
use super::speed::axis_of_threads;
use crate::draw::{Axis, Caption, Colour, Figure, Mark, Panel, Shape, Symbol};

const ARROWS: [Shape; 2] = [Shape::ArrowDown, Shape::ArrowUp];
const REFERENCE: Symbol = Symbol(Shape::Diamond, Colour::Ink);

pub struct Rival {
    pub threads: u32,
    pub rating: Rating,
    pub games: u32,
}

/// Elo over `x`, an axis of threads, and what its symbols mean.
pub fn panel(
    x: &Axis,
    reference: u32,
    rivals: &[Rival],
    height: i32,
) -> (Panel, Vec<(Symbol, String)>) {
    let ratings: Vec<_> = rivals.iter().map(|rival| rival.rating).collect();
    let y = elo_axis(&format!("Elo against {}", threads(reference)), &ratings).thinned_for(height);
    let mut marks = vec![
        Mark::Dashed(vec![(x.at(0.0), 0.0), (x.at(1.0), 0.0)], Colour::Muted),
        Mark::Symbol((f64::from(reference), 0.0), REFERENCE),
    ];
    for rival in rivals {
        marks.extend(rival.rating.marks(&y, ARROWS, |elo| (f64::from(rival.threads), elo)));
    }
    let mut legend = legend(&ratings, ARROWS);
    legend.insert(0, (REFERENCE, "Reference".to_owned()));
    (Panel::new(y, height, marks), legend)
}

pub fn figure(subject: &str, reference: u32, mut rivals: Vec<Rival>, setting: String) -> Figure {
    rivals.sort_by_key(|rival| rival.threads);
    let x = axis_of_threads(rivals.iter().map(|rival| rival.threads).chain([reference]));
    let (panel, legend) = panel(&x, reference, &rivals, 560);
    let results = rivals.iter().map(|Rival { threads: count, rating, games }| {
        format!("{}: {} in {}. ", threads(*count), rating.elo, text::count(games, "game"))
    });
    Figure {
        title: title(reference, &rivals),
        subtitle: format!(
            "{subject}. Elo difference with its 95% interval.{}",
            allowance(rivals.len())
        ),
        legend,
        x,
        panels: vec![panel],
        caption: Caption { notes: vec![results.collect()], ..Caption::of(setting) },
    }
}

fn title(reference: u32, rivals: &[Rival]) -> String {
    let reference = threads(reference);
    let with = |symbol| rivals.iter().filter(move |rival| rival.rating.symbol() == symbol);
    let by_rank = |a: &&Rival, b: &&Rival| a.rating.rank().total_cmp(&b.rating.rank());
    if let Some(best) = with(STRONGER).max_by(by_rank) {
        let (count, margin) = (threads(best.threads), best.rating.elo.margin());
        format!("Playing with {count} gains {margin} over {reference}")
    } else if let Some(worst) = with(WEAKER).min_by(by_rank) {
        let (count, margin) = (threads(worst.threads), worst.rating.elo.margin());
        format!("No count tried clearly beats {reference}; playing with {count} costs {margin}")
    } else {
        format!("No count tried differs clearly from {reference} in strength")
    }
}
