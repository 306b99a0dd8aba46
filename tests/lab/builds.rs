//! An entrant's build covers the code and data that it loads, and nothing that it writes.

use std::fs;
use std::process::Command;

use crate::support::{FOOL, Lab, assert_has, debian};

/// Answers as a UCI engine that plays `search.MOVE`, which it imports only once it must move.
const PYTHON_BOT: &str = r#"
import sys
for line in sys.stdin:
    if line.startswith("go"):
        import search
        print("bestmove", search.MOVE, flush=True)
    elif line.strip() in ("uci", "isready"):
        print("uciok" if line.strip() == "uci" else "readyok", flush=True)
"#;

const JAVA_BOT: &str = r#"
class Search { static String move() { return "e2e4"; } }
public class Bot {
    public static void main(String[] arguments) {
        for (var input = new java.util.Scanner(System.in); input.hasNextLine();) {
            String line = input.nextLine();
            if (line.equals("uci")) System.out.println("uciok");
            if (line.equals("isready")) System.out.println("readyok");
            if (line.startsWith("go")) System.out.println("bestmove " + Search.move());
        }
    }
}
"#;

/// Plays or extends a match, and returns the exit code and what was said of errors.
fn play(lab: &Lab, engine: &str, games: u32) -> (Option<i32>, String) {
    let flags = format!("--games {games} --nodes 1 --openings book.epd --out out");
    let output = lab.command(&format!("match --engine {engine} {FOOL} {flags}")).output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

#[track_caller]
fn assert_plays(lab: &Lab, engine: &str, games: u32) {
    let (code, said) = play(lab, engine, games);
    assert!(matches!(code, Some(0 | 1)), "{engine}: {said}");
    assert_eq!(lab.tags("out", "Round").len(), games as usize, "{engine}");
}

/// The match must be refused while `file` is edited, and go on once it is restored.
#[track_caller]
fn assert_covers(lab: &Lab, engine: &str, file: &str) {
    _ = fs::remove_dir_all(lab.path("out"));
    assert_plays(lab, engine, 2);
    let (content, name) = (fs::read(lab.path(file)).unwrap(), file.rsplit('/').next().unwrap());
    // Java refuses a class with anything after its end.
    let edited = match content.windows(4).position(|bytes| bytes == b"e2e4") {
        Some(place) => [&content[..place], b"d2d4", &content[place + 4..]].concat(),
        None => [&content[..], b"\n# edited\n"].concat(),
    };
    lab.write(file, edited);
    let (code, said) = play(lab, engine, 4);
    assert_eq!(code, Some(2), "{engine}: {said}");
    assert_has(&said, &format!("{name} has changed"));
    lab.write(file, content);
    assert_plays(lab, engine, 4);
}

#[test]
fn a_python_entrant_is_its_modules_however_it_is_started() {
    let Some(_) = debian("python3") else { return };
    let lab = Lab::new();
    lab.write("bot.py", PYTHON_BOT);
    lab.write("roamer.py", format!("import os; os.chdir('/'){PYTHON_BOT}"));
    lab.write("search.py", "MOVE = 'e2e4'");
    // From its second start on, Python opens only the compiled module.
    assert_covers(&lab, "'cmd=python3 -W ignore roamer.py'", "roamer.py");
    assert_covers(&lab, "'cmd=python3 bot.py'", "search.py");
    assert_covers(&lab, "'cmd=python3 -m bot'", "bot.py");
}

#[test]
fn a_java_entrant_is_its_classes() {
    let Some(javac) = debian("javac") else { return };
    let lab = Lab::new();
    lab.write("Bot.java", JAVA_BOT);
    let mut compile = Command::new(javac);
    assert!(
        compile
            .args(["-d", "classes", "Bot.java"])
            .current_dir(lab.path(""))
            .status()
            .unwrap()
            .success()
    );
    assert_covers(&lab, "'cmd=java -cp classes Bot'", "classes/Search.class");
}

#[test]
fn the_file_that_an_option_names_is_part_of_the_entrant() {
    let lab = Lab::new();
    let option = "echo 'option name EvalFile type string default none'; echo uciok";
    lab.write("own.sh", lab.read("uci.sh").replace("echo uciok", option));
    lab.write("net.bin", "weights");
    assert_covers(&lab, "'cmd=sh own.sh e2e4' option.EvalFile=net.bin", "net.bin");
}

#[test]
fn an_entrant_that_compiles_itself_at_each_start_and_learns_is_its_sources() {
    let lab = Lab::new();
    lab.write(
        "source.sh",
        lab.read("uci.sh").replace("quit) exit", "quit) echo $$ >> learnt; exit"),
    );
    lab.write("learnt", "nothing\n");
    let compile = "{ cat source.sh; echo \"# built by $$\"; } > draft; mv draft bot.sh";
    lab.write("run.sh", format!("{compile}; cat learnt >&2; exec sh bot.sh e2e4"));
    assert_covers(&lab, "'cmd=sh run.sh'", "source.sh");
}

#[test]
fn a_file_that_an_entrant_writes_only_in_a_real_game_is_no_part_of_it() {
    let lab = Lab::new();
    // It learns only at its first move of a game, which no rehearsal asks for.
    let learn = "act() { [ $played = 0 ] && echo $$ >> learnt";
    lab.write(
        "own.sh",
        "cat learnt >&2\n".to_owned() + &lab.read("uci.sh").replace("act() {", learn),
    );
    lab.write("learnt", "nothing\n");
    assert_covers(&lab, "'cmd=sh own.sh e2e4'", "own.sh");
    assert!(lab.read("learnt").lines().count() > 2);
}
