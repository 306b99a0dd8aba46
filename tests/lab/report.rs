//! `slopfish report`: its games, and its page in a browser.

use serde_json::json;

use crate::support::{Browser, FOOL, Lab, WINNER, assert_has, crasher};

const HOSTILE: &str = r#"</script><!--<img src=x onerror="alert(1)">&amp;${1}"#;
const CELL: &str = "td a[href='#contest/pairing/0-1']";
const VIOLATION: &str = "li a[href^='#contest/faults/']";
/// Each man as its letter and its square, by where it is drawn.
const MEN: &str = "[...document.querySelectorAll('#men use')].map((it) => it.href.baseVal.at(-1) \
    + 'abcdefgh'[it.x.baseVal.value / 100] + (8 - it.y.baseVal.value / 100)).join(' ')";

/// Six games, of which the first two end in mate, and the others in a crash.
fn contest() -> Lab {
    let (lab, winner) = (Lab::new(), WINNER.replace("name=winner", &format!("'name={HOSTILE}'")));
    let entrants = format!("{winner} {FOOL} {} name=crasher", crasher());
    lab.run(
        &format!("tournament {entrants} --games 2 --tc 600 --openings book.epd --out runs/contest"),
        1,
    );
    lab
}

fn men(browser: &mut Browser) -> String {
    browser.evaluate(MEN).as_str().unwrap().to_owned()
}

fn assert_fits(browser: &mut Browser, width: u32) {
    let widest =
        "Math.max(...[...document.querySelectorAll('html, dialog')].map((it) => it.scrollWidth))";
    assert!(browser.evaluate(widest).as_u64().unwrap() <= width.into(), "it scrolls sideways");
}

fn follow_a_game_into_a_variation(browser: &mut Browser, width: u32) {
    browser.press(CELL);
    assert_has(
        &browser.text("#list li + li"),
        &format!("Game 2: fool – {HOSTILE}, 0-1 (checkmate)"),
    );
    browser.press("#list li + li a");
    assert_eq!(browser.text("#upper .name"), HOSTILE);
    assert_eq!(browser.text("#lower .clock"), "10:00.0");

    browser.type_key("ArrowRight");
    assert_has(&men(browser), "Pf3");
    assert!(browser.text("#lower .clock").starts_with("9:"));
    browser.drag("#board", [0.4, 0.1]);
    assert_has(&men(browser), "pe5");
    browser.press("#board");
    assert_has(&men(browser), "pe7");
    browser.type_key("End");
    assert_has(&men(browser), "qh4");
    browser.press("#back");
    assert_has(&browser.text("#commentary"), "2.g4?? The turning point. This allows a mate in 1.");
    assert_fits(browser, width);

    browser.press("[data-variation=refutation]");
    assert_has(&browser.text("#commentary"), "2...Qh4# is in the refutation of 2.g4??");
    assert_has(&men(browser), "qh4");
    browser.type_key("ArrowDown");
    assert_has(&browser.text("#commentary"), "is in the line that was better than 2.g4??");
    assert!(!men(browser).contains("Pg4"));
    browser.await_true("location.hash == '#contest/game/2/3/better/1'");
    browser.type_key("ArrowUp");
    assert_has(&men(browser), "Pg4");
    browser.type_key("Escape");
    browser.await_true("!document.querySelector('dialog').open && location.hash == ''");
}

#[test]
fn a_reader_goes_from_the_crosstable_to_a_game_and_into_a_variation() {
    let Some(mut browser) = Browser::start() else { return };
    let lab = contest();
    let games = lab.read("runs/contest/games.pgn");
    let second = games.split("[Event ").find(|game| game.contains("[Round \"2\"]")).unwrap();
    lab.write("second.pgn", format!("[Event {second}"));
    lab.run("analyse second.pgn --nodes 2000 --out runs/marks", 0);
    let rare = "4k3/P2p4/8/4P3/8/8/8/4K2R w K - 0 9 moves e1g1 d7d5 e5d6 e8d7 a7a8n";
    lab.run(&format!("analyse --fen '{rare}' --nodes 10 --out runs/rare"), 0);
    lab.run("report runs", 0);
    let page = lab.path("runs/report.html");

    let screens = [(390, "dark", "rgb(20, 24, 29)"), (1280, "light", "rgb(255, 255, 255)")];
    for (width, theme, ground) in screens {
        browser.set_screen(width, theme);
        browser.open(&page, "");
        assert_has(&browser.text("nav li"), HOSTILE);
        let grounds = "[getComputedStyle(document.body).backgroundColor, \
            getComputedStyle(document.querySelector('figure rect')).fill]";
        assert_eq!(browser.evaluate(grounds), json!([ground, ground]));
        assert_fits(&mut browser, width);
        follow_a_game_into_a_variation(&mut browser, width);

        browser.press(VIOLATION);
        browser.press("#list a");
        assert_has(&browser.text("#commentary .fault"), "crasher forfeited by a crash");
    }

    browser.open(&page, "#contest/game/2/3/refutation/1");
    assert_eq!(browser.text("#commentary [aria-current]"), "2...Qh4#");
    browser.open(&page, "#rare/game/1/999");
    assert_eq!(men(&mut browser), "Na8 kd7 Pd6 Rf1 Kg1");
    assert_eq!(browser.text("#due"), "Black must capture: Kxd6.");
    browser.open(&page, "#contest/game/77");
    assert_has(&browser.text("#viewer-title"), "That game is not in this page");
    assert_eq!(browser.evaluate("document.images.length"), 0, "a name became markup");

    browser.call("Emulation.setScriptExecutionDisabled", json!({"value": true}));
    browser.open(&page, "");
    browser.press(CELL);
    assert_has(&browser.text(":target"), "1.f3 e5");
    assert_has(&browser.text(":target"), "Refutation: 2...Qh4#");
    assert_has(&browser.text(":target"), HOSTILE);
    assert_eq!(browser.complaints, Vec::<String>::new());

    browser.evaluate("void (new Image().src = 'absent.png')");
    crate::support::wait_until(|| browser.evaluate("0") == 0 && !browser.complaints.is_empty());
}

#[test]
fn past_its_limit_the_page_keeps_the_forfeits_and_says_which_games_are_left_out() {
    let lab = contest();
    let ran = lab.run("report runs --max-games 3", 0);
    assert_has(&ran.stderr, "contest: The page leaves out 3 of the 6 games");
    let page = lab.read("runs/report.html");
    assert_has(&page, "those that are left out: 1 to 2, 6.");
    assert_eq!(page.matches("\"title\":\"Game ").count(), 3);
    let links = page.split("href=\"#").skip(1).map(|rest| rest.split('"').next().unwrap());
    for place in links {
        assert_has(&page, &format!(" id=\"{place}\""));
    }

    std::fs::remove_file(lab.path("runs/contest/games.pgn")).unwrap();
    assert_has(&lab.run("report runs", 0).stderr, "Its games cannot be replayed");
    assert!(!lab.read("runs/report.html").contains("<script"));
}

#[test]
fn the_games_of_a_stored_tournament_are_in_its_report() {
    let lab = Lab::new();
    let stored = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/tournament");
    assert_eq!(lab.run(&format!("report '{stored}' --out out"), 0).stderr, "");
    let games = include_str!("../fixtures/tournament/games.pgn").matches("[Round ").count();
    assert_has(&lab.read("out/report.html"), &format!(">Replay {games} games<"));
}
