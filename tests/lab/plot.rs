//! `plot` and `report`, through the binary, on runs that it has just made.

use std::fs;

use crate::support::{Lab, assert_has};

const ENGINE: &str = r#"
while read -r word rest; do
  case $word in
    uci) printf 'id name Scripted\noption name Threads type spin default 1 min 1 max 2\nuciok\n' ;;
    isready) echo readyok ;;
    go) sleep 0.02; printf 'info depth 3 nodes 5000\nbestmove e2e4\n' ;;
    quit) exit ;;
  esac
done"#;

/// A lab with a sweep in `runs/sweep`.
fn swept() -> Lab {
    let lab = Lab::new();
    lab.write("engine.sh", ENGINE);
    let sweep = "sweep --engine 'sh engine.sh' --threads 1,2 --movetime 20 --repeats 1";
    let status = lab.command(&format!("{sweep} --out runs/sweep")).output().unwrap().status;
    // On a loaded machine every count can be vetoed, which is inconclusive.
    assert!(matches!(status.code(), Some(0 | 3)), "{status}");
    lab
}

#[test]
fn the_curve_is_redrawn_the_same_from_the_samples_alone() {
    let lab = swept();
    let file = |name: &str| lab.path("runs/sweep").join(name);
    let charts = || ["nps.svg", "nps.png"].map(|name| fs::read(file(name)).unwrap());
    let drawn = charts();
    for name in ["nps.svg", "nps.png", "summary.json"] {
        fs::remove_file(file(name)).unwrap();
    }
    let listing = lab.run("plot runs", 0).stdout;
    assert!(listing.contains("runs/sweep/nps.svg") && listing.contains("runs/sweep/panels.svg"));
    assert!(drawn == charts());
}

#[test]
fn a_chart_and_its_numbers_come_in_the_format_size_and_theme_that_were_asked_for() {
    let lab = swept();
    let all = "--format svg,PNG,pdf,csv,md,tex --title 'My <title>' --theme dark";
    lab.run(&format!("plot runs {all} --size 640x900 --out all"), 0);
    let svg = lab.read("all/nps.svg");
    assert!(svg.contains(r#"width="320" height="450""#) && svg.contains("My &lt;title&gt;"));
    assert!(!svg.contains("#FFFFFF"));
    let png = fs::read(lab.path("all/nps.png")).unwrap();
    assert_eq!(png[16..24], [640_u32, 900].map(u32::to_be_bytes).concat());
    assert_eq!(lab.read("all/nps.csv").lines().count(), 3);
    assert_has(&lab.read("all/nps.md"), "| Threads | nps |");
    assert_has(&lab.read("all/nps.tex"), r"\bottomrule");

    lab.run("plot runs --format pdf --size 127x254mm --out paper", 0);
    let pdf = String::from_utf8_lossy(&fs::read(lab.path("paper/nps.pdf")).unwrap()).into_owned();
    assert!(pdf.contains("/MediaBox [0 0 360 720]") && pdf.contains("/FontFile2"));
    assert!(!lab.path("paper/nps.svg").exists());

    for (flag, cause) in [("--size 90000x9", "each side"), ("--format gif", "the formats are")] {
        assert_has(&lab.run(&format!("plot runs {flag} --out never"), 2).stderr, cause);
        assert!(!lab.path("never").exists());
    }
}

#[test]
fn a_report_covers_what_it_can_read_and_fails_for_the_rest() {
    let lab = swept();
    assert_eq!(lab.run("report runs --title Mine", 0).stdout, "runs/report.html\nruns/report.md\n");

    fs::create_dir(lab.path("runs/torn")).unwrap();
    lab.write("runs/torn/summary.json", "{");
    let errors = lab.run("report runs --out elsewhere", 2).stderr;
    assert_has(&errors, "runs/torn/summary.json is damaged");
    let page = lab.read("elsewhere/report.html");
    assert!(page.contains("Sweep: sweep") && page.contains("<svg "));

    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert!(lab.command("report runs/sweep").stdout(writer).status().unwrap().success());
}

#[test]
fn a_folder_with_nothing_to_draw_is_an_error_that_names_the_cause() {
    let lab = Lab::new();
    let files = || fs::read_dir(lab.path("")).unwrap().count();
    let before = files();
    for command in ["plot", "report"] {
        for (path, cause) in [
            ("missing", "cannot open missing"),
            ("book.epd", "book.epd is a file"),
            (".", "found no sweep"),
        ] {
            assert_has(&lab.run(&format!("{command} {path}"), 2).stderr, cause);
        }
    }
    assert_eq!(files(), before);
}
