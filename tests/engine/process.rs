//! The engine as a process: its signature, its cores, its threads and its saved tuning.

use crate::support::{Session, slopfish};

/// Changes with the search or the network. A commit that changes it gives its match result.
const BENCH_NODES: &str = "3002239";

#[test]
fn bench_gives_its_signature_on_every_backend_and_reads_no_tuning() {
    for flags in [&[][..], &["--portable"]] {
        let mut bench = slopfish();
        let output = bench
            .args(["bench", "--core", "none"])
            .args(flags)
            .env("SLOPFISH_CONFIG", "Cargo.toml")
            .output()
            .unwrap();
        let text = String::from_utf8(output.stdout).unwrap();
        let words: Vec<&str> = text.lines().last().unwrap().split(' ').collect();
        assert_eq!([words[0], words[1], words[3]], [BENCH_NODES, "nodes", "nps"]);
        assert!(!text.contains("ignoring") && output.stderr.is_empty());
    }
}

#[test]
fn tuning_from_another_processor_is_set_aside_with_a_notice() {
    let mut engine =
        Session::spawn(slopfish().env("SLOPFISH_CONFIG", "engine/tests/data/tuning-v1.toml"), "");
    let heard = engine.ask("uci", "uciok").join("\n");
    assert!(heard.contains("it was measured on \"Example\""), "{heard}");
    assert!(
        heard.contains(&format!("Threads type spin default {} ", engine::ThreadCount::BUILT_IN))
    );
}

#[test]
fn the_built_in_thread_count_is_the_published_sweeps_pick() {
    let published = include_str!("../../results/sweeps/slopfish/summary.json");
    let sweep: serde_json::Value = serde_json::from_str(published).unwrap();
    let counts = sweep["points"].as_array().unwrap();
    assert_eq!([&counts[0]["threads"], &counts[counts.len() - 1]["threads"]], [1, 1024]);
    assert_eq!(sweep["recommended_threads"], engine::ThreadCount::BUILT_IN.get());
}

#[test]
fn an_empty_core_variable_counts_as_unset() {
    let mut engine = Session::spawn(slopfish().env("SLOPFISH_CORE", ""), "");
    assert_eq!(engine.reply("isready", "readyok"), "readyok");
}

#[cfg(target_os = "linux")]
mod linux {
    use std::process::Command;

    use cores::CoreSet;

    use crate::support::{Session, pinned_to, skip, slopfish, wait_until, word_after};

    fn masks(engine: &Session) -> std::collections::BTreeSet<String> {
        engine
            .threads("status")
            .iter()
            .map(|(_, status)| word_after(status, "Cpus_allowed_list:").to_owned())
            .collect()
    }

    #[test]
    fn all_1024_threads_search_on_the_lowest_core() {
        let mut engine = Session::spawn(&mut slopfish(), "setoption name Threads value 1024");
        engine.ask("isready", "readyok");
        assert_eq!(engine.searchers().len(), 1024);
        let lowest = cores::allowed().unwrap().iter().next().unwrap();
        assert_eq!(masks(&engine), [lowest.to_string()].into());

        engine.send("go infinite");
        // A thread that only woke and slept again would not have run for a millisecond.
        let has_searched = |(name, schedstat): &&(String, String)| {
            name.starts_with("search")
                && schedstat.split(' ').next().unwrap().parse::<u64>().unwrap() > 1_000_000
        };
        wait_until(|| engine.threads("schedstat").iter().filter(has_searched).count() == 1024);
        engine.ask("stop", "bestmove");
        engine.ask("go movetime 20", "bestmove");
        engine.await_rest();
    }

    #[test]
    fn a_quick_search_wakes_only_the_threads_that_get_a_turn() {
        let mut engine = Session::start("setoption name Threads value 1024");
        let switches = |engine: &mut Session| -> Vec<String> {
            engine.ask("ucinewgame\nisready", "readyok");
            engine.await_rest();
            let count = |status: &String| {
                crate::support::word_after(status, "voluntary_ctxt_switches:").to_owned()
            };
            engine.searchers().iter().map(count).collect()
        };
        let before = switches(&mut engine);
        engine.ask("go nodes 20000", "bestmove");
        let woken =
            before.iter().zip(switches(&mut engine)).filter(|(old, new)| *old != new).count();
        assert!((5..100).contains(&woken), "{woken}");
    }

