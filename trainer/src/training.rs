//! A resumable training run.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bulletformat::ChessBoard;
use engine::InstructionSet;
use engine::nnue::{Network, Shape, Tactics};
use rayon::prelude::*;
use store::{Layout, RunFolder};

use crate::model::Model;
use crate::optimiser::{AdamW, schedule};
use crate::passes::Example;
use crate::{Dataset, EpochLoss, Error, History, checkpoint};

pub const CHECKPOINT_FILE: &str = "checkpoint.bin";
pub const NETWORK_FILE: &str = "network.nnue";
const LAYOUT: Layout =
    Layout { kind: "training run", marker: CHECKPOINT_FILE, outputs: &[NETWORK_FILE] };
const BATCH: usize = 4096;
/// Examples that go through a pass together.
const GROUP: usize = 64;

/// The weights that training starts from.
pub enum Start {
    /// Random ones.
    Fresh(Shape),
    /// Those of an earlier network. If it has some of the tactic inputs, it gains the rest.
    From(Network),
}

/// How to train.
#[derive(Clone, Copy)]
pub struct Settings {
    /// Passes over the data.
    pub epochs: u32,
    /// The peak learning rate.
    pub learning_rate: f32,
    /// The share of the game's result in the target; the search's score is the rest.
    pub result_weight: f32,
    /// Decides the initial weights and the shuffles.
    pub seed: u64,
}

/// An open training folder.
pub struct Training<'a> {
    folder: RunFolder,
    data: &'a Dataset,
    settings: Settings,
    history: History,
    model: Model,
    optimiser: AdamW,
    pool: rayon::ThreadPool,
}

impl<'a> Training<'a> {
    /// Starts a run in `folder`, or takes up the one there if it has the same data and settings.
    /// With 0 `threads` it uses every allowed core.
    pub fn open(
        folder: &Path,
        data: &'a Dataset,
        start: &Start,
        settings: Settings,
        threads: usize,
    ) -> Result<Self, Error> {
        let Settings { epochs, learning_rate, result_weight, seed } = settings;
        let (model, origin) = match start {
            Start::Fresh(shape) => (Model::random(*shape, seed), shape.to_string()),
            Start::From(network) => (
                Model::from_network(network).with_all_tactics(),
                format!("network {:08x}", network.checksum()),
            ),
        };
        let recipe = format!(
            "data {:016x}, {origin}, {epochs} epochs, rate {learning_rate}, result weight {result_weight} and seed {seed}",
            data.fingerprint
        );
        let mut training = Self {
            folder: RunFolder::claim(folder, LAYOUT)?,
            data,
            settings,
            history: History { recipe, epochs, losses: Vec::new() },
            optimiser: AdamW::new(&model),
            model,
            pool: rayon::ThreadPoolBuilder::new().num_threads(threads).build()?,
        };
        if training.folder.holds_run() {
            training.resume()?;
        }
        Ok(training)
    }

    fn resume(&mut self) -> Result<(), Error> {
        let path = self.folder.path().join(CHECKPOINT_FILE);
        let (saved, numbers) = checkpoint::load(&path)?;
        if saved.recipe != self.history.recipe {
            return Err(Error::OtherSettings {
                folder: self.folder.path().to_owned(),
                stored: saved.recipe,
                wanted: self.history.recipe.clone(),
            });
        }
        // A stored run may lack the motif inputs. It ends as it began.
        let narrower = self.model.shape.with(Tactics::Offers);
        if self.model.shape.tactics() == Tactics::All
            && numbers.len() == 3 * narrower.weight_count()
        {
            self.model = Model::zeros(narrower);
            self.optimiser = AdamW::new(&self.model);
        }
        let count = self.model.weights.len();
        if numbers.len() != 3 * count {
            return Err(store::Error::damaged(&path, "its size does not fit the network").into());
        }
        let parts = [
            &mut self.model.weights[..],
            &mut self.optimiser.momentum,
            &mut self.optimiser.variance,
        ];
        parts
            .into_iter()
            .zip(numbers.chunks(count))
            .for_each(|(part, saved)| part.copy_from_slice(saved));
        self.history.losses = saved.losses;
        // A kill may have come between the checkpoint and the network.
        self.save_network()
    }

