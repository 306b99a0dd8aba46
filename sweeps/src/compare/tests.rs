//! Comparisons of simulated engines.

use std::collections::BTreeSet;
use std::fs;

use proptest::prelude::*;
use stats::Verdict;

use super::record::{Sample, in_digits};
use super::simulation::{Simulation, nodes};
use super::trial::are_alike;
use super::{ComparisonSummary, Contender, Threshold, schedule};
use crate::EngineInfo;
use crate::rig::{Record, seeded};

#[test]
fn stopping_early_keeps_the_intervals_coverage() {
    let runs: Vec<ComparisonSummary> =
        (0..400).map(|seed| Simulation::new(seed, &[1.0, 0.98]).compare(0.01, None)).collect();
    let count =
        |holds: fn(&ComparisonSummary) -> bool| runs.iter().filter(|run| holds(run)).count();
    assert_eq!(count(|run| run.seconds < 30.0 && run.margin().unwrap() <= 0.01), 400);
    let covered = count(|run| {
        let interval = run.engines[1].ratio.unwrap().interval.unwrap();
        (interval.low..=interval.high).contains(&0.98)
    });
    // 95% of 400 is 380, with a standard deviation of 4.4.
    assert!((371..=394).contains(&covered), "{covered} of 400");
    let found = count(|run| run.finding.verdict == Verdict::Differs);
    assert!(found >= 385, "{found} of 400");
}

#[test]
fn equal_engines_are_seldom_said_to_differ_however_many_they_are() {
    let differs = |&seed: &u64| {
        Simulation::new(seed, &[1.0; 6]).compare(0.03, None).finding.verdict == Verdict::Differs
    };
    let false_claims = (0..60).filter(differs).count();
    assert!(false_claims <= 5, "{false_claims} of 60");
}

#[test]
fn sleep_counts_against_an_engine_and_another_programs_turn_does_not() {
    let sleeps: fn(usize, &mut Sample) = |engine, sample| {
        if engine == 1 {
            (sample.nodes, sample.cpu_ms) = (Some(nodes(sample) / 2), sample.cpu_ms / 2.0);
        }
    };
    let waits: fn(usize, &mut Sample) = |engine, sample| {
        if engine == 1 {
            (sample.nodes, sample.cpu_ms) = (Some(nodes(sample) / 2), sample.cpu_ms / 2.0);
            sample.run_queue_wait_ms = Some(sample.elapsed_ms - sample.cpu_ms);
        }
    };
    for (shape, expected, warnings) in [(sleeps, 0.5, 0), (waits, 1.0, 1)] {
        let summary = Simulation { shape, ..Simulation::new(1, &[1.0, 1.0]) }.compare(0.02, None);
        let ratio = summary.engines[1].ratio.unwrap().mean;
        assert!((ratio / expected - 1.0).abs() < 0.03, "{ratio}");
        assert_eq!(summary.finding.warnings.len(), warnings, "{:?}", summary.finding);
    }
}

#[test]
fn searches_in_which_the_core_stood_still_are_left_out_unless_they_are_common() {
    fn stand_still(sample: &mut Sample, is_hit: bool) {
        sample.standstill_ms = Some(if is_hit { sample.elapsed_ms / 2.0 } else { 0.0 });
        if is_hit {
            (sample.nodes, sample.cpu_ms) = (Some(nodes(sample) / 2), sample.cpu_ms / 2.0);
        }
    }
    let rare: fn(usize, &mut Sample) =
        |engine, sample| stand_still(sample, engine == 1 && nodes(sample).is_multiple_of(10));
    let common: fn(usize, &mut Sample) =
        |engine, sample| stand_still(sample, engine == 1 && nodes(sample).is_multiple_of(2));
    for (shape, expected) in [(rare, 1.0), (common, 0.5_f64.sqrt())] {
        let summary = Simulation { shape, ..Simulation::new(1, &[1.0, 1.0]) }.compare(0.01, None);
        let ratio = summary.engines[1].ratio.unwrap().mean;
        assert!((ratio / expected - 1.0).abs() < 0.04, "{ratio}");
    }
}

