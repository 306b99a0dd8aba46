//! What holds for every run of games, wherever it is cut and however it is shared out.

use std::fs;
use std::sync::LazyLock;

use arbiter::{MatchSummary, TournamentSummary};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::Value;

use crate::support::Lab;

/// Its answer is no move, a crash or a resignation, by a hash of all that it was sent in the game.
const ERRATIC: &str = r#"echo 'feature ping=1 setboard=1 done=1'
while read -r word rest; do case $word in
    new) seen=$1 ;;
    ping) echo "pong $rest" ;;
    quit) exit ;;
    [a-h][1-8]*) seen="$seen$word" ;;
    go) case $(echo "$seen" | cksum) in
        *[0-3]\ *) echo resign ;;
        *[4-5]\ *) exit 1 ;;
        *) echo "move ${1}7${1}6" ;;
    esac; again=1 ;;
    otim) [ -n "$again" ] && echo resign; again= ;;
    result) again= ;;
esac; done"#;

const KINDS: [(&str, &[&str]); 2] = [("match", &["a", "h"]), ("tournament", &["a", "b", "h"])];

struct Whole {
    lab: Lab,
    command: String,
    results: Value,
}

static WHOLES: LazyLock<[Whole; 2]> = LazyLock::new(|| {
    KINDS.map(|(kind, names)| {
        let lab = Lab::new();
        lab.write("erratic.sh", ERRATIC);
        let engine = |name| format!("--engine 'cmd=sh erratic.sh {name}' name={name} ");
        let engines: String = names.iter().map(engine).collect();
        let games = if names.len() == 2 { 11 } else { 3 };
        let command = format!("{kind} {engines} --each proto=xboard --tc 600 --games {games}");
        let results = results(&lab, &command, "whole");
        assert!(lab.tags("whole", "Ending").windows(2).any(|it| it[0] != it[1]));
        Whole { lab, command, results }
    })
});

/// The summary after `command`, without what is measured and so differs from run to run.
fn results(lab: &Lab, command: &str, out: &str) -> Value {
    let ran = lab.command(&format!("{command} --out {out}")).output().unwrap();
    assert!(matches!(ran.status.code(), Some(0 | 1 | 3)), "{ran:?}");
    let mut summary = lab.summary(out);
    summary["game_cores"].take();
    for list in ["engines", "standings"] {
        for player in summary[list].as_array_mut().into_iter().flatten() {
            player["usage"].take();
            player["peak_memory_mib"].take();
        }
    }
    summary
}

fn config() -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig { cases: 6, rng_seed, failure_persistence: None, ..Default::default() }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn a_run_cut_at_any_byte_resumes_to_the_same_result(kind in 0..2_usize, cut: prop::sample::Index) {
        let Whole { lab, command, results: whole } = &WHOLES[kind];
        let games = lab.read("whole/games.pgn");
        let length = cut.index(games.len() + 1);
        let out = format!("cut-{length}");
        fs::create_dir_all(lab.path(&out)).unwrap();
        lab.write(&format!("{out}/summary.json"), lab.read("whole/summary.json"));
        lab.write(&format!("{out}/games.pgn"), &games.as_bytes()[..length]);
        prop_assert_eq!(&results(lab, command, &out), whole);
        prop_assert_eq!(lab.tags(&out, "Round"), lab.tags("whole", "Round"));
    }

    #[test]
    fn shards_merged_in_any_order_equal_the_whole(
        kind in 0..2_usize,
        order in (1..=4_u32).prop_flat_map(|count| Just(Vec::from_iter(1..=count)).prop_shuffle()),
    ) {
        let Whole { lab, command, results: whole } = &WHOLES[kind];
        let count = order.len();
        let shards = order.iter().map(|index| {
            let out = format!("shard-{index}-of-{count}");
            results(lab, &format!("{command} --shard {index}/{count}"), &out);
            out
        });
        let merge = format!("{} --merge {}", KINDS[kind].0, Vec::from_iter(shards).join(" "));
        let out = tempfile::tempdir_in(lab.path("")).unwrap();
        prop_assert_eq!(&results(lab, &merge, out.path().to_str().unwrap()), whole);
    }
}

#[test]
fn a_stored_summary_survives_a_round_trip() {
    let [played, contest] =
        WHOLES.each_ref().map(|it| (it.lab.path("whole"), it.lab.summary("whole")));
    assert_eq!(serde_json::to_value(MatchSummary::load(&played.0).unwrap()).unwrap(), played.1);
    let loaded = TournamentSummary::load(&contest.0).unwrap();
    assert_eq!(serde_json::to_value(loaded).unwrap(), contest.1);
}
