//! Options that change from game to game of a match.

/// Chooses options for the engines of a match as it goes. Games that run at once share it.
pub trait Coach: Sync {
    /// The names and values that the first and the second engine get for game `number`, from 1.
    fn options(&self, number: u32) -> [Vec<(String, String)>; 2];

    /// Game `number` gave the first engine a `result` of 1, 0 or −1. Games are told in the order in
    /// which they were saved, beginning with those of an earlier run.
    fn learn(&self, number: u32, result: i32);
}
