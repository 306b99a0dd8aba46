//! `datagen` and `train`, from material counting to a network that the engine plays with.

use std::fs;
use std::path::Path;

use crate::support::{Session, slopfish, wait_until};

const DATAGEN: &str = "datagen --network material --nodes 20";
const TRAIN: &str = "train --width 64 --buckets 1 --threads 2";

fn run(folder: &Path, arguments: &str) -> (Option<i32>, String) {
    let output = slopfish().current_dir(folder).args(arguments.split(' ')).output().unwrap();
    (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

fn succeed(folder: &Path, arguments: &str) -> String {
    let (code, text) = run(folder, arguments);
    assert_eq!(code, Some(0), "{arguments}: {text}");
    text
}

fn refuse(folder: &Path, arguments: &str, cause: &str) {
    let (code, text) = run(folder, arguments);
    assert!(code == Some(2) && text.contains(cause), "{arguments}: {text}");
}

#[test]
fn data_is_the_same_after_a_kill_and_on_any_number_of_threads() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    succeed(folder, &format!("{DATAGEN} --positions 9000 --threads 2 --out whole"));
    succeed(folder, &format!("{DATAGEN} --positions 2000 --threads 1 --out pieces"));
    let torn = [fs::read(folder.join("pieces/positions.bin")).unwrap(), vec![7; 45]].concat();
    fs::write(folder.join("pieces/positions.bin"), torn).unwrap();
    succeed(folder, &format!("{DATAGEN} --positions 9000 --threads 1 --out pieces"));
    assert!(
        fs::read(folder.join("whole/positions.bin")).unwrap()
            == fs::read(folder.join("pieces/positions.bin")).unwrap()
    );
    refuse(folder, &format!("{DATAGEN} --seed 2 --out whole"), "was made with seed 1");
}

#[test]
fn shards_divide_the_games_and_overlaps_are_refused() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    // Each run stops after its first game, except the whole one.
    for (name, flags) in [
        ("one", "--shard 1/2"),
        ("two", "--shard 2/2"),
        ("odd", "--shard 2/4"),
        ("deep", "--shard 1/4"),
    ] {
        succeed(folder, &format!("{DATAGEN} --positions 1 --threads 1 {flags} --out {name}"));
    }
    succeed(folder, &format!("{DATAGEN} --positions 1000 --threads 1 --out whole"));
    let [one, two, whole] = ["one", "two", "whole"]
        .map(|name| fs::read(folder.join(name).join("positions.bin")).unwrap());
    assert!(one != two && whole.starts_with(&[one, two].concat()));

    refuse(folder, &format!("{TRAIN} two odd --out net"), "hold the same games");
    refuse(folder, &format!("{TRAIN} one one/positions.bin --out net"), "hold the same games");
    refuse(folder, &format!("{TRAIN} one two --out net"), "too few");
    succeed(
        folder,
        "datagen --network material --nodes 5 --positions 1 --threads 1 --shard 3/4 --out quick",
    );
    refuse(folder, &format!("{TRAIN} deep quick --out net"), "another shard of its run");
    refuse(folder, &format!("{DATAGEN} --shard 0/2 --out zero"), "K from 1 to N");
    fs::write(folder.join("text.bin"), "not positions, but 32 bytes long").unwrap();
    refuse(
        folder,
        &format!("{TRAIN} text.bin --out net"),
        "record 1 is not a bulletformat position",
    );
}

#[test]
fn training_learns_resumes_exactly_and_gives_the_engine_a_network() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    succeed(folder, &format!("{DATAGEN} --positions 25000 --out data"));
    let train = format!("{TRAIN} data --epochs 6 --learning-rate 0.01 --out");
    let log = succeed(folder, &format!("{train} whole"));
    let [training, validation] = ["training loss ", "validation loss "].map(|label| {
        let loss = |line: &str| line.split(label).nth(1)?.split(',').next()?.parse::<f64>().ok();
        Vec::from_iter(log.lines().filter_map(loss))
    });
    assert!(training.len() == 6 && training[5] < training[0] * 0.5, "{log}");
    // So few games are held out that their loss is noisy, and is lowest after two epochs.
    assert!(validation[5] < training[0] * 0.8, "{log}");
    assert!(folder.join("whole/loss.png").exists());
    succeed(folder, "plot whole --format svg,csv --out paper");
    let text = |path| fs::read_to_string(folder.join(path)).unwrap();
    assert!(text("paper/loss.svg") == text("whole/loss.svg"));
    let last_row = format!("6,{:.6},{:.6}", training[5], validation[5]);
    assert_eq!(text("paper/loss.csv").lines().last(), Some(&last_row[..]));

    let killed =
        Session::spawn(slopfish().current_dir(folder).args(train.split(' ')).arg("killed"), "");
    wait_until(|| folder.join("killed/checkpoint.bin").exists());
    drop(killed);
    fs::write(folder.join("killed/.tmpAb12Cd"), "half a checkpoint").unwrap();
    succeed(folder, &format!("{train} killed"));
    let names = fs::read_dir(folder.join("killed")).unwrap().map(|file| file.unwrap().file_name());
    assert_eq!(names.filter(|name| name.as_encoded_bytes().starts_with(b".")).count(), 0);
    assert!(
        fs::read(folder.join("whole/network.nnue")).unwrap()
            == fs::read(folder.join("killed/network.nnue")).unwrap()
    );
    refuse(folder, &format!("{TRAIN} data --epochs 2 --out whole"), "was made with");

    let mut engine = Session::start(&format!(
        "setoption name EvalFile value {}/whole/network.nnue",
        folder.display()
    ));
    let a_queen_up =
        engine.ask("position fen 4k3/pppp4/8/8/8/8/PPPP4/4K2Q w - -\neval", "Evaluation");
    assert!(a_queen_up[0].starts_with("Evaluation: +"), "{a_queen_up:?}");
}
