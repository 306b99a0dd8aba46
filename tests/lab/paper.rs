//! `plot` for a paper, with pdflatex as the judge.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Lab, assert_has, debian, skip};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const SWEEP: &str = "sweeps/tests/fixtures/v1";
const NAMES: [&str; 8] = [
    "Αλφα Ωμέγα",
    "Жар-птица",
    "Nguyễn Đức",
    "דג מלוח",
    "魚",
    r#"[\input{x}] #1 $5 & 9% ~^_ "a" <|> --- ?` ±×·≤≥µ½"#,
    "ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝßàáâãäåæçèéêëìíîïñòóôõöøùúûüýÿ",
    "ĂăĆćČčĎďĒēĚěĞğİıŁłŃńŇňŐőŒœŘřŚśŞşŠšŤťŮůŰűŹźŻżŽž‘’“”–—…",
];

/// Copies a folder of the repository, less any folders in it.
fn copy(lab: &Lab, from: &str, to: &str) {
    fs::create_dir_all(lab.path(to)).unwrap();
    for file in fs::read_dir(Path::new(ROOT).join(from)).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), lab.path(to).join(file.file_name())).unwrap();
    }
}

fn copy_and_edit(lab: &Lab, from: &str, to: &str, edit: impl FnOnce(&mut Value)) {
    copy(lab, from, to);
    let mut summary = lab.summary(to);
    edit(&mut summary);
    lab.write(&format!("{to}/summary.json"), summary.to_string());
}

/// A tournament of so many entrants, whose names are long, foreign or full of markup.
fn contest(lab: &Lab, entrants: usize) {
    copy_and_edit(lab, "tests/fixtures/tournament", "runs/contest", |summary| {
        let standings = (0..entrants).map(|number| {
            let mut standing = summary["standings"][0].clone();
            let long = format!("{} of team {number}", "W".repeat(number));
            standing["name"] = json!(NAMES.get(number).copied().unwrap_or(&long));
            standing["against"] = json!(vec![json!({"points": 1.0, "games": 2}); entrants]);
            standing
        });
        summary["standings"] = standings.collect();
        summary["finding"] = json!(format!("{} leads {}", NAMES[0], NAMES[1..6].join(", ")));
    });
}

/// Sets `file` from within `folder`, and fails on any error, overfull box or warning. Returns the
/// log, unless the test is skipped.
#[track_caller]
fn typeset(lab: &Lab, folder: &str, file: &str) -> Option<String> {
    let mut pdflatex = Command::new(debian("pdflatex")?);
    pdflatex
        .args(["-interaction=nonstopmode", "-halt-on-error", file])
        .current_dir(lab.path(folder));
    let status = pdflatex.env("max_print_line", "1000").output().unwrap().status;
    let log = fs::read(lab.path(folder).join(file).with_extension("log")).unwrap();
    let log = String::from_utf8_lossy(&log).into_owned();
    let complaints = log.lines().filter(|line| {
        let is_complaint = ["overfull", "warning:", "warning (", "missing character"]
            .iter()
            .any(|it| line.to_lowercase().contains(it));
        // Any document with a label is told so the first time.
        is_complaint && !line.contains("Label(s) may have changed")
    });
    assert_eq!(Vec::from_iter(complaints), [""; 0]);
    assert!(status.success(), "{log}");
    Some(log)
}

fn files(lab: &Lab, folder: &str, ending: &str) -> Vec<String> {
    let all = fs::read_dir(lab.path(folder))
        .unwrap()
        .map(|it| it.unwrap().file_name().into_string().unwrap());
    let mut names = Vec::from_iter(all.filter(|name| name.ends_with(ending)));
    names.sort();
    names
}

#[test]
fn the_published_results_and_a_run_of_every_kind_are_set_without_complaint() {
    let lab = Lab::new();
    for (from, to) in [
        (SWEEP, "sweep"),
        ("sweeps/tests/fixtures/comparison-v1", "comparison"),
        ("arbiter/tests/fixtures/match-v1", "match"),
        ("monitor/tests/fixtures", "watch"),
        ("trainer/tests/fixtures/training-v1", "training"),
        ("tests/fixtures/analysis", "analysis"),
        ("tests/fixtures/profile", "profile"),
        ("tests/fixtures/spsa", "spsa"),
        ("tests/fixtures/tournament", "tournament"),
    ] {
        copy(&lab, from, &format!("runs/{to}"));
    }
    lab.write("runs/training/network.nnue", "");
    let results = shlex::try_quote(ROOT).unwrap().into_owned() + "/results";
    for (runs, out, least_figures) in [("runs", "kinds", 10), (&results, "results", 13)] {
        lab.run(&format!("plot {runs} --paper --out {out}"), 0);
        let floats = files(&lab, out, "-figure.tex");
        assert!(floats.len() >= least_figures, "{floats:?}");
        for file in floats.iter().chain(&files(&lab, out, "-table.tex")) {
            let float = lab.read(&format!("{out}/{file}"));
            assert!(float.contains("\\caption{") && float.contains("\\label{"), "{float}");
            assert!(
                !float.contains("-{}-") && !float.contains("small"),
                "a flag, or small type: {float}"
            );
        }
        let Some(log) = typeset(&lab, out, "paper.tex") else { continue };
        floats.iter().for_each(|float| assert_has(&log, &float.replace("-figure.tex", ".pdf")));
    }
}

