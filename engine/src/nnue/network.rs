//! The network's weights and its file.
//!
//! The file is little-endian: the magic `SLOPNNUE`; four `u32` (format, width, output buckets,
//! tactic inputs); the weights as `i16`, in the order of [`Shape::sections`]; and a CRC-32 of all
//! that comes before it.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::{Arc, LazyLock};

use super::inputs::PIECE_INPUTS;
use super::tactics::{TACTIC_WIDTH, Tactics};
use crate::pages::Pages;
use crate::simd::{BLOCK_LANES, Block};

/// The quantised value of 1.0 in the first layer, where activations are clipped.
pub const ACTIVATION_ONE: i16 = 255;
/// The quantised value of 1.0 in the output layer's weights.
pub const OUTPUT_ONE: i16 = 64;
/// Output weights stay within this, so that activation × weight fits 16 bits.
pub const MAX_OUTPUT_WEIGHT: i16 = 127;
/// Centipawns per unit of output. An output is the logit of the expected result.
pub const SCORE_SCALE: i32 = 400;

const MAGIC: &[u8; 8] = b"SLOPNNUE";
const FORMAT: u32 = 1;
const HEADER_BYTES: usize = 24;
const CHECKSUM_BYTES: usize = 4;
const MAX_WIDTH: usize = 2048;
const MAX_BUCKETS: usize = 16;
/// Above the largest shape's file.
const MAX_FILE_BYTES: u64 = 8 << 20;

/// Why a network cannot be used.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum NetworkError {
    #[error(transparent)]
    Unreadable(#[from] io::Error),
    #[error("it is not a Slopfish network")]
    Foreign,
    #[error("it has format {0}, and this release reads format {FORMAT}; upgrade slopfish")]
    Format(u32),
    #[error(
        "its shape is not supported: the width is a multiple of {BLOCK_LANES} up to {MAX_WIDTH}, \
         with 1 to {MAX_BUCKETS} output buckets"
    )]
    Shape,
    #[error("it is truncated or padded: its shape needs {expected_bytes} bytes")]
    Size { expected_bytes: usize },
    #[error("it is damaged: its checksum does not match")]
    Checksum,
    #[error("an output weight is beyond ±{MAX_OUTPUT_WEIGHT}")]
    WeightRange,
}

/// The size of a network.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    width: usize,
    buckets: usize,
    tactics: Tactics,
}

impl Shape {
    /// `width` neurons a side and `buckets` output layers, with these tactic inputs.
    pub fn new(width: usize, buckets: usize, tactics: Tactics) -> Result<Self, NetworkError> {
        let supported = width.is_multiple_of(BLOCK_LANES)
            && (1..=MAX_WIDTH).contains(&width)
            && (1..=MAX_BUCKETS).contains(&buckets);
        supported.then_some(Self { width, buckets, tactics }).ok_or(NetworkError::Shape)
    }

    /// Neurons a side.
    pub fn width(self) -> usize {
        self.width
    }

    /// Output layers.
    pub fn buckets(self) -> usize {
        self.buckets
    }

    /// Which tactic inputs it has.
    #[inline(always)]
    pub fn tactics(self) -> Tactics {
        self.tactics
    }

    /// The same size, with other tactic inputs.
    pub fn with(self, tactics: Tactics) -> Self {
        Self { tactics, ..self }
    }

    /// How many of the mover's neurons the tactic inputs feed.
    #[inline(always)]
    pub fn tactic_width(self) -> usize {
        if self.tactics == Tactics::None { 0 } else { self.width.min(TACTIC_WIDTH) }
    }

    /// The number of weights in each part, in file order: piece inputs, tactic inputs, first-layer
    /// biases, output weights (per bucket: the mover's half, then the other) and output biases.
    pub fn sections(self) -> [usize; 5] {
        let tactics = self.tactics.inputs() * self.tactic_width();
        [
            PIECE_INPUTS * self.width,
            tactics,
            self.width,
            self.buckets * 2 * self.width,
            self.buckets,
        ]
    }

    /// The number of weights and biases in all sections.
    pub fn weight_count(self) -> usize {
        self.sections().iter().sum()
    }

    fn file_bytes(self) -> usize {
        HEADER_BYTES + 2 * self.weight_count() + CHECKSUM_BYTES
    }
}

impl std::fmt::Display for Shape {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let tactics = if self.tactics == Tactics::None { "without" } else { "with" };
        write!(out, "width {}, {} buckets, {tactics} tactic inputs", self.width, self.buckets)
    }
}

/// A quantised network.
#[derive(Debug, PartialEq, Eq)]
pub struct Network {
    shape: Shape,
    /// The rows of the piece inputs, then those of the tactic inputs.
    input_weights: Pages<Block>,
    pub(super) biases: Vec<Block>,
    pub(super) output_weights: Vec<Block>,
    /// In units of 1 / ([`OUTPUT_ONE`] × [`ACTIVATION_ONE`]).
    pub(super) output_biases: Vec<i16>,
}

