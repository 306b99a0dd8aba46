//! Replaces the scores of training positions with those of a chess engine, for the ablation's
//! control network. Usage: relabel ENGINE DEPTH < positions.bin > relabelled.bin

use std::error::Error;
use std::io::{self, BufWriter, Read, Write};
use std::time::Duration;

use arbiter::{EngineSpec, Launch, Limit, Score, UciEngine};
use slopfish_trainer::{RECORD_BYTES, from_bytes, to_bytes, unpack};

/// Stands for a mate, which self-play data never holds.
const MATE_CENTIPAWNS: i16 = 3000;

fn main() -> Result<(), Box<dyn Error>> {
    let [program, depth]: [String; 2] = Vec::from_iter(std::env::args().skip(1))
        .try_into()
        .map_err(|_| "usage: relabel ENGINE DEPTH < positions.bin > relabelled.bin")?;
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes)?;
    let (records, []) = bytes.as_chunks::<RECORD_BYTES>() else {
        return Err("the input ends inside a record".into());
    };
    let limit = Limit::Work { depth: Some(depth.parse()?), clock: Duration::ZERO };
    let mut engine = UciEngine::start(&Launch::new(&EngineSpec::new(program)))?;
    engine.set_option("Hash", "1")?;
    let mut output = BufWriter::new(io::stdout().lock());
    for mut record in records.iter().map(from_bytes) {
        let position = unpack(&record).ok_or("a record is not a bulletformat position")?;
        let report = engine.search(&position.to_string().parse()?, limit)?;
        record.score = match report.score.ok_or("the engine gave no score")? {
            Score::Centipawns(centipawns) => centipawns.try_into()?,
            Score::Mate(moves) => moves.signum() as i16 * MATE_CENTIPAWNS,
        };
        output.write_all(to_bytes(&[record]))?;
    }
    Ok(output.flush()?)
}
