//! Tournaments: their results, their folders, and what is refused.

use std::fs;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{FOOL, Lab, WINNER, assert_has, wait_until};

/// Mates [`FOOL`] as the winner does. Against the winner, a move of its script soon breaks the rule.
const TWIN: &str = "--engine 'cmd=sh uci.sh e2e4 e7e5 b1c3 d8h4 d1h5' name=twin";
const RULES: &str = "--nodes 1 --openings startpos";

/// Entrants that resign at once, or after one move, so that the stronger always wins.
fn resigners(lab: &Lab, strengths: &[usize]) -> String {
    const SHUFFLE: [&str; 8] = ["a3", "a6", "b3", "b6", "c3", "c6", "d3", "d6"];
    let entrant = |(number, &strength): (usize, &usize)| {
        let moves: String =
            SHUFFLE[..2 * strength].iter().map(|it| format!("\"move {it}\" ")).collect();
        let command = format!("sh xboard.sh {moves}{}", "resign ".repeat(5));
        format!("[[entrant]]\nname = 'e{number}'\ncmd = '{command}'\nproto = 'xboard'\n")
    };
    lab.write("entrants.toml", strengths.iter().enumerate().map(entrant).collect::<String>());
    "tournament --entrants entrants.toml --tc 600 --openings book.epd".to_owned()
}

pub fn column(lab: &Lab, folder: &str, key: &str) -> Value {
    lab.summary(folder)["standings"].as_array().unwrap().iter().map(|it| it[key].clone()).collect()
}

#[test]
fn a_round_robin_gives_standings_a_crosstable_and_ratings() {
    let lab = Lab::new().vary_the_book();
    let ran = lab.run(&format!("{} --games 10 --out out", resigners(&lab, &[0, 2, 1])), 0);
    assert!(
        ran.stdout.starts_with("e1 is first with 20 of 20 points, and is clearly the strongest.")
    );
    assert_has(&ran.stdout, "\n2  e2              0/10      -  10/10\n");
    assert_eq!(column(&lab, "out", "name"), json!(["e1", "e2", "e0"]));
    assert_eq!(column(&lab, "out", "points"), json!([20.0, 10.0, 0.0]));
    assert_eq!(column(&lab, "out", "violations"), json!([[], [], []]));
    let ratings = column(&lab, "out", "rating");
    assert!(ratings[0]["estimate"].is_null() && ratings[0]["low"].as_f64() > Some(0.0));
    assert_eq!(lab.tags("out", "White").iter().filter(|&name| name == "e0").count(), 10);
    assert!(lab.read("out/standings.csv").lines().nth(2).unwrap().ends_with(",0,0,0,,10"));
    assert_has(&lab.read("out/ratings.svg"), "e1 is first with 20 of 20 points");
    lab.run("audit out/games.pgn", 0);
}

#[test]
fn a_gauntlet_is_ranked_by_strength_and_not_by_points() {
    let lab = Lab::new();
    lab.run(&format!("{} --gauntlet --games 1 --out out", resigners(&lab, &[1, 0, 0, 2])), 0);
    assert_eq!(column(&lab, "out", "name"), json!(["e3", "e0", "e1", "e2"]));
    assert_eq!(column(&lab, "out", "games"), json!([1, 3, 1, 1]));
    assert_eq!(column(&lab, "out", "place"), json!([1, 2, 3, 3]));
    assert_eq!(lab.tags("out", "White"), ["e0", "e2", "e0"]);
}

#[test]
fn a_broken_entrant_forfeits_its_own_games_and_no_others() {
    let lab = Lab::new();
    let broken = "--engine 'cmd=sh missing.sh' name=lost --engine cmd=false name=dead";
    let ran =
        lab.run(&format!("tournament {broken} {WINNER} {FOOL} {RULES} --games 2 --out out"), 1);
    assert_has(&ran.stderr, "lost FAILED the pre-flight: it did not finish the handshake");
    assert_has(&ran.stderr, "missing.sh: No such file\n  Hint: ");
    assert_has(
        &ran.stdout,
        "VIOLATION dead forfeited 6 games by crash, such as game 3: could not get",
    );
    assert_eq!(column(&lab, "out", "points"), json!([6.0, 4.0, 0.0, 0.0]));
    assert_eq!(lab.tags("out", "Result")[..2], ["*", "*"], "neither could play");
    assert!(column(&lab, "out", "peak_memory_mib")[3].is_null());
    let standings = lab.summary("out")["standings"].take();
    lab.run("tournament --merge out --out again", 1);
    assert_eq!(lab.summary("again")["standings"], standings);

    let ran = lab.run(&format!("tournament {broken} --games 2 --out none"), 2);
    assert_has(&ran.stderr, "no entrant finished the handshake");
}