impl Network {
    /// The network built into the engine.
    pub fn embedded() -> Arc<Self> {
        static EMBEDDED: LazyLock<Arc<Network>> = LazyLock::new(|| {
            let file = include_bytes!("../../networks/default.nnue");
            Arc::new(Network::from_bytes(file).expect("the embedded network is valid"))
        });
        Arc::clone(&EMBEDDED)
    }

    /// A network from all its weights, in the order of [`Shape::sections`].
    pub fn from_weights(shape: Shape, weights: &[i16]) -> Result<Self, NetworkError> {
        if weights.len() != shape.weight_count() {
            return Err(NetworkError::Size { expected_bytes: shape.file_bytes() });
        }
        let mut rest = weights;
        let [pieces, tactics, biases, outputs, output_biases] =
            shape.sections().map(|length| rest.split_off(..length).unwrap_or_default());
        if outputs.iter().any(|weight| !(-MAX_OUTPUT_WEIGHT..=MAX_OUTPUT_WEIGHT).contains(weight)) {
            return Err(NetworkError::WeightRange);
        }
        let inputs = &weights[..pieces.len() + tactics.len()];
        let mut input_weights = Pages::rounded_up(inputs.len() / BLOCK_LANES)?;
        bytemuck::cast_slice_mut::<Block, i16>(&mut input_weights).copy_from_slice(inputs);
        Ok(Self {
            shape,
            input_weights,
            biases: bytemuck::pod_collect_to_vec(biases),
            output_weights: bytemuck::pod_collect_to_vec(outputs),
            output_biases: output_biases.to_vec(),
        })
    }

    /// Reads a network file.
    pub fn load(path: &Path) -> Result<Self, NetworkError> {
        // Opening a pipe or a terminal could wait for ever.
        if !path.metadata()?.is_file() {
            return Err(NetworkError::Foreign);
        }
        let mut bytes = Vec::new();
        File::open(path)?.take(MAX_FILE_BYTES).read_to_end(&mut bytes)?;
        Self::from_bytes(&bytes)
    }

    /// Parses the content of a network file.
    pub fn from_bytes(file: &[u8]) -> Result<Self, NetworkError> {
        let header = file.get(..HEADER_BYTES).and_then(|header| header.strip_prefix(MAGIC));
        let fields = header.ok_or(NetworkError::Foreign)?.as_chunks().0;
        let [format, width, buckets, tactics] =
            [0, 1, 2, 3].map(|at| u32::from_le_bytes(fields[at]));
        if format != FORMAT {
            return Err(NetworkError::Format(format));
        }
        let mut sets = [Tactics::None, Tactics::Offers, Tactics::All].into_iter();
        let tactics =
            sets.find(|set| set.inputs() == tactics as usize).ok_or(NetworkError::Shape)?;
        let shape = Shape::new(width as usize, buckets as usize, tactics)?;
        if file.len() != shape.file_bytes() {
            return Err(NetworkError::Size { expected_bytes: shape.file_bytes() });
        }
        let (content, checksum) = file.split_at(file.len() - CHECKSUM_BYTES);
        if crc32fast::hash(content).to_le_bytes() != checksum {
            return Err(NetworkError::Checksum);
        }
        let weights = content[HEADER_BYTES..].as_chunks().0.iter().copied().map(i16::from_le_bytes);
        Self::from_weights(shape, &weights.collect::<Vec<_>>())
    }

    /// All the weights, in the order of [`Shape::sections`].
    pub fn weights(&self) -> impl Iterator<Item = i16> {
        let layers = [&self.input_weights[..], &self.biases, &self.output_weights];
        layers.into_iter().flatten().flat_map(|block| &block.0).chain(&self.output_biases).copied()
    }

    /// The content of the network's file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut file = MAGIC.to_vec();
        let header = [self.shape.width, self.shape.buckets, self.shape.tactics.inputs()];
        file.extend(FORMAT.to_le_bytes());
        file.extend(header.into_iter().flat_map(|field| (field as u32).to_le_bytes()));
        file.extend(self.weights().flat_map(i16::to_le_bytes));
        file.extend(crc32fast::hash(&file).to_le_bytes());
        file
    }

    /// The checksum in the network's file, which serves as its name.
    pub fn checksum(&self) -> u32 {
        let file = self.to_bytes();
        crc32fast::hash(&file[..file.len() - CHECKSUM_BYTES])
    }

    /// The network's size.
    #[inline(always)]
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// The weights of one piece input.
    #[inline(always)]
    pub(super) fn row(&self, input: usize) -> &[Block] {
        &self.input_weights[input * self.biases.len()..][..self.biases.len()]
    }

    /// The weights of all tactic inputs.
    #[inline(always)]
    pub(super) fn tactic_weights(&self) -> &[Block] {
        &self.input_weights[PIECE_INPUTS * self.biases.len()..]
    }
}