#[test]
fn rare_long_pauses_are_named() {
    let shape: fn(usize, &mut Sample) = |engine, sample| {
        if engine == 1 && nodes(sample).is_multiple_of(50) {
            (sample.elapsed_ms, sample.nodes_ms) = (1000.0, 1000.0);
        }
    };
    let summary = Simulation { shape, ..Simulation::new(1, &[1.0, 1.0]) }.compare(0.01, None);
    let is_named = |it: &String| it.starts_with("B spent") && it.contains("long pauses");
    assert!(summary.finding.warnings.sentences().iter().any(is_named), "{:?}", summary.finding);
}

#[test]
fn more_threads_on_a_contested_core_prove_nothing() {
    let shape: fn(usize, &mut Sample) = |engine, sample| {
        let (share, waited_ms) = [(0.5, 12.5), (0.8, 80.0)][engine];
        (sample.cpu_ms, sample.run_queue_wait_ms) = (25.0 * share, Some(waited_ms));
        sample.nodes = Some((nodes(sample) as f64 * share) as u64);
    };
    let summary = Simulation { shape, ..Simulation::new(1, &[1.0, 1.0]) }.compare(0.05, Some(0.9));
    assert_eq!(summary.finding.verdict, Verdict::Inconclusive);
    assert_eq!(summary.threshold, Some(Threshold::Undecided));
}

#[test]
fn a_suspended_round_is_searched_again() {
    let simulation = Simulation { suspended_at: Some(7), ..Simulation::new(1, &[1.0, 1.0]) };
    let summary = simulation.compare(0.02, None);
    assert!(summary.margin().unwrap() < 0.02 && summary.seconds < 10.0, "{summary:?}");
    assert_eq!(summary.engines[0].searches, 10 * summary.sittings as usize);
    assert!(summary.finding.warnings[0].fact.contains("suspended once"));
}

#[test]
fn the_threshold_is_decided_only_by_a_whole_interval() {
    use Threshold::{Met, Missed, Undecided};
    for (least, expected) in [(0.8, Met), (0.9, Undecided), (0.99, Missed)] {
        let summary = Simulation::new(2, &[1.0, 0.9, 1.0]).compare(0.02, Some(least));
        assert_eq!(summary.threshold, Some(expected), "{least}");
        let headline = summary.finding.headline;
        assert!(
            headline.starts_with("B has") && headline.contains("less nps than A"),
            "{headline}"
        );
        assert!(headline.contains("no other differs by more than"), "{headline}");
    }
}

#[test]
fn an_engine_that_counts_no_nodes_has_no_ratio_and_is_told_why() {
    let shape: fn(usize, &mut Sample) =
        |engine, sample| sample.nodes = Some(nodes(sample) * u64::from(engine == 0));
    let summary = Simulation { shape, ..Simulation::new(1, &[1.0, 1.0]) }.compare(0.01, Some(0.9));
    assert_eq!((summary.engines[1].ratio, summary.threshold), (None, Some(Threshold::Undecided)));
    assert!(summary.finding.warnings[0].fact.contains("reported 0 nodes"), "{:?}", summary.finding);
}

#[test]
fn rare_long_pauses_count_in_full_wherever_in_the_search_they_fall() {
    let before_its_report: fn(usize, &mut Sample) = |engine, sample| {
        if engine == 1 && nodes(sample).is_multiple_of(50) {
            (sample.elapsed_ms, sample.nodes_ms) = (1275.0, 1275.0);
        }
    };
    let after_it: fn(usize, &mut Sample) = |engine, sample| {
        sample.elapsed_ms +=
            if engine == 1 && nodes(sample).is_multiple_of(50) { 1250.0 } else { 0.0 };
    };
    for (shape, seed) in [(before_its_report, 1), (after_it, 2)] {
        let summary =
            Simulation { shape, ..Simulation::new(seed, &[1.0, 1.0]) }.compare(0.01, Some(0.7));
        let interval = summary.engines[1].ratio.unwrap().interval.unwrap();
        assert!((interval.low..interval.high).contains(&0.5), "{interval:?}");
        assert_ne!(summary.threshold, Some(Threshold::Met));
    }
}

