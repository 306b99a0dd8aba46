//! Replaces the scores of training positions with those of a chess engine, for the ablation's
//! control network. Usage: relabel ENGINE DEPTH < positions.bin > relabelled.bin

use std::error::Error;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::process::{Command, Stdio};

use slopfish_trainer::unstable::{RECORD_BYTES, from_bytes, to_bytes, unpack};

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
    let mut engine = Command::new(&program)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .map_err(|cause| format!("cannot start {program}: {cause}"))?;
    let mut commands = engine.stdin.take().ok_or("no pipe")?;
    let mut replies = BufReader::new(engine.stdout.take().ok_or("no pipe")?).lines();
    commands.write_all(b"uci\nsetoption name Hash value 1\n")?;
    let mut output = BufWriter::new(io::stdout().lock());
    for mut record in records.iter().map(from_bytes) {
        let position = unpack(&record).ok_or("a record is not a bulletformat position")?;
        commands.write_all(format!("position fen {position}\ngo depth {depth}\n").as_bytes())?;
        record.score = last_score(&mut replies)?;
        output.write_all(to_bytes(&[record]))?;
    }
    drop(commands);
    engine.wait()?;
    Ok(output.flush()?)
}

/// Reads up to `bestmove`.
fn last_score(replies: impl Iterator<Item = io::Result<String>>) -> Result<i16, Box<dyn Error>> {
    let mut score = None;
    for line in replies {
        let line = line?;
        if line.starts_with("bestmove") {
            return Ok(score.ok_or("the engine gave no score")?);
        }
        let mut words = line.split(' ').skip_while(|&word| word != "score").skip(1);
        score = match (words.next(), words.next().map(str::parse::<i16>)) {
            (Some("cp"), Some(centipawns)) => Some(centipawns?),
            (Some("mate"), Some(moves)) => Some(moves?.signum() * MATE_CENTIPAWNS),
            _ => score,
        };
    }
    Err("the engine ended".into())
}
