//! A folder with an opening book, grown in resumable steps.

mod frontier;
mod rival;
mod searched;
mod tree;

use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use engine::Position;
use engine::nnue::Network;
use serde::{Deserialize, Serialize};
use store::{AppendLog, Layout, RunFolder};

pub use rival::Rival;
pub use tree::{Candidate, Tree};

use crate::Error;
use crate::searchers::Searchers;
use searched::Searched;

const MANIFEST_FILE: &str = "book.json";
const POSITIONS_FILE: &str = "positions.jsonl";
/// The book for engines and GUIs, in Polyglot's format.
pub const BOOK_FILE: &str = "book.bin";
const LAYOUT: Layout =
    Layout { kind: "book", marker: MANIFEST_FILE, outputs: &[POSITIONS_FILE, BOOK_FILE] };
const FORMAT: u32 = 1;
/// Searches per thread between two plans. More would be chosen with less knowledge.
const SEARCHES_PER_STEP: usize = 4;
/// A plan walks the whole tree, so a step also grows with it.
const POSITIONS_PER_SEARCH_IN_A_STEP: usize = 200;
const NODES_PER_HASH_MEBIBYTE: u64 = 1 << 16;
const MOST_HASH_MEBIBYTES: u64 = 256;

/// What decides the scores.
#[derive(PartialEq, Serialize, Deserialize)]
struct Manifest {
    format: u32,
    nodes: u64,
    /// The network's checksum.
    network: String,
}

impl Manifest {
    fn describe(&self) -> String {
        format!("{} nodes and network {}", self.nodes, self.network)
    }
}

/// An open book folder.
pub struct Growth {
    folder: RunFolder,
    network: Arc<Network>,
    nodes: u64,
    log: AppendLog,
    tree: Tree,
}

impl Growth {
    /// Starts a book in `folder`, or takes up the one there if it has the same settings.
    pub fn open(folder: &Path, network: Arc<Network>, nodes: u64) -> Result<Self, Error> {
        let claimed = RunFolder::claim(folder, LAYOUT)?;
        let wanted =
            Manifest { format: FORMAT, nodes, network: format!("{:08x}", network.checksum()) };
        if !claimed.holds_run() {
            store::write_json(&folder.join(MANIFEST_FILE), &wanted)?;
        }
        let (stored, tree, whole_bytes) = read(folder)?;
        if stored != wanted {
            let (stored, wanted) = (stored.describe(), wanted.describe());
            return Err(Error::OtherSettings { folder: folder.to_owned(), stored, wanted });
        }
        let log = AppendLog::open(&folder.join(POSITIONS_FILE), whole_bytes)?;
        Ok(Self { folder: claimed, network, nodes, log, tree })
    }

    /// The positions searched so far.
    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    /// Searches until the book has `target` positions or `interrupted` is set, and then writes it
    /// in Polyglot's format. With 0 `threads` it uses every allowed core.
    pub fn run(
        &mut self,
        target: usize,
        rival: &Rival,
        threads: usize,
        interrupted: &AtomicBool,
        mut saved: impl FnMut(&Tree),
    ) -> Result<(), Error> {
        let hash_mebibytes = (self.nodes / NODES_PER_HASH_MEBIBYTE).clamp(1, MOST_HASH_MEBIBYTES);
        let searchers = Searchers::new(threads, &self.network, hash_mebibytes as usize)?;
        while self.tree.positions() < target && !interrupted.load(Relaxed) {
            let done = self.tree.positions();
            let step =
                (SEARCHES_PER_STEP * searchers.count()).max(done / POSITIONS_PER_SEARCH_IN_A_STEP);
            let positions = match done {
                0 => vec![Position::default()],
                _ => frontier::likeliest(&self.tree, rival, step.min(target - done)),
            };
            if positions.is_empty() {
                let path = self.folder.path().join(POSITIONS_FILE);
                return Err(store::Error::damaged(
                    &path,
                    "none of its moves leads to a new position",
                )
                .into());
            }
            let search = |searcher: &mut _, position| Searched::of(position, searcher, self.nodes);
            for searched in searchers.map(positions, interrupted, search).into_iter().flatten() {
                self.log.append(searched.to_line())?;
                self.tree.add(searched);
            }
            self.log.sync()?;
            self.tree.back_up();
            saved(&self.tree);
        }
        let path = self.folder.path().join(BOOK_FILE);
        Ok(store::write_atomically(&path, self.tree.to_book().as_bytes())?)
    }
}

impl Tree {
    /// The book in `folder`, which may be growing meanwhile, and the nodes of its searches.
    pub fn load(folder: &Path) -> Result<(Self, u64), store::Error> {
        read(folder).map(|(manifest, tree, _)| (tree, manifest.nodes))
    }
}

/// The folder's settings, its tree, and the length of its whole records. A kill may have torn the last.
fn read(folder: &Path) -> Result<(Manifest, Tree, u64), store::Error> {
    let manifest = store::read_json(&folder.join(MANIFEST_FILE), FORMAT)?;
    let path = folder.join(POSITIONS_FILE);
    let text = match path.exists() {
        true => fs::read_to_string(&path).map_err(store::Error::io("read", &path))?,
        false => String::new(),
    };
    let whole = &text[..text.rfind('\n').map_or(0, |at| at + 1)];
    let mut tree = Tree::default();
    let lines = (1..).zip(whole.trim_start_matches('\u{feff}').lines());
    for (number, line) in lines.filter(|(_, line)| !line.trim().is_empty()) {
        let damaged = |cause| store::Error::damaged(&path, format!("line {number}: {cause}"));
        tree.add(Searched::from_line(line).map_err(damaged)?);
    }
    if tree.positions() > 0 && tree.root().is_none() {
        return Err(store::Error::damaged(&path, "it lacks the start position"));
    }
    tree.back_up();
    Ok((manifest, tree, whole.len() as u64))
}