    /// Where the network of the last finished epoch is.
    pub fn network_path(&self) -> PathBuf {
        self.folder.path().join(NETWORK_FILE)
    }

    /// The settings, and the losses of the finished epochs.
    pub fn history(&self) -> &History {
        &self.history
    }

    /// Trains one epoch and saves it, reporting the positions done so far in it.
    /// Returns the run, unless `interrupted` cut the epoch short.
    pub fn epoch(
        mut self,
        interrupted: &AtomicBool,
        progress: impl Fn(usize) + Sync,
    ) -> Result<Option<Self>, Error> {
        let Some(training) = self.descend(interrupted, &progress) else { return Ok(None) };
        let validation = self.validate();
        if !(training + validation).is_finite() {
            return Err(Error::Diverged);
        }
        self.history.losses.push(EpochLoss { training, validation });
        checkpoint::save(
            &self.folder.path().join(CHECKPOINT_FILE),
            &self.history,
            &self.model,
            &self.optimiser,
        )?;
        self.save_network()?;
        Ok(Some(self))
    }

    fn save_network(&self) -> Result<(), Error> {
        Ok(store::write_atomically(&self.network_path(), self.model.quantise()?.to_bytes())?)
    }

    /// One shuffled pass of gradient descent. Returns its mean loss.
    fn descend(
        &mut self,
        interrupted: &AtomicBool,
        progress: &(impl Fn(usize) + Sync),
    ) -> Option<f64> {
        let Self { model, optimiser, settings, pool, data, .. } = self;
        let (records, epoch) = (&data.training, self.history.losses.len() as u64);
        let mut order: Vec<u32> = (0..records.len() as u32).collect();
        fastrand::Rng::with_seed(settings.seed ^ (epoch + 1) << 32).shuffle(&mut order);
        let batches = records.len().div_ceil(BATCH) as u64;
        let mut gradients = vec![Model::zeros(model.shape); pool.current_num_threads()];
        let mut total_loss = 0.0;
        pool.install(|| {
            for (number, batch) in order.chunks(BATCH).enumerate() {
                if interrupted.load(Relaxed) {
                    return None;
                }
                let shares = batch.par_chunks(batch.len().div_ceil(gradients.len()));
                let losses = shares.zip(&mut gradients).map(|(share, gradient)| {
                    // Fetched together, so that their cache misses overlap.
                    let share: Vec<_> =
                        share.iter().map(|&index| records[index as usize]).collect();
                    total_loss_of(model, &share, settings.result_weight, Some(gradient))
                });
                total_loss += losses.collect::<Vec<_>>().iter().sum::<f64>();

                let step = epoch * batches + number as u64 + 1;
                let rate = settings.learning_rate
                    * schedule(step as f32 / (batches * u64::from(settings.epochs)) as f32);
                optimiser.step(model, &mut gradients, batch.len(), rate, step);
                progress(number * BATCH + batch.len());
            }
            Some(total_loss / records.len() as f64)
        })
    }

    fn validate(&self) -> f64 {
        let records = &self.data.validation;
        let loss = |batch| total_loss_of(&self.model, batch, self.settings.result_weight, None);
        let losses: Vec<f64> = self.pool.install(|| records.par_chunks(BATCH).map(loss).collect());
        losses.iter().sum::<f64>() / records.len() as f64
    }
}

/// The summed loss of `records`. Their gradient is added to `gradient`, if there is one.
fn total_loss_of(
    model: &Model,
    records: &[ChessBoard],
    result_weight: f32,
    mut gradient: Option<&mut Model>,
) -> f64 {
    InstructionSet::fastest().enter(
        #[inline(always)]
        || {
            let (mut examples, mut total) = (Vec::new(), 0.0);
            for records in records.chunks(GROUP) {
                examples.resize_with(records.len(), Example::default);
                for (example, record) in examples.iter_mut().zip(records) {
                    example.set_record(model.shape, record, result_weight);
                }
                total += f64::from(model.forward(&mut examples));
                if let Some(gradient) = &mut gradient {
                    model.backward(&mut examples, gradient);
                }
            }
            total
        },
    )
}