#[test]
fn an_engine_whose_threads_end_with_the_search_is_not_blamed_for_a_busy_core() {
    let shape: fn(usize, &mut Sample) = |engine, sample| {
        (sample.nodes, sample.cpu_ms) = (Some(nodes(sample) / 2), 12.5);
        (sample.run_queue_wait_ms, sample.busy_share) = ([Some(12.5), None][engine], Some(0.5));
    };
    let summary = Simulation { shape, ..Simulation::new(1, &[1.0, 1.0]) }.compare(0.05, Some(0.9));
    assert_eq!(summary.finding.verdict, Verdict::Inconclusive);
    assert_eq!(summary.threshold, Some(Threshold::Undecided));
}

#[test]
fn a_long_list_is_sampled_all_over_from_the_first_sitting_and_searched_to_its_end() {
    let mut simulation = Simulation { positions: 500, ..Simulation::new(1, &[1.0, 1.0]) };
    let (mut run, mut samples) = (simulation.run(0.2, None), Vec::new());
    schedule::run(&mut run, &mut samples, &mut simulation, &mut |_, _| {}).unwrap();
    let first = samples.iter().filter(|sample| sample.sitting == 1);
    assert_eq!(BTreeSet::from_iter(first.map(|it| (it.position - 1) / 50)).len(), 10);
    assert_eq!(BTreeSet::from_iter(samples.iter().map(|it| it.position)).len(), 500);
}

#[test]
fn engines_that_are_slow_to_start_still_search_every_position_in_a_sitting() {
    let slow = Simulation { start_searches: 80, ..Simulation::new(1, &[1.0, 1.0]) };
    let summary = slow.compare(0.001, None);
    assert!(summary.engines[0].searches > 5 * summary.sittings as usize, "{summary:?}");
}

#[test]
fn at_the_same_work_times_are_compared_and_the_moves_too() {
    let at_a_depth = || Simulation { is_at_a_depth: true, ..Simulation::new(1, &[1.0, 0.95]) };
    let summary = at_a_depth().compare(0.01, None);
    let (first, second) = (&summary.engines[0], &summary.engines[1]);
    assert!((second.ratio.unwrap().mean - 0.95).abs() < 0.01, "{summary:?}");
    assert!(summary.finding.headline.contains("% slower than A"), "{summary:?}");
    assert!(second.nps.is_none() && second.search_ms > first.search_ms);
    assert_eq!((summary.same_moves, summary.same_tree), (Some(true), None));

    let shape: fn(usize, &mut Sample) = |engine, sample| {
        (sample.best_move, sample.nodes) = (Some([5254, 4244][engine]), Some([7, 8][engine]));
    };
    let summary = Simulation { shape, ..at_a_depth() }.compare(0.05, None);
    assert_eq!((summary.same_moves, summary.same_tree), (Some(false), Some(false)));
}

#[test]
fn a_bound_wider_than_a_factor_of_two_is_no_answer() {
    let verdict = |spread: u64| {
        let nodes = [1000, 1000 + spread, 1000 + spread, 1000, 1000, 1000];
        let sample = |(index, nodes): (u32, u64)| {
            let (engine, sitting, nodes) = (index % 2 + 1, index / 2 + 1, Some(nodes));
            Sample { engine, sitting, nodes, nodes_ms: 25.0, elapsed_ms: 25.0, ..Sample::default() }
        };
        let run = Simulation::new(1, &[1.0, 1.0]).run(0.01, None);
        run.summarise(&Vec::from_iter((0..).zip(nodes).map(sample))).finding.verdict
    };
    assert_eq!([100, 1000].map(verdict), [Verdict::NoClearDifference, Verdict::Inconclusive]);
}