#[test]
fn the_preflight_shows_the_last_lines_and_a_hint() {
    let lab = Lab::new();
    let good = "--engine 'cmd=sh uci.sh f3e5 - - - f3e5' name=good --check --tc 600";
    let xboard = r#"'cmd=sh xboard.sh "move e4" - - - "move Nxe5"' proto=xboard"#;
    for (entrant, flags, parts) in [
        ("'cmd=sh uci.sh - - - - f1b5'", "", ["> bestmove f1b5", "root-filter=true"]),
        (
            "'cmd=sh uci.sh - - - - e2e4'",
            "",
            ["< position startpos moves e2e4", "ignoring the moves"],
        ),
        ("'cmd=sh uci.sh - - - - crash'", "", ["! out of cheese", "one of the last lines"]),
        (xboard, "--openings fens.epd", ["< setboard r1bqkbnr/", "does not take a FEN"]),
    ] {
        lab.write("fens.epd", "7k/8/6K1/8/8/8/8/R7 w - -");
        let flags = if flags.is_empty() { "--openings startpos" } else { flags };
        let ran = lab.run(&format!("tournament --engine {entrant} {good} {flags}"), 1);
        parts.iter().for_each(|part| assert_has(&ran.stdout, part));
        assert!(ran.stdout.ends_with("\ngood passed the pre-flight.\n"));
    }
    lab.run(&format!("tournament --engine {xboard} {good} --openings startpos"), 0);
    let silent = "--engine 'cmd=sh xboard.sh'";
    let ran = lab.run(&format!("tournament {silent} {silent} --check --patience 100ms"), 1);
    assert_has(&ran.stdout, "    < uci\n  Hint: if it speaks XBoard, give it proto=xboard");
}

#[test]
fn bad_input_is_refused_before_any_game_with_its_line() {
    let lab = Lab::new();
    let first = "[[entrant]]\nname = 'Ada'\ncmd = 'sh uci.sh'\n\n[[entrant]]\n";
    for (second, message) in [
        ("cmd = 'sh uci.sh'\ncolour = 'red'", ":7 (colour = 'red'): unknown key \"colour\""),
        (
            "cmd = 'sh uci.sh'\nname = 'ada '",
            ":7 (name = 'ada '): the name \"ada\" is already taken by e.toml:2",
        ),
        ("cmd = './nothing'", ":6 (cmd = './nothing'): cannot find the program"),
        ("cmd = './uci.sh'", ":6 (cmd = './uci.sh'): cannot start"),
        ("cmd = 'sh'\ndir = 'nowhere'", ":7 (dir = 'nowhere'): there is no folder"),
        ("cmd = 'sh uci.sh'\noption.Hsah = 1", ":7 (option.Hsah = 1): the engine has no option"),
        (
            "cmd = 'sh uci.sh'\n[entrant.option]\nthreads = 9",
            ":8 (threads = 9): option Threads cannot",
        ),
        (
            "cmd = 'sh uci.sh'\nproto = 'cecp'",
            ":7 (proto = 'cecp'): \"proto=cecp\" is not understood",
        ),
        ("cmd = sh uci.sh", ":6 (cmd = sh uci.sh): "),
        ("name = 'Bo'", ":5 ([[entrant]]): it needs cmd"),
        ("cmd = 'sh uci.sh'\n[settings]", ":7 ([settings]): begin each entrant with"),
    ] {
        lab.write("e.toml", format!("{first}{second}"));
        let ran = lab.run(
            "tournament --entrants e.toml --games 2 --nodes 1 --openings startpos --out out",
            2,
        );
        assert_has(&ran.stderr, &format!("e.toml{message}"));
        assert!(!lab.path("out/games.pgn").exists());
    }
    for (engines, message) in [
        (format!("{FOOL} {FOOL}"), "--engine number 2: the name \"fool\" is already taken"),
        (format!("{FOOL} {WINNER} colour=red"), "--engine number 2: \"colour=red\""),
        (FOOL.to_owned(), "2 to 128 entrants, not 1"),
    ] {
        assert_has(
            &lab.run(&format!("tournament {engines} {RULES} --games 2 --out out"), 2).stderr,
            message,
        );
    }
}

