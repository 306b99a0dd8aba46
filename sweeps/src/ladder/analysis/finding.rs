//! What a sweep, or several, may be said to show.

use std::collections::BTreeMap;

use stats::{Contrasts, Estimate, Finding, Mean, UsualVariance, WarningKind, percent, relative};

use super::speed::Speeds;
use super::threads;
use super::why::{depth_alone, with_depth};
use crate::{Point, SweepSummary, VetoCause};

impl SweepSummary {
    /// What the sweep shows about nps, with its pick and its warnings.
    pub fn finding(&self) -> Finding {
        // An earlier release stored a headline that said nothing of depth.
        self.finding.clone().map(|stored| with_depth(self, stored)).unwrap_or_else(|| {
            let ratio = |point: &Point| {
                Some((point.threads, Mean::behind(point.speedup?, self.freedom(point), f64::ln)))
            };
            let baseline = self.baseline().map_or(1, |point| point.threads);
            let rivals = self.points.iter().filter(|point| point.threads != baseline);
            let mut log_ratios: BTreeMap<u32, Mean> = rivals.filter_map(ratio).collect();
            let usual = UsualVariance::of(log_ratios.values().map(|ratio| ratio.error.powi(2)));
            for ratio in log_ratios.values_mut() {
                ratio.error = usual.moderate(ratio.error.powi(2), ratio.freedom).sqrt();
            }
            of_speed(self, &Speeds { baseline, log_ratios })
        })
    }

    /// What the sweep shows about depth.
    pub fn depth_finding(&self) -> Finding {
        let gain = |point: &Point| {
            let freedom = point.searches.saturating_sub(1) as f64;
            Some((point.threads, Mean::behind(point.depth_gain?, freedom, |plies| plies)))
        };
        let gains = self.points.iter().filter(|point| point.threads > 1).filter_map(gain);
        let finding = match Contrasts::judge(gains) {
            None => Finding::inconclusive("Too few searches to compare depth with 1 thread’s"),
            Some(gains) => {
                let headline = match gains.greatest_loss().or(gains.greatest_gain()) {
                    Some(real) => {
                        let (count, plies) = (threads(real.subject), real.mean.value);
                        let way = if plies < 0.0 { "less deep" } else { "deeper" };
                        format!("{count} search {:.1} plies {way} than 1 thread", plies.abs())
                    }
                    None => {
                        let plies = (gains.bound_of_the_rest().unwrap_or(0.0) * 10.0).ceil() / 10.0;
                        format!(
                            "No count’s depth differs from 1 thread’s by more than {plies:.1} plies"
                        )
                    }
                };
                gains.finding(headline, |&count| threads(count), |plies| plies)
            }
        };
        Finding { warnings: self.warnings.clone(), ..finding }
    }

    /// The degrees of freedom of a mean that is judged by repeat.
    fn freedom(&self, point: &Point) -> f64 {
        let repeats = point.searches.div_ceil(self.method.positions.len().max(1));
        let units = if repeats > 1 { repeats } else { point.searches };
        units.saturating_sub(1) as f64
    }

    fn is_disturbed(&self) -> bool {
        self.warnings.has(WarningKind::BusyCores)
    }
}

pub(super) fn of_speed(sweep: &SweepSummary, speeds: &Speeds) -> Finding {
    let advice = match sweep.recommended_threads {
        Some(pick) if sweep.duels.iter().any(|duel| duel.rival_wins) => {
            format!("Use {}, which won its match", threads(pick))
        }
        Some(pick) => format!("Use {}", threads(pick)),
        None => "No thread count is safe to use".to_owned(),
    };
    // The few searches of a count that failed would only blur what is said of the others.
    let vetoes = |count| sweep.point(count).into_iter().flat_map(|point| &point.vetoes);
    let ran = |count| vetoes(count).all(|veto| veto.cause != VetoCause::Failed);
    let rivals = speeds.log_ratios.iter().filter(|it| *it.0 != speeds.baseline && ran(*it.0));
    let ratios = Contrasts::judge(rivals.map(|(&count, &ratio)| (count, ratio)))
        .filter(|it| !it.say_little());
    let depth = depth_alone(sweep);
    let finding = match (&sweep.points[..], ratios) {
        ([], _) => Finding::inconclusive("No thread count was measured"),
        ([only], _) => Finding::inconclusive(format!("Only {} measured", threads(only.threads))),
        _ if sweep.is_disturbed() => Finding::inconclusive(format!(
            "{advice}: {depth}other programs took too much to compare nps"
        )),
        (_, None) => {
            Finding::inconclusive(format!("{advice}: {depth}too few searches to compare nps"))
        }
        (_, Some(ratios)) => {
            let headline = format!("{advice}: {}", evidence(sweep, &ratios, speeds.baseline));
            ratios.finding(headline, |&count| threads(count), f64::exp)
        }
    };
    with_depth(sweep, Finding { warnings: sweep.warnings.clone(), ..finding })
}

