//! Scores: centipawns, or the distance to mate.

use std::ops::{Add, Neg, Sub};

/// No line is searched deeper than this.
pub const MAX_PLY: usize = 128;

/// The worth of a position to the side to move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Score(pub(crate) i32);

impl Score {
    pub(crate) const DRAW: Self = Self(0);
    pub(crate) const INFINITE: Self = Self(32_001);
    const MATE: i32 = 32_000;
    const BELOW_MATES: i32 = 30_000;
    const MAX_ESTIMATE: i32 = 20_000;

    /// An evaluation, kept clear of the mate scores.
    #[inline(always)]
    pub(crate) fn estimate(centipawns: i32) -> Self {
        Self(centipawns.clamp(-Self::MAX_ESTIMATE, Self::MAX_ESTIMATE))
    }

    #[inline(always)]
    pub(crate) const fn mated_at(ply: usize) -> Self {
        Self(ply as i32 - Self::MATE)
    }

    /// The score that [`Score::centipawns`] gave this number for.
    pub fn from_centipawns(centipawns: i32) -> Self {
        Self(centipawns.clamp(-Self::MATE, Self::MATE))
    }

    /// The score in centipawns. A mate is beyond ±30,000.
    #[inline(always)]
    pub fn centipawns(self) -> i32 {
        self.0
    }

    /// Whether one side mates by force.
    #[inline(always)]
    pub fn is_mate(self) -> bool {
        self.0.abs() > Self::BELOW_MATES
    }

    #[inline(always)]
    pub(crate) fn is_loss(self) -> bool {
        self.0 < -Self::BELOW_MATES
    }

    #[inline(always)]
    pub(crate) fn is_win(self) -> bool {
        self.0 > Self::BELOW_MATES
    }

    /// Plies from the root until either side is mated.
    #[inline(always)]
    pub(crate) fn mate_in_plies(self) -> Option<usize> {
        self.is_mate().then(|| (Self::MATE - self.0.abs()).max(0) as usize)
    }

    /// Moves until mate; negative or zero if the side to move is the one mated.
    pub fn mate_in_moves(self) -> Option<i32> {
        self.is_mate().then(|| (Self::MATE - self.0.abs() + 1) / 2 * self.0.signum())
    }

    /// The same score seen from `plies` closer to the mate. The table counts from the node.
    #[inline(always)]
    pub fn closer_to_mate(self, plies: i32) -> Self {
        if self.is_mate() { Self(self.0 + plies * self.0.signum()) } else { self }
    }
}

impl Neg for Score {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl Add<i32> for Score {
    type Output = Self;

    #[inline(always)]
    fn add(self, margin: i32) -> Self {
        Self(self.0 + margin)
    }
}

impl Sub<i32> for Score {
    type Output = Self;

    #[inline(always)]
    fn sub(self, margin: i32) -> Self {
        Self(self.0 - margin)
    }
}
