//! A training run between two epochs.
//!
//! The file is one line of JSON, then the weights and AdamW's two moments as little-endian `f32`.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::model::Model;
use crate::optimiser::AdamW;
use crate::training::EpochLoss;

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Header {
    format: u32,
    /// The data and the settings, in words.
    pub recipe: String,
    pub losses: Vec<EpochLoss>,
}

pub fn save(
    path: &Path,
    recipe: &str,
    losses: &[EpochLoss],
    model: &Model,
    optimiser: &AdamW,
) -> Result<(), store::Error> {
    let header = Header { format: FORMAT, recipe: recipe.to_owned(), losses: losses.to_vec() };
    let mut file =
        serde_json::to_vec(&header).map_err(|cause| store::Error::damaged(path, cause))?;
    file.push(b'\n');
    let numbers =
        [&model.weights[..], &optimiser.momentum, &optimiser.variance].into_iter().flatten();
    file.extend(numbers.flat_map(|number| number.to_le_bytes()));
    store::write_atomically(path, file)
}

/// The header, and the numbers after it.
pub fn load(path: &Path) -> Result<(Header, Vec<f32>), store::Error> {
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
    let numbers = parts.next().unwrap_or_default().as_chunks().0;
    Ok((header, numbers.iter().copied().map(f32::from_le_bytes).collect()))
}

#[cfg(test)]
mod tests {
    use engine::nnue::Shape;

    use super::*;

    #[test]
    fn any_state_round_trips() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("checkpoint.bin");
        for seed in 0..4 {
            let shape = Shape::new(64, 1 + seed as usize, seed % 2 == 0).unwrap();
            let [model, momentum, variance] = [0, 10, 20].map(|at| Model::random(shape, seed + at));
            let optimiser =
                AdamW { momentum: momentum.weights.to_vec(), variance: variance.weights.to_vec() };
            let losses = vec![EpochLoss { training: 0.5, validation: 0.25 }; seed as usize];
            save(&path, "two\nlines", &losses, &model, &optimiser).unwrap();
            let (header, numbers) = load(&path).unwrap();
            assert_eq!((&header.recipe[..], header.losses), ("two\nlines", losses));
            assert!(numbers == [&model.weights[..], &momentum.weights, &variance.weights].concat());
        }
    }
}
