//! The games and the network that a user names on the command line.

use std::io::{self, BufRead, Write, stderr, stdin};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, ensure};
use arbiter::Subject;
use engine::nnue::Network;

/// The text of a PGN file, or of standard input for `-`.
pub fn open_pgn(path: &Path) -> io::Result<Box<dyn BufRead>> {
    let mut input: Box<dyn BufRead> = match path == Path::new("-") {
        true => Box::new(arbiter::decode_text(stdin())),
        false => Box::new(arbiter::open_text(path)?),
    };
    if input.fill_buf()?.contains(&0) {
        return Err(io::Error::other("it is not plain text; unpack it, or save it as UTF-8"));
    }
    Ok(input)
}

/// The games of a PGN file, of which there is at least one.
pub fn read_games(path: &Path) -> anyhow::Result<Vec<Subject>> {
    let name = path.display().to_string();
    let games =
        open_pgn(path).and_then(|text| Subject::read(text, &name).collect::<io::Result<Vec<_>>>());
    let games = games.with_context(|| format!("cannot read {name}"))?;
    ensure!(!games.is_empty(), "cannot read {name}: it holds no PGN game");
    if let Some(game) = games.iter().find(|game| game.has_foreign_bytes()) {
        warn_of_foreign_bytes(game.source(), "a tag or a comment");
    }
    Ok(games)
}

/// The network in a file, or else the embedded one.
pub fn network(path: Option<&Path>) -> anyhow::Result<Arc<Network>> {
    path.map_or_else(|| Ok(Network::embedded()), |path| read_network(path).map(Arc::new))
}

pub fn read_network(path: &Path) -> anyhow::Result<Network> {
    Network::load(path).with_context(|| format!("cannot use {}", path.display()))
}

/// `place` is a file and a line, and `part` is what has the bytes.
pub fn warn_of_foreign_bytes(place: &str, part: &str) {
    let way_out = "save the file as UTF-8 to see the letters";
    _ = writeln!(
        stderr(),
        "warning: {place}: {part} is not UTF-8, so names show bytes such as \\xfc; {way_out}"
    );
}