#[test]
fn an_entrants_file_is_read_from_its_own_folder_with_its_options_in_order() {
    let lab = Lab::new();
    fs::create_dir_all(lab.path("contest/ada")).unwrap();
    let ada = "[[entrant]]\ncmd = 'sh ../../uci.sh - - - - f3e5'\ndir = 'ada'\n\
        option = { Threads = 1, 'Move Overhead' = 0 }\n";
    let file = format!("\u{feff}{ada}[[entrant]]\ncmd = 'sh ../uci.sh - - - - f3e5'\n");
    let windows = file.replace('\n', "\r\n");
    lab.write("contest/e.toml", Vec::from_iter(windows.encode_utf16().flat_map(u16::to_le_bytes)));
    lab.run(&format!("tournament --entrants contest/e.toml {RULES} --check"), 0);
    assert_has(
        &lab.read("contest/ada/heard"),
        "Threads value 1\nisready\nsetoption name Move Overhead",
    );
}

#[test]
fn the_same_command_resumes_after_a_kill_and_can_only_grow() {
    let lab = Lab::new();
    // It stalls in its third pairing's first game, for as long as there is a gate.
    lab.write(
        "gated.sh",
        "[ -e gate ] && grep -qs 'Round \"4\"' out/games.pgn && exec sh uci.sh hang hang\n\
        exec sh uci.sh f2f3 f7f6 g2g4 g7g5",
    );
    lab.write("gate", "");
    let command = |flags: &str| {
        format!(
            "tournament {WINNER} {TWIN} --engine 'cmd=sh gated.sh' {RULES} --patience 10m --out out {flags}"
        )
    };
    let mut running = lab
        .command(&command("--games 2"))
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    wait_until(|| lab.path("stalled").exists());
    running.kill().unwrap();
    running.wait().unwrap();
    lab.await_end_of_every_engine();
    let before = lab.read("out/games.pgn");
    fs::remove_file(lab.path("gate")).unwrap();

    assert_has(&lab.run(&command("--games 2"), 1).stderr, "Resuming after 4 games");
    assert_has(&lab.run(&command("--games 2"), 1).stderr, "already finished");
    assert_has(&lab.run(&command("--games 2 --gauntlet"), 2).stderr, "use of --gauntlet");
    assert_has(&lab.run(&command("--games 1"), 2).stderr, "number of games");
    lab.run(&command("--games 4"), 1);
    assert!(lab.read("out/games.pgn").starts_with(&before));
    assert_eq!(lab.tags("out", "Round"), Vec::from_iter((1..=12).map(|it| it.to_string())));

    lab.write("gated.sh", "exec sh uci.sh");
    lab.write("uci.sh", lab.read("uci.sh") + "# rebuilt\n");
    assert_has(
        &lab.run(&command("--games 6"), 2).stderr,
        "uci.sh has changed since \"winner\" began",
    );
    assert_has(
        &lab.play(&format!("{WINNER} {FOOL} --games 2"), 2).stderr,
        "does not describe a match",
    );
}

#[test]
fn shards_merge_into_the_tournament_that_one_run_plays() {
    let lab = Lab::new();
    let command = resigners(&lab, &[0, 2, 1]) + " --games 3";
    for flags in [
        "--concurrency 2 --oversubscribe --out whole",
        "--shard 1/2 --out a",
        "--shard 2/2 --out b",
    ] {
        lab.run(&format!("{command} {flags}"), 0);
    }
    lab.run("tournament --merge b a --out merged", 0);
    for key in ["name", "points", "games", "against", "rating", "build"] {
        assert_eq!(column(&lab, "merged", key), column(&lab, "whole", key), "{key}");
    }
    assert_has(&lab.run("tournament --merge a whole --out x", 2).stderr, "both hold game");
    assert_has(&lab.run("tournament --merge a --out part", 3).stderr, "5 of 9 games");
}