#[test]
fn a_large_contest_with_any_names_fits_any_column() {
    let lab = Lab::new();
    contest(&lab, 36);
    for size in ["60mm", "85mm", "170x80mm"] {
        lab.run(&format!("plot runs --paper --size {size} --out {size}"), 0);
        assert_has(&lab.read(&format!("{size}/ratings-table.tex")), "35");
        typeset(&lab, size, "paper.tex");
    }
}

#[test]
fn floats_and_plain_tables_drop_into_a_paper_in_another_folder() {
    let lab = Lab::new();
    contest(&lab, NAMES.len());
    copy(&lab, SWEEP, "runs/sweep");
    lab.run("plot runs --paper", 0);
    let said = lab.run("plot runs --format pdf,tex --size 85mm --out plain", 0).stdout;
    assert_has(&said, "needs the graphicx package");
    lab.write(
        "mine.tex",
        r"\documentclass{article}\usepackage{graphicx}\setlength{\textwidth}{85mm}
        \let\toprule\hline\let\midrule\hline\let\bottomrule\hline\parindent0pt
        \input{runs/paper/numbers}\begin{document}\ContestLeader: \SweepNps\par
        \input{runs/paper/contest-ratings-figure}\input{runs/paper/contest-ratings-table}
        \input{plain/contest-ratings.tex}\par\input{plain/sweep-nps.tex}\par
        \includegraphics[width=4cm]{plain/sweep-nps.pdf}\includegraphics[width=4cm]{plain/sweep-panels.pdf}
        \end{document}",
    );
    typeset(&lab, "", "mine.tex");
}

#[test]
fn a_figure_is_bare_and_its_caption_holds_the_finding_the_method_and_the_warnings() {
    let lab = Lab::new();
    copy(&lab, SWEEP, "run");
    let ran = lab.run("plot run --paper --format svg --charts nps --out out", 0);
    let (svg, float) = (lab.read("out/nps.svg"), lab.read("out/nps-figure.tex"));
    let (_, drawn) = svg.split_once("</title>").unwrap();
    for words in ["Use 1 thread", "pinned to core 0", "Warning: Core 0 was busy"] {
        assert!(float.contains(words) && !drawn.contains(words), "{words}: {float}");
    }
    assert!(svg.contains("width=\"85.00mm\"") && float.contains("\\label{fig:nps}"));
    assert!(ran.stderr.contains("raise --repeats") && !float.contains("raise"), "{ran:?}");
    assert_eq!(files(&lab, "out", ".pdf"), ["nps.pdf"]);
}

#[test]
fn macros_follow_a_new_measurement_and_nothing_that_a_person_wrote_is_lost() {
    let lab = Lab::new();
    copy(&lab, SWEEP, "first");
    copy_and_edit(&lab, SWEEP, "second", |summary| summary["points"][0]["nps"] = json!(7.25e6));
    lab.run("plot first --paper --out out", 0);
    assert_has(&lab.read("out/numbers.tex"), r"\newcommand{\SweepPick}{1}");
    let edited = lab.read("out/paper.tex").replace("Results", "My results");
    lab.write("out/paper.tex", &edited);
    assert_has(&lab.run("plot second --paper --out out", 0).stdout, "Left as it is");
    assert_has(&lab.read("out/numbers.tex"), r"\newcommand{\SweepNps}{7.25M}");
    assert_eq!(lab.read("out/paper.tex"), edited);

    lab.write("paper.tex", "My own");
    assert_has(&lab.run("plot first --paper --out .", 2).stderr, "paper.tex was not written by");
    assert!(lab.read("paper.tex") == "My own" && !lab.path("nps.pdf").exists());
    assert_has(&lab.run("plot first --paper --size 800", 2).stderr, "the width of its column");
}

#[test]
fn runs_are_named_and_charts_are_chosen() {
    let lab = Lab::new();
    copy(&lab, SWEEP, "a");
    copy_and_edit(&lab, SWEEP, "Hash=16", |summary| summary["engine"]["name"] = json!("Other"));
    lab.run(
        "plot 'My laptop=a' 'Node 7=Hash=16' --paper --format svg --charts nps-compared --out out",
        0,
    );
    assert_eq!(files(&lab, "out", ".pdf"), ["nps-compared.pdf"]);
    for (name, pick) in [("My laptop", r"\MyLaptopPick"), ("Node 7", r"\NodeSevenPick")] {
        assert_has(&lab.read("out/nps-compared.svg"), &format!("\n{name}\n"));
        assert_has(&lab.read("out/numbers.tex"), pick);
    }

    lab.run("plot Hash=16 --charts panels --out one", 0);
    assert_eq!(files(&lab, "one", ""), ["panels.png", "panels.svg"]);
    assert_has(&lab.run("plot a --charts npz --out never", 2).stderr, "they have: nps, panels");
    assert!(!lab.path("never").exists());
}

#[test]
fn a_borrowed_letter_keeps_the_weight_of_its_line() {
    if !Path::new("/usr/share/fonts/truetype/dejavu/DejaVuSans-Bold.ttf").exists() {
        return skip("fonts-dejavu-core is not installed");
    }
    let lab = Lab::new();
    copy_and_edit(&lab, SWEEP, "run", |summary| summary["engine"]["name"] = json!(NAMES[3]));
    lab.run("plot run --format pdf --charts nps", 0);
    let pdf = String::from_utf8_lossy(&fs::read(lab.path("run/nps.pdf")).unwrap()).into_owned();
    let fonts = pdf.lines().filter(|line| line.contains("/BaseFont") && !line.contains("Roboto"));
    let borrowed = Vec::from_iter(fonts);
    assert!(!borrowed.is_empty() && !borrowed.iter().any(|it| it.contains("Bold")), "{borrowed:?}");
}
