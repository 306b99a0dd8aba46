use std::fs;
use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::Index;

use super::*;
use crate::{material_network, seeded};

const POSITIONS: u64 = 300;

/// The data in `folder`, once it holds `target` positions.
fn fill(folder: &Path, target: u64) -> Vec<u8> {
    let (network, shard) = (Arc::new(material_network()), Shard { number: 1, count: 1 });
    let mut run = Datagen::open(folder, network, 7, 5, shard).unwrap();
    run.run(target, 1, &AtomicBool::new(false), |_| {}).unwrap();
    fs::read(folder.join(POSITIONS_FILE)).unwrap()
}

static WHOLE: LazyLock<Vec<u8>> =
    LazyLock::new(|| fill(tempfile::tempdir().unwrap().path(), POSITIONS));

fn manifests() -> impl Strategy<Value = Manifest> {
    (any::<[u64; 4]>(), "[0-9a-f]{8}", 1..100u32, 100u32..).prop_map(
        |([seed, nodes, games, positions], network, number, count)| {
            let recipe = Recipe { seed, nodes, network, shard: Shard { number, count } };
            Manifest { format: FORMAT, recipe, games, positions }
        },
    )
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn any_manifest_round_trips(saved in manifests()) {
        let folder = tempfile::tempdir().unwrap();
        store::write_json(&folder.path().join(MANIFEST_FILE), &saved).unwrap();
        prop_assert_eq!(Manifest::load(folder.path()).unwrap(), saved);
    }

    /// A kill leaves the manifest of the last step, and any part of the positions after it.
    #[test]
    fn a_run_cut_at_any_byte_resumes_to_the_same_data(last_step in 0..POSITIONS, cut: Index) {
        let folder = tempfile::tempdir().unwrap();
        let saved = fill(folder.path(), last_step).len();
        let written = saved + cut.index(WHOLE.len() - saved + 1);
        fs::write(folder.path().join(POSITIONS_FILE), &WHOLE[..written]).unwrap();
        prop_assert!(fill(folder.path(), POSITIONS) == *WHOLE);
    }
}
