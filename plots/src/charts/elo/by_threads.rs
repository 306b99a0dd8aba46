//! Elo by thread count, against one count.

use sweeps::threads;

use super::{Rating, STRONGER, WEAKER, allowance, elo_axis, legend, setting};
use crate::charts::sweep;
use crate::draw::{Figure, Mark, Panel, Shape, Symbol, palette};
use stats::text;

const ARROWS: [Shape; 2] = [Shape::ArrowDown, Shape::ArrowUp];
const REFERENCE: Symbol = Symbol(Shape::Diamond, palette::INK);

struct Rival {
    threads: u32,
    rating: Rating,
    games: u32,
}

/// From the matches of `--confirm`. One with illegal moves says nothing about threads.
pub fn from_sweep(summary: &sweeps::SweepSummary) -> Option<Figure> {
    let fair = summary.duels.iter().filter(|duel| duel.illegal_games == 0);
    let reference = fair.clone().next()?.against_threads;
    let duels = fair.filter(|duel| duel.against_threads == reference);
    let rating = |duel| Rating::of_duel(duel, summary.duels.len());
    let rivals =
        duels.map(|duel| Rival { threads: duel.threads, rating: rating(duel), games: duel.games });
    let caption = sweep::caption(summary, format!("time control {}", summary.method.confirm_tc));
    Some(figure(&sweep::subject(summary), reference, rivals.collect(), caption))
}

/// From matches of one program against itself, under one time control, if they set `Threads` on
/// both sides and one count plays in all of them.
pub fn from_matches(games: &[&arbiter::MatchSummary]) -> Option<Figure> {
    let first = games.first()?;
    let counts = games.iter().map(|game| thread_counts(game, first)).collect::<Option<Vec<_>>>()?;
    let in_all = |count: &u32| counts.iter().all(|pair| pair.contains(count));
    let reference = counts[0].into_iter().rev().find(in_all)?;
    let rivals = games.iter().zip(counts).map(|(game, [first, second])| {
        let rating = Rating::among(game, games.len());
        let (threads, rating) =
            if second == reference { (first, rating) } else { (second, rating.reversed()) };
        Rival { threads, rating, games: game.games() }
    });
    let caption = setting(games.iter().copied());
    Some(figure("One engine against itself", reference, rivals.collect(), caption))
}

/// The two sides' counts, if nothing else sets them apart from the first engine of `like`.
fn thread_counts(game: &arbiter::MatchSummary, like: &arbiter::MatchSummary) -> Option<[u32; 2]> {
    let is_threads = |(name, _): &(String, String)| name.eq_ignore_ascii_case("threads");
    let otherwise = |game: &arbiter::MatchSummary, side: usize| {
        let mut spec = game.engines[side].spec.clone();
        spec.options.retain(|option| !is_threads(option));
        spec.name = None;
        (spec, game.conditions.settings.time_control)
    };
    let [first, second] = [0, 1].map(|side| {
        let (_, count) =
            game.engines[side].spec.options.iter().rfind(|option| is_threads(option))?;
        count.trim().parse::<u32>().ok().filter(|_| otherwise(game, side) == otherwise(like, 0))
    });
    Some([first?, second?]).filter(|[first, second]| first != second)
}

fn figure(subject: &str, reference: u32, mut rivals: Vec<Rival>, setting: String) -> Figure {
    rivals.sort_by_key(|rival| rival.threads);
    let ratings: Vec<_> = rivals.iter().map(|rival| rival.rating).collect();
    let counts = rivals.iter().map(|rival| rival.threads).chain([reference]);
    let x = sweep::axis_of(counts);
    let y = elo_axis(&format!("Elo against {}", threads(reference)), &ratings);
    let mut marks = vec![
        Mark::Dashed(vec![(x.at(0.0), 0.0), (x.at(1.0), 0.0)], palette::MUTED),
        Mark::Symbol((f64::from(reference), 0.0), REFERENCE),
    ];
    for rival in &rivals {
        marks.extend(rival.rating.marks(&y, ARROWS, |elo| (f64::from(rival.threads), elo)));
    }
    let results = rivals.iter().map(|Rival { threads: count, rating, games }| {
        format!("{}: {} in {}. ", threads(*count), rating.describe(), text::count(games, "game"))
    });
    let mut legend = legend(&ratings, ARROWS);
    legend.insert(0, (REFERENCE, "Reference".to_owned()));
    Figure {
        title: title(reference, &rivals),
        subtitle: format!(
            "{subject}. Elo difference with its 95% interval.{}",
            allowance(rivals.len())
        ),
        legend,
        x,
        panels: vec![Panel::new(y, 560, marks)],
        caption: vec![results.collect(), setting],
    }
}

fn title(reference: u32, rivals: &[Rival]) -> String {
    let reference = threads(reference);
    let with = |symbol| rivals.iter().filter(move |rival| rival.rating.symbol() == symbol);
    let by_rank = |a: &&Rival, b: &&Rival| a.rating.rank().total_cmp(&b.rating.rank());
    if let Some(best) = with(STRONGER).max_by(by_rank) {
        let (count, margin) = (threads(best.threads), best.rating.margin());
        format!("Playing with {count} gains {margin} over {reference}")
    } else if let Some(worst) = with(WEAKER).min_by(by_rank) {
        let (count, margin) = (threads(worst.threads), worst.rating.margin());
        format!("No count tried clearly beats {reference}; playing with {count} costs {margin}")
    } else {
        format!("No count tried differs clearly from {reference} in strength")
    }
}
