//! A training run between two epochs.
//!
//! The file is one line of JSON, then the weights and AdamW's two moments as little-endian `f32`.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::History;
use crate::model::Model;
use crate::optimiser::AdamW;

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Header {
    format: u32,
    #[serde(flatten)]
    history: History,
}

pub fn save(
    path: &Path,
    history: &History,
    model: &Model,
    optimiser: &AdamW,
) -> Result<(), store::Error> {
    let header = Header { format: FORMAT, history: history.clone() };
    let mut file =
        serde_json::to_vec(&header).map_err(|cause| store::Error::damaged(path, cause))?;
    file.push(b'\n');
    let numbers =
        [&model.weights[..], &optimiser.momentum, &optimiser.variance].into_iter().flatten();
    file.extend(numbers.flat_map(|number| number.to_le_bytes()));
    store::write_atomically(path, file)
}

/// The history, and the numbers after it.
pub fn load(path: &Path) -> Result<(History, Vec<f32>), store::Error> {
    let file = std::fs::read(path).map_err(store::Error::io("read", path))?;
    let mut parts = file.splitn(2, |&byte| byte == b'\n');
    let header: Header = serde_json::from_slice(parts.next().unwrap_or_default())
        .map_err(|cause| store::Error::damaged(path, cause))?;
    if header.format > FORMAT {
        return Err(store::Error::TooNew {
            path: path.to_owned(),
            found: header.format,
            newest: FORMAT,
        });
    }
    let mut history = header.history;
    if history.epochs == 0 {
        history.epochs = epochs_in(&history.recipe).unwrap_or_default();
    }
    let numbers = parts.next().unwrap_or_default().as_chunks().0;
    Ok((history, numbers.iter().copied().map(f32::from_le_bytes).collect()))
}

/// Older checkpoints give the run's length only in their recipe.
fn epochs_in(recipe: &str) -> Option<u32> {
    recipe.split(", ").find_map(|part| part.strip_suffix(" epochs")?.parse().ok())
}

#[cfg(test)]
mod tests {
    use engine::nnue::{Shape, Tactics};

    use super::*;
    use crate::EpochLoss;

    #[test]
    fn any_state_round_trips() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("checkpoint.bin");
        for seed in 0..4 {
            let tactics = if seed % 2 == 0 { Tactics::All } else { Tactics::None };
            let shape = Shape::new(64, 1 + seed as usize, tactics).unwrap();
            let [model, momentum, variance] = [0, 10, 20].map(|at| Model::random(shape, seed + at));
            let optimiser =
                AdamW { momentum: momentum.weights.to_vec(), variance: variance.weights.to_vec() };
            let losses = vec![EpochLoss { training: 0.5, validation: 0.25 }; seed as usize];
            let history = History { recipe: "two\nlines".to_owned(), epochs: 5, losses };
            save(&path, &history, &model, &optimiser).unwrap();
            let (read, numbers) = load(&path).unwrap();
            assert_eq!(read, history);
            assert!(numbers == [&model.weights[..], &momentum.weights, &variance.weights].concat());
        }
    }
}
