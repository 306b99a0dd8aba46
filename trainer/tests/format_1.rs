//! Data, a checkpoint and a book in format 1.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use engine::InstructionSet;
use engine::nnue::{Accumulators, Network, Shape, Tactics};
use slopfish_trainer::book::Tree;
use slopfish_trainer::{Datagen, Dataset, History, Settings, Start, Training, material_network};

fn copy_of(fixture: &str) -> tempfile::TempDir {
    let copy = tempfile::tempdir().unwrap();
    for file in fs::read_dir(Path::new("tests/fixtures").join(fixture)).unwrap() {
        let file = file.unwrap();
        fs::copy(file.path(), copy.path().join(file.file_name())).unwrap();
    }
    copy
}

#[test]
fn a_datagen_run_opens_whole_and_goes_on() {
    let (folder, network) = (copy_of("data-v1"), Arc::new(material_network()));
    let saved = fs::read(folder.path().join("positions.bin")).unwrap();
    let mut run = Datagen::open(folder.path(), network, 3, 20, "1/1".parse().unwrap()).unwrap();
    assert_eq!((run.games(), run.positions()), (78, 1510));
    run.run(1600, 1, &AtomicBool::new(false), |_| {}).unwrap();
    let extended = fs::read(folder.path().join("positions.bin")).unwrap();
    assert!(extended.len() > saved.len() && extended.starts_with(&saved));
}

#[test]
fn a_checkpoint_gives_its_losses_and_its_network() {
    let data = Dataset::load(&[PathBuf::from("tests/fixtures/data-v1")]).unwrap();
    assert_eq!(data.counts(), [1411, 99, 0]);
    let (folder, start) =
        (copy_of("training-v1"), Start::Fresh(Shape::new(64, 1, Tactics::None).unwrap()));
    let settings = Settings { epochs: 1, learning_rate: 0.002, result_weight: 0.25, seed: 1 };
    let training = Training::open(folder.path(), &data, &start, settings, 1).unwrap();
    assert_eq!(format!("{:.6}", training.history().losses[0].validation), "0.075536");
    assert_eq!(History::load(folder.path()).unwrap().epochs, 1);
    assert_eq!(Network::load(&training.network_path()).unwrap().checksum(), 0x060c_2f44);
}

#[test]
fn a_run_without_the_motif_inputs_resumes_and_its_network_gains_them_in_a_new_run() {
    let data = Dataset::load(&[PathBuf::from("tests/fixtures/data-v1")]).unwrap();
    let settings = Settings { epochs: 2, learning_rate: 0.002, result_weight: 0.25, seed: 1 };
    let train = |folder: &Path, start: Start, settings| {
        let run = Training::open(folder, &data, &start, settings, 1).unwrap();
        let run = run.epoch(&AtomicBool::new(false), |_| {}).unwrap().unwrap();
        Network::load(&run.network_path()).unwrap()
    };
    let fresh = |tactics| Start::Fresh(Shape::new(64, 1, tactics).unwrap());
    let [stored, unbroken, further] = [(); 3].map(|()| tempfile::tempdir().unwrap());
    for folder in [&stored, &unbroken] {
        train(folder.path(), fresh(Tactics::Offers), settings);
    }
    let resumed = train(stored.path(), fresh(Tactics::All), settings);
    assert!(resumed == train(unbroken.path(), fresh(Tactics::Offers), settings));

    let scores = |network: &Network| {
        let score = |position| {
            let mut layers = Accumulators::new(network).unwrap();
            layers.evaluate(InstructionSet::fastest(), network, position)
        };
        engine::bench::positions().iter().map(score).collect::<Vec<_>>()
    };
    let before = scores(&resumed);
    let grown =
        train(further.path(), Start::From(resumed), Settings { learning_rate: 1e-9, ..settings });
    assert_eq!((grown.shape().tactics(), scores(&grown)), (Tactics::All, before));
}

#[test]
fn a_book_gives_the_moves_that_its_polyglot_file_has() {
    let folder = Path::new("tests/fixtures/book-v1");
    let (tree, nodes) = Tree::load(folder).unwrap();
    assert_eq!((tree.positions(), nodes), (6, 1000));
    let start = engine::Game::default();
    let candidates = tree.candidates(start.position()).unwrap();
    let advice = engine::book::Book::load(&folder.join("book.bin")).unwrap().advice(&start);
    let played = candidates.iter().filter(|candidate| candidate.share > 0.0);
    assert_eq!(candidates.len(), 20);
    assert!(!advice.moves.is_empty());
    assert!(
        played
            .map(|candidate| candidate.line[0])
            .eq(advice.moves.iter().map(|&(played, _)| played))
    );
}
