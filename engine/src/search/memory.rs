//! What is kept from one search to the next.

use bytemuck::Zeroable;

use super::evaluations::Evaluations;
use super::history::History;
use super::mate::ProofTable;
use super::{OutOfMemory, Table};
use crate::pages::Pages;

/// The mate search has one part in this many of the hash memory.
const PARTS_PER_PROOF_TABLE: usize = 8;
/// Address space that the tables must leave free, since a small allocation that fails aborts.
const SPARE_BYTES: usize = 8 << 20;

pub struct Memory {
    pub(super) table: Table,
    pub(super) proofs: ProofTable,
    small_tables: Pages<SmallTables>,
}

/// They fit in one huge page together.
#[derive(Zeroable)]
struct SmallTables {
    history: History,
    evaluations: Evaluations,
}

impl Memory {
    pub fn new(hash_mebibytes: usize) -> Result<Self, OutOfMemory> {
        let bytes = hash_mebibytes.max(1).saturating_mul(1 << 20);
        let proof_bytes = bytes / PARTS_PER_PROOF_TABLE;
        let refusal = || OutOfMemory(format!("a table of {hash_mebibytes} MiB"));
        let _spare = memmap2::MmapMut::map_anon(SPARE_BYTES).map_err(|_| refusal())?;
        let memory = Self {
            small_tables: Pages::rounded_up(1).map_err(|_| refusal())?,
            table: Table::with_bytes(bytes - proof_bytes).map_err(|_| refusal())?,
            proofs: ProofTable::new(proof_bytes).map_err(|_| refusal())?,
        };
        // This touches their pages, so that no search pays for them.
        memory.history().clear();
        memory.evaluations().clear();
        Ok(memory)
    }

    pub(super) fn history(&self) -> &History {
        &self.small_tables[0].history
    }

    pub(super) fn evaluations(&self) -> &Evaluations {
        &self.small_tables[0].evaluations
    }

    pub fn clear(&self) {
        self.table.clear();
        self.proofs.clear();
        self.history().clear();
        self.evaluations().clear();
    }

    /// Makes the entries of earlier searches the first to be replaced.
    pub(super) fn begin_search(&self) {
        self.table.begin_search();
        self.proofs.begin_search();
    }
}