#[test]
fn names_stay_text_in_every_output() {
    let lab = Lab::new();
    let name = r#"=1+1,"<b>&</b>"#;
    let nameless = "--engine 'cmd=sh uci.sh crash crash'";
    let engines = format!("{WINNER} 'name={name}\x1b\n' {nameless} {nameless}");
    let ran = lab.run(&format!("tournament {engines} {RULES} --games 1 --out out"), 1);
    assert!(!(ran.stdout + &ran.stderr).contains('\x1b'));
    assert_eq!(column(&lab, "out", "name"), json!([name, "Scripted (3)", "Scripted (2)"]));
    assert_has(&lab.read("out/games.pgn"), r#"[White "=1+1,\"<b>&</b>"]"#);
    assert_has(&lab.read("out/standings.csv"), r#"1,"'=1+1,""<b>&</b>",2,"#);
    lab.run("report out", 0);
    for file in ["ratings.svg", "report.html"] {
        let text = lab.read(&format!("out/{file}"));
        assert!(text.contains("&lt;b&gt;&amp;&lt;/b&gt;") && !text.contains("<b>&"), "{file}");
    }
    assert!(!lab.read("out/report.md").contains("<b>&"));
}

#[test]
fn a_tournament_of_format_1_opens_and_its_games_give_the_same_standings() {
    let lab = Lab::new();
    fs::create_dir(lab.path("stored")).unwrap();
    lab.write("stored/summary.json", include_str!("../fixtures/tournament/summary.json"));
    lab.write("stored/games.pgn", include_str!("../fixtures/tournament/games.pgn"));
    lab.run("tournament --merge stored --out again", 1);
    assert_eq!(column(&lab, "again", "points"), json!([4.0, 2.0, 0.0]));
    for key in ["name", "forfeits", "violations", "against", "preflight", "usage"] {
        assert_eq!(column(&lab, "again", key), column(&lab, "stored", key), "{key}");
    }
}

#[test]
fn two_entrants_are_judged_as_a_match_of_the_same_games_is() {
    for (games, verdict) in [(4, "no_clear_difference"), (10, "differs")] {
        let lab = Lab::new().vary_the_book();
        let rest = format!("{WINNER} {FOOL} --nodes 1 --openings book.epd --games {games}");
        lab.run(&format!("match {rest} --out match"), 0);
        let ran = lab.run(&format!("tournament {rest} --out out"), 0);
        assert_eq!(ran.stdout.contains("clearly the strongest"), games == 10, "{}", ran.stdout);
        let (played, contest) = (lab.summary("match"), lab.summary("out"));
        assert_eq!([&played["finding"]["verdict"], &contest["verdict"]], [verdict; 2]);
        let half = played["elo"]["low"].as_f64().unwrap() / 2.0;
        assert!((column(&lab, "out", "rating")[0]["low"].as_f64().unwrap() - half).abs() < 1e-9);
    }
}

#[test]
fn a_tie_break_is_shown_and_a_game_has_one_number_everywhere() {
    let lab = Lab::new();
    // Equals lose with White, and games 1 to 11 have the Whites 0, 1, 2, 2, 3 and 0.
    let ran = lab.run(&format!("{} --games 1 --out out", resigners(&lab, &[0, 0, 0, 0])), 0);
    assert_eq!(column(&lab, "out", "points"), json!([2.0, 2.0, 1.0, 1.0]));
    assert_eq!(column(&lab, "out", "tie_break"), json!([3.0, 2.0, 2.0, 1.0]));
    assert!(ran.stdout.starts_with("e1 is first on the tie-break with 2 of 3"), "{}", ran.stdout);
    assert_has(&ran.stdout, "Tie-break");

    let ran = lab.run(&format!("tournament {WINNER} {TWIN} {FOOL} {RULES} --games 1 --out b"), 1);
    assert_has(&ran.stdout, "forfeited game 1 by");
    let games = lab.read("b/games.pgn");
    let (first, rest) = games.split_at(games[1..].find("[Event").unwrap() + 1);
    lab.write("shuffled.pgn", format!("{rest}{first}"));
    assert_has(&lab.run("audit shuffled.pgn", 1).stdout, ": game 1: ");
}

#[test]
fn entrants_work_as_people_write_them_or_are_refused_for_the_true_cause() {
    let lab = Lab::new();
    fs::create_dir(lab.path("bots")).unwrap();
    lab.write("bots/bot.jar", "");
    lab.write("bots/dotted.sh", lab.read("uci.sh").replace("Move Overhead", "LMR.Base"));
    let check = |first: &[u8], code| {
        let second = b"\n[[entrant]]\ncmd = 'sh uci.sh - - - - f3e5'\n";
        lab.write("e.toml", [b"[[entrant]]\n", first, second].concat());
        let mut command = lab.command(&format!("tournament --entrants e.toml {RULES} --check"));
        let ran = command.env("HOME", lab.path("")).output().unwrap();
        assert_eq!(ran.status.code(), Some(code), "{ran:?}");
        String::from_utf8(ran.stderr).unwrap()
    };
    check(
        b"cmd = 'sh dotted.sh - - - - f3e5'\nproto = 'UCI'\ndir = '~/bots'\noption.LMR.Base = 20",
        0,
    );
    assert_has(&lab.read("bots/heard"), "setoption name LMR.Base value 20");
    check(b"cmd = 'sh ~/uci.sh - - - - f3e5'", 0);
    assert_has(&check(b"cmd = 'bot.jar'\ndir = 'bots'", 2), "name its interpreter, such as java");
    assert_has(
        &check(b"cmd = 'sh'\nname = 'M\xfcller'", 2),
        "e.toml:3 (name = 'M\u{fffd}ller'): this line is not UTF-8",
    );
    let crowd = "cmd='sh'\n[[entrant]]\n".repeat(21_998) + "cmd='sh'";
    assert_has(&check(crowd.as_bytes(), 2), "2 to 128 entrants, not 22000");
}