#[test]
fn a_slow_spell_of_the_host_is_no_pause_of_an_engine() {
    let shape: fn(usize, &mut Sample) = |_, sample| {
        if sample.probe_rate < Some(0.85) {
            (sample.elapsed_ms, sample.cpu_ms) = (sample.elapsed_ms * 2.5, sample.cpu_ms * 2.5);
            sample.probe_rate = sample.probe_rate.map(|rate| rate / 2.5);
        }
    };
    let simulation = Simulation { shape, is_at_a_depth: true, ..Simulation::new(1, &[1.0, 0.95]) };
    let summary = simulation.compare(0.02, None);
    assert!(summary.margin() < Some(0.02) && summary.finding.warnings.is_empty(), "{summary:?}");
}

#[test]
fn moves_are_stored_as_digits() {
    let digits = ["e2e4", "e7e8n", "0000", "e2", "resign", ""].map(in_digits);
    assert_eq!(digits, [Some(5254), Some(57584), None, None, None, None]);
}

#[test]
fn only_builds_of_one_engine_with_like_memory_get_very_short_searches() {
    let engine = |name: &str, hash: &str| {
        let options = vec![("Hash".to_owned(), hash.to_owned())];
        let engine = EngineInfo { name: name.to_owned(), options, ..EngineInfo::default() };
        Contender { engine, ..Contender::default() }
    };
    let old = engine("Fish 1", "16");
    let is_like = |other: Contender, mib| are_alike((&old, Some(40.0)), (&other, Some(mib)));
    assert!(is_like(engine("Fish dev", "16"), 42.0));
    assert!(!is_like(engine("Fish 1", "256"), 40.0));
    assert!(!is_like(engine("Fish 1", "16"), 90.0));
    assert!(!is_like(engine("Fowl 1", "16"), 40.0));
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn a_comparison_cut_at_any_byte_resumes_to_the_same_result(cut: prop::sample::Index) {
        let exact = || Simulation {
            shape: |engine, sample| {
                *sample = Sample { nodes: Some([1000, 900][engine]), cpu_ms: 25.0, ..Sample::default() };
                (sample.nodes_ms, sample.elapsed_ms) = (25.0, 25.0);
            },
            ..Simulation::new(1, &[1.0, 1.0])
        };
        let folder = tempfile::tempdir().unwrap();
        let (path, csv) = (folder.path(), folder.path().join("samples.csv"));
        let expected = exact().compare_in(path);
        let whole = fs::read_to_string(&csv).unwrap();

        let kept = &whole[..cut.index(whole.len())];
        fs::write(&csv, kept).unwrap();
        store::write_json(&path.join("run.json"), &exact().run(0.02, Some(0.95))).unwrap();
        let resumed = exact().compare_in(path);
        prop_assert_eq!(resumed.finding.headline, expected.finding.headline);
        prop_assert_eq!((resumed.threshold, resumed.sittings), (expected.threshold, expected.sittings));
        let whole_rows = &kept[..kept.rfind('\n').unwrap_or(0)];
        prop_assert!(fs::read_to_string(&csv).unwrap().starts_with(whole_rows));
    }

    #[test]
    fn the_records_of_any_comparison_survive_a_round_trip(seed: u64, speed in 0.5..2.0) {
        let folder = tempfile::tempdir().unwrap();
        let summary = Simulation::new(seed, &[1.0, speed]).compare_in(folder.path());
        prop_assert_eq!(&ComparisonSummary::load(folder.path()).unwrap(), &summary);
        prop_assert_eq!(ComparisonSummary::rebuild(folder.path()).unwrap(), summary);
    }
}