    #[test]
    fn without_core_0_it_takes_the_lowest_allowed_and_says_so() {
        let Some(core) = cores::allowed().unwrap().iter().find(|&core| core > 0) else {
            return skip("this machine has one core");
        };
        let only = CoreSet::single(core);
        let mut engine = pinned_to(&only, || Session::spawn(&mut slopfish(), ""));
        assert!(engine.reply("uci", "info string").ends_with(&format!("pinned to core {core}")));
        assert_eq!(masks(&engine), [core.to_string()].into());

        let refused = pinned_to(&only, || slopfish().args(["--core", "0"]).output().unwrap());
        let message = format!(
            "error: core 0 is not available to this process (allowed: {core}); pass --core {core}\n"
        );
        assert_eq!(
            (refused.status.code(), String::from_utf8(refused.stderr).unwrap()),
            (Some(2), message)
        );
    }

    #[test]
    fn the_core_flag_overrides_the_default() {
        let allowed = cores::allowed().unwrap();
        let highest = allowed.iter().last().unwrap().to_string();
        for (flag, mask) in [(&highest[..], highest.clone()), ("none", allowed.to_string())] {
            let mut engine = Session::spawn(slopfish().args(["--core", flag]), "");
            engine.ask("isready", "readyok");
            assert_eq!(masks(&engine), [mask].into());
        }
        assert_eq!(slopfish().args(["--core", "1024"]).output().unwrap().status.code(), Some(2));
    }

    #[test]
    fn there_is_one_table_at_a_time_and_none_before_it_is_needed() {
        let hash = |size| format!("setoption name Hash value {size}\n");
        for (flags, commands, table) in [
            (&[][..], hash(1), 1),
            (&["--hash", "2"], "isready\n".to_owned(), 2),
            (&[], format!("go depth 3\n{}go depth 3\n{}", hash(96), hash(80)), 96),
        ] {
            let mut engine = Session::spawn(slopfish().args(flags), &format!("uci\n{commands}"));
            engine.ask("go depth 4\nisready\nd", "Fen");
            let peak = engine.peak_mebibytes();
            assert!((table..table + 10).contains(&peak), "{commands}: {peak} MiB");
        }
        assert_eq!(slopfish().args(["--hash", "0"]).output().unwrap().status.code(), Some(2));
    }

    #[test]
    fn a_thousand_threads_keep_only_the_memory_of_short_paths() {
        let mut engine = Session::start("setoption name Threads value 1024");
        engine.ask("isready", "readyok");
        let at_rest = engine.peak_mebibytes();
        engine.ask("go nodes 4000000", "bestmove");
        // Keeping every page that a thread has touched would add twice as much.
        let added = engine.peak_mebibytes() - at_rest;
        assert!(added <= 48, "{added} MiB on top of {at_rest}");
    }

    /// The address space of the program's own file, which an unoptimised lab doubles.
    fn program_kibibytes() -> u64 {
        let mut engine = Session::start("");
        engine.ask("uci", "uciok");
        let maps = std::fs::read_to_string(format!("/proc/{}/maps", engine.child.id())).unwrap();
        let size = |line: &str| {
            let (start, end) = line.split_once(' ').unwrap().0.split_once('-').unwrap();
            u64::from_str_radix(end, 16).unwrap() - u64::from_str_radix(start, 16).unwrap()
        };
        maps.lines().filter(|line| line.ends_with("/slopfish")).map(size).sum::<u64>() / 1024
    }

    #[test]
    fn it_plays_in_less_address_space_than_its_default_table() {
        let program = program_kibibytes();
        for kibibytes in [program + 28_000, program + 48_000] {
            let start = |commands| {
                let script = format!("ulimit -v {kibibytes}; exec \"$0\" --threads 1");
                let program = env!("CARGO_BIN_EXE_slopfish");
                Session::spawn(Command::new("sh").args(["-c", &script, program]), commands)
            };
            let heard = start("xboard\nprotover 2\nmemory 8\nnew\nsd 6").ask("go", "move");
            assert!(!heard.concat().contains("not enough"), "{heard:?}");
            let mut engine = start("uci");
            engine.ask("isready", "info string not enough memory for a table of 64 MiB; using");
            engine.ask("go depth 6", "info depth 6");
        }
    }

    #[test]
    fn a_failed_spawn_or_allocation_is_reported_and_survived() {
        let mut limited = Command::new("sh");
        limited.args([
            "-c",
            "ulimit -v 1200000; exec \"$0\" --threads 1",
            env!("CARGO_BIN_EXE_slopfish"),
        ]);
        let mut engine = Session::spawn(&mut limited, "");
        engine.ask("setoption name Threads value 1024", "info string cannot start 1024 threads");
        engine.ask("setoption name Hash value 4096", "info string not enough memory");
        assert_ne!(engine.reply("go depth 4", "bestmove"), "bestmove 0000");
    }
}
