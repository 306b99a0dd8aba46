//! The engine over XBoard's protocol.

use crate::support::{self, Session, count_starting};

fn xboard(commands: &str) -> Session {
    let mut engine = Session::start("xboard");
    engine.ask(&format!("protover 2\nnew\n{commands}\nping 0"), "pong 0");
    engine
}

#[test]
fn it_declares_its_features() {
    let features = Session::start("xboard").ask("protover 2", "feature done=1").join(" ");
    for feature in
        ["sigint=0", "sigterm=0", "ping=1", "setboard=1", "analyze=1", "Threads -spin 1 1 1024"]
    {
        assert!(features.contains(feature), "{features}");
    }
}

#[test]
fn it_moves_under_each_kind_of_clock_and_answers_ping_afterwards() {
    for clock in ["level 0 4:57 3.0\ntime 20\notim 20", "level 40 1 0\ntime -5", "st 0.05", "sd 3"]
    {
        let heard = xboard(clock).ask("option OwnBook=0\nusermove h2h3\nping 7", "pong 7");
        assert!(heard.len() == 2 && heard[0].starts_with("move "), "{clock}: {heard:?}");
    }
}

#[test]
fn a_declined_capture_is_refused_with_the_reason() {
    let mut engine = xboard("force\ne2e4\nd7d5");
    assert_eq!(
        engine.reply("usermove g1f3", "Illegal"),
        "Illegal move (a capture is compulsory: e4d5): g1f3"
    );
    assert_eq!(engine.reply("frobnicate", "Error"), "Error (unknown command): frobnicate");
    assert_eq!(engine.reply("level 40", "Error"), "Error (bad value): level 40");
    assert_eq!(engine.reply("go", "move"), "move e4d5");
}

#[test]
fn an_engine_that_declines_a_capture_is_reported_and_played_on_against() {
    let mut engine = xboard("force\ncomputer\nsd 2\ne2e4\nd7d5");
    assert!(engine.reply("usermove g1f3", "tellall").contains("g1f3 breaks the rule"));
    assert_eq!(engine.reply("go", "move"), "move d5e4");
    engine.ask("new\nforce\ne2e4\nd7d5\ng1f3", "Illegal move");
}

#[test]
fn moves_can_be_taken_back() {
    let mut engine = xboard("force\ne2e4\nd7d5\ne4d5\nd8d5\nremove");
    assert_eq!(engine.reply("go", "move"), "move e4d5");
    let heard = engine.ask("force\nundo\nundo\nundo\nundo\nping 1", "pong 1");
    assert_eq!(heard, ["Error (no move to take back): undo", "pong 1"]);
}

#[test]
fn a_result_is_claimed_only_from_the_board() {
    // A mate in two is seen, but not yet on the board.
    let mut engine = xboard("force\nsd 8\nsetboard 7k/8/5K2/8/8/8/8/R7 w - - 0 1");
    assert_eq!(engine.ask("go\nping 1", "pong 1").len(), 2);
    let heard = engine.ask("force\nsetboard 7k/8/6K1/8/8/8/8/R7 w - - 99 80\ngo\nping 2", "pong 2");
    assert_eq!(heard, ["move a1a8", "1-0 {White mates}", "pong 2"]);
    assert_eq!(
        engine.reply("setboard 7k/5Q2/6K1/8/8/8/8/8 b - - 0 1\ngo", "1/2"),
        "1/2-1/2 {Stalemate}"
    );
}

#[test]
fn a_bad_board_is_named_and_survived() {
    let mut engine = xboard("force");
    assert!(
        engine.reply("setboard 8/8/8/8/8/8/8/4K3 w - - 0 1", "tellusererror").contains("no king")
    );
    engine.ask("usermove e1e2", "Illegal move");
    engine.ask("new\nsd 1\nusermove e2e4", "move");
}

#[test]
fn analysis_follows_the_board_and_never_moves() {
    let mut engine = xboard("force\npost");
    let mut heard = engine.ask("analyze", "3 ");
    heard.extend(engine.ask("e2e4\nd7d5\nping 1", "pong 1"));
    let thinking = engine.reply("", "2 ");
    let fields: Vec<&str> = thinking.split(' ').collect();
    assert!(
        fields[..4].iter().all(|field| field.parse::<i64>().is_ok()) && fields[4] == "e4d5",
        "{thinking}"
    );
    heard.extend(engine.ask("exit\nping 2", "pong 2"));
    assert_eq!(count_starting(&heard, "move"), 0);
}