/// The pick's own gain, or else the greatest real difference, or else the bound on all of them.
fn evidence(sweep: &SweepSummary, ratios: &Contrasts<u32>, baseline: u32) -> String {
    let baseline = threads(baseline);
    let own = ratios.real().find(|ratio| Some(ratio.subject) == sweep.recommended_threads);
    let bound = ratios.bound_of_the_rest().map(percent);
    let Some(real) = own.or(ratios.greatest_gain()).or(ratios.greatest_loss()) else {
        return format!("no count differs by more than {} in nps", bound.unwrap_or_default());
    };
    let subject =
        if own.is_some() { "it has".to_owned() } else { format!("{} have", threads(real.subject)) };
    let vetoes = sweep.point(real.subject).into_iter().flat_map(|point| &point.vetoes);
    let vetoes: Vec<&str> = vetoes.map(|veto| veto.cause.label()).collect();
    let caveat = match bound {
        Some(bound) if real.mean.value < 0.0 => format!(", and no count gains over {bound}"),
        _ if real.mean.value < 0.0 || vetoes.is_empty() => String::new(),
        _ if own.is_some() => format!(", but is vetoed ({})", vetoes.join(", ")),
        _ => format!(", but are vetoed ({})", vetoes.join(", ")),
    };
    format!("{subject} {} {baseline}{caveat}", relative(real.mean.value))
}

impl SweepSummary {
    /// What separate sweeps, each with its name, show about the nps of their picks.
    pub fn finding_between(sweeps: &[(&str, &Self)]) -> Finding {
        let mut picks: Vec<(&str, &SweepSummary, &Point)> = (sweeps.iter())
            .filter_map(|&(name, sweep)| {
                Some((name, sweep, sweep.point(sweep.recommended_threads?)?))
            })
            .collect();
        picks.sort_by(|a, b| b.2.nps.total_cmp(&a.2.nps));
        let finding = match (&picks[..], picks.iter().find(|pick| pick.1.is_disturbed())) {
            ([], _) => Finding::inconclusive("No sweep found a usable thread count"),
            ([(name, _, pick)], _) => Finding::inconclusive(format!(
                "Only {name} has a usable thread count: {}",
                threads(pick.threads)
            )),
            (_, Some((name, ..))) => Finding::inconclusive(format!(
                "These sweeps cannot be compared: other programs shared the cores of {name}"
            )),
            _ => of_leading_picks(&picks),
        };
        let named =
            sweeps.iter().flat_map(|(name, sweep)| sweep.warnings.iter().map(|it| it.about(name)));
        Finding { warnings: named.collect(), ..finding }
    }
}

/// `picks` are at least two, the fastest first. Any two of them could have led, so all are judged.
fn of_leading_picks(picks: &[(&str, &SweepSummary, &Point)]) -> Finding {
    let level = |index: usize| {
        let (_, sweep, pick) = picks[index];
        let nps = Estimate { mean: pick.nps, interval: pick.nps_interval };
        let nps = Mean::behind(nps, sweep.freedom(pick), |nps| nps);
        Mean { value: nps.value.ln(), error: nps.error / nps.value, ..nps }
    };
    let pairs = (1..picks.len()).flat_map(|slower| (0..slower).map(move |faster| (faster, slower)));
    let leads = Contrasts::judge(pairs.map(|(a, b)| (picks[a].0, level(a).minus(level(b)))));
    let ((leader, first, first_pick), (runner_up, second, second_pick)) = (picks[0], picks[1]);
    let is_same_thing = first.engine.sha256.is_some()
        && (&first.engine, &first.machine.processor) == (&second.engine, &second.machine.processor)
        && (first_pick.threads, first.method.cores.len(), &first.method.positions)
            == (second_pick.threads, second.method.cores.len(), &second.method.positions);
    let Some(mut leads) = leads.filter(|_| !is_same_thing) else {
        let cause = if is_same_thing {
            "are the same build and setting"
        } else {
            "are too short to compare"
        };
        return Finding::inconclusive(format!("At their picks, {leader} and {runner_up} {cause}"));
    };
    leads.0.truncate(1);
    let headline = match leads.greatest_gain() {
        Some(lead) => {
            format!("At their picks, {leader} had {} {runner_up}", relative(lead.mean.value))
        }
        None => format!("At their picks, {leader} and {runner_up} show no clear difference in nps"),
    };
    leads.finding(headline, |&name| name.to_owned(), f64::exp)
}
