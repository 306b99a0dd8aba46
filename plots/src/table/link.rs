//! Where words lead, in a page that has the run's games.

/// Some of a run's games.
#[derive(Clone, Debug)]
pub enum Link {
    /// Those between these two.
    Pairing([String; 2]),
    /// Those in which this player broke a rule or a limit, or lost on time.
    Faults(String),
    /// The last position of the game with this number.
    End(u32),
    /// In the game with this key, the position after so many plies.
    Move(String, usize),
}
