use super::super::record::{Search, Times};
use super::*;

/// Each function's nanoseconds a node.
const COSTS: [f64; 12] = [300., 200., 130., 100., 80., 60., 40., 30., 25., 20., 10., 5.];

/// Every function has up to 4% of luck in each process, and the machine's speed drifts by 20%.
fn simulated(random: &mut fastrand::Rng, starts: u32, slowed: usize, by: f64) -> Vec<Sitting> {
    let mut sittings = Vec::new();
    for number in 0..starts {
        let drift = 1.0 + 0.2 * random.f64();
        for engine in 0..2 {
            let mut costs = COSTS;
            costs[slowed] += by * engine as f64;
            let costs = costs.map(|cost| cost * drift * (0.96 + 0.08 * random.f64()));
            let (whole, mut samples) = (costs.iter().sum::<f64>(), [0; COSTS.len()]);
            for _ in 0..400 {
                let mut left = random.f64() * whole;
                let is_hit = |cost: &f64| {
                    left -= cost;
                    left < 0.0
                };
                samples[costs.iter().position(is_hit).unwrap_or(0)] += 1;
            }
            let nodes = Some((4e8 / whole) as u64);
            let search = Search {
                times: Some(Times { nodes, cpu_ms: 400.0, ..Times::default() }),
                stacks: (0..).zip(samples).map(|(place, count)| (vec![place], count)).collect(),
                ..Search::default()
            };
            let names = (0..COSTS.len()).map(|place| format!("f{place}")).collect();
            sittings.push(Sitting { number, engine, names, searches: vec![search] });
        }
    }
    sittings
}

fn judged(sittings: &[Sitting]) -> (Finding, Vec<Change>) {
    let names = ["old", "new"].map(String::from);
    let judged = judge(sittings, &names, Unit::NsPerNode, Detail::Compiled);
    (judged.finding, judged.changes)
}

#[test]
fn a_slowed_function_is_named_first_and_its_interval_holds_the_truth() {
    let mut random = fastrand::Rng::with_seed(1);
    let (mut named, mut held) = (0, 0);
    for trial in 0..120 {
        let slowed = trial % COSTS.len();
        let (finding, changes) = judged(&simulated(&mut random, 24, slowed, 50.0));
        let Some(first) = changes.first().filter(|it| it.name == format!("f{slowed}")) else {
            continue;
        };
        assert!(finding.headline.starts_with(&format!("f{slowed} changed most: it takes ")));
        assert!(finding.headline.contains("ns a node more in new than in old"));
        let interval = first.percent_of_run.interval.unwrap();
        named += 1;
        held += usize::from((interval.low..interval.high).contains(&5.0));
    }
    assert!(named >= 114 && held >= 108, "{named} named and {held} held, of 120");
}

#[test]
fn equal_engines_are_seldom_told_apart() {
    let mut random = fastrand::Rng::with_seed(2);
    let mut verdict = || judged(&simulated(&mut random, 12, 0, 0.0)).0.verdict;
    let claims = (0..200).filter(|_| verdict() != Verdict::NoClearDifference).count();
    assert!(claims <= 12, "{claims} of 200");
}

#[test]
fn too_few_starts_are_inconclusive_and_a_failed_search_is_left_out() {
    let mut sittings = simulated(&mut fastrand::Rng::with_seed(3), 3, 0, 5000.0);
    assert_ne!(judged(&sittings).0.headline, judged(&sittings[..4]).0.headline);
    sittings[5].searches[0].times = None;
    let (finding, changes) = judged(&sittings);
    assert_eq!((finding.verdict, changes), (Verdict::Inconclusive, Vec::new()));
    assert!(finding.headline.starts_with("With 2 starts"), "{}", finding.headline);
}