#[test]
fn pondering_survives_a_hit_a_miss_and_the_end_of_the_game() {
    let mut engine = xboard("hard\nsd 6\nforce\ne2e4\nd7d5");
    assert_eq!(engine.reply("go", "move"), "move e4d5");
    assert_eq!(engine.reply("hint", "Hint"), "Hint: d8d5");
    engine.ask("usermove d8d5", "move");

    engine.ask("new\nsd 6\ngo", "move");
    let other = if engine.reply("hint", "Hint") == "Hint: g8h6" { "b8a6" } else { "g8h6" };
    engine.ask(&format!("usermove {other}"), "move");
    assert_eq!(engine.ask("result 1-0 {adjudicated}\nping 3", "pong 3"), ["pong 3"]);
}

#[test]
fn move_now_and_force_end_the_thinking() {
    let mut engine = xboard("st 1000");
    engine.ask("go\n?", "move");
    assert_eq!(engine.ask("new\ngo\nforce\nping 1", "pong 1"), ["pong 1"]);
}

#[test]
#[cfg(target_os = "linux")]
fn cores_limits_cores_and_leaves_the_thread_count() {
    let mut engine =
        Session::spawn(support::slopfish().args(["--core", "none", "--threads", "5"]), "xboard");
    assert_eq!(engine.ask("memory 68\ncores 1\nping 1", "pong 1"), ["pong 1"]);
    support::wait_until(|| engine.searchers().len() == 5);
    for status in engine.searchers() {
        assert!(support::word_after(&status, "Cpus_allowed_list:").parse::<usize>().is_ok());
    }
}

fn column(thinking: &str, index: usize) -> i64 {
    thinking.split(' ').nth(index).unwrap().parse().unwrap()
}

#[test]
fn analysis_of_a_finished_game_gives_its_score_at_full_depth() {
    for (board, score) in [("R6k/8/6K1/8/8/8/8/8", -100_000), ("7k/5Q2/6K1/8/8/8/8/8", 0)] {
        let thinking = xboard(&format!("force\nsetboard {board} b - -")).reply("analyze", "1");
        assert_eq!((column(&thinking, 0), column(&thinking, 1)), (120, score));
    }
}

#[test]
fn analysis_of_a_mate_in_one_reaches_any_node_count() {
    let mut engine = xboard("force\nsetboard 7k/8/6K1/8/8/8/8/R7 w - -");
    let mut thinking = engine.reply("analyze", "120 ");
    while column(&thinking, 3) < 200_000 {
        thinking = engine.reply("", "120 ");
    }
    assert!(column(&thinking, 1) == 100_001 && thinking.ends_with(" a1a8"), "{thinking}");
}

#[test]
fn go_gets_a_move_in_a_draw_that_could_be_claimed() {
    let shuffle = "g1f3\ng8f6\nf3g1\nf6g8\n".repeat(2);
    for board in
        [&shuffle, "setboard 7k/8/8/8/8/8/8/R3K3 w - - 100 90", "setboard 7k/8/8/8/8/8/8/K7 w - -"]
    {
        let heard = xboard(&format!("force\nsd 2\n{board}")).ask("go\nping 1", "pong 1");
        assert!(heard[0].starts_with("move "), "{board}: {heard:?}");
    }
}

#[test]
fn thinking_on_the_opponents_time_starts_with_the_expected_move() {
    let mut engine = xboard("hard\npost\nsd 6\nforce\ne2e4\nd7d5");
    engine.ask("go", "move e4d5");
    assert_eq!(engine.reply("", "2 ").split(' ').nth(4), Some("d8d5"));
}

#[test]
#[cfg(target_os = "linux")]
fn cores_pins_every_thread() {
    let mut engine = xboard("cores 1");
    engine.ask("sd 2\ngo", "move");
    let threads = engine.threads("status");
    assert!(threads.iter().any(|(name, _)| name.trim() == "input"));
    for (name, status) in threads {
        let mask = support::word_after(&status, "Cpus_allowed_list:");
        assert!(mask.parse::<usize>().is_ok(), "{name} may run on {mask}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn memory_limits_the_whole_process() {
    // What a release build maps of its own file, which is far less than a debug build does.
    const RELEASED_CODE_MEBIBYTES: usize = 9;
    for (commands, total) in [
        ("memory 24\noption Threads=128", 24),
        ("option Threads=128\nmemory 32", 32),
        ("memory 68\noption Threads=64", 68),
    ] {
        let mut engine = xboard(commands);
        engine.ask("sd 13\ngo", "move");
        let peak = engine.peak_mebibytes() + RELEASED_CODE_MEBIBYTES;
        assert!(peak <= total, "{commands}: {peak} MiB");
    }
    let mut engine = xboard("option Threads=128");
    assert!(engine.reply("memory 16", "#").contains("of the 128 threads"));
    engine.ask("memory 128\nping 1", "pong 1");
    support::wait_until(|| engine.searchers().len() == 128);
}
