//! Proof numbers: estimates of the work that is left to settle a position.

use crate::board::Move;

/// The number of an outcome that is ruled out.
const NEVER: u32 = u16::MAX as u32;

/// The work left to show each outcome, for the side to move. The attacker wins by mating, and the
/// defender by escaping.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Numbers {
    pub win: u32,
    pub loss: u32,
}

impl Numbers {
    pub const WON: Self = Self { win: 0, loss: NEVER };
    pub const LOST: Self = Self { win: NEVER, loss: 0 };
    /// As a limit: go on until the position is settled.
    pub const UNLIMITED: Self = Self { win: NEVER, loss: NEVER };

    /// For a position that is not settled, however large or small the estimates.
    #[inline(always)]
    pub fn open(win: u32, loss: u32) -> Self {
        Self { win: win.clamp(1, NEVER - 1), loss: loss.clamp(1, NEVER - 1) }
    }

    /// The same numbers, for the other side.
    #[inline(always)]
    pub fn flipped(self) -> Self {
        Self { win: self.loss, loss: self.win }
    }

    /// Whether the search of the position must end, as it must once that is settled.
    #[inline(always)]
    pub fn reach(self, limit: Self) -> bool {
        self.win >= limit.win.min(NEVER) || self.loss >= limit.loss.min(NEVER)
    }
}

/// What the mate search knows of a position.
#[derive(Clone, Copy, Debug)]
pub struct Verdict {
    pub numbers: Numbers,
    /// In a proof: the mating move, or the longest defence.
    pub best: Move,
    /// In a proof: the most plies until mate. Otherwise 0.
    pub plies: u8,
}

impl From<Numbers> for Verdict {
    #[inline(always)]
    fn from(numbers: Numbers) -> Self {
        Self { numbers, best: Move::NONE, plies: 0 }
    }
}

/// One move of a position that is being searched.
#[derive(Clone, Copy)]
pub struct Branch {
    pub played: Move,
    /// For the side that plays it.
    pub numbers: Numbers,
    /// Added to the work of winning by this move, so that short and likely lines come first.
    pub toll: u16,
    /// In a proof: the most plies until mate, after this move.
    pub plies: u8,
}

/// A position's numbers, and the branch on which work pays most.
pub struct Tally {
    pub numbers: Numbers,
    pub easiest: usize,
    /// The work of winning by the next easiest branch.
    runner_up: u32,
}

impl Tally {
    /// One branch is enough to win, and all must fail for a loss.
    #[inline(always)]
    pub fn of(branches: &[Branch]) -> Self {
        let (mut easiest, mut win, mut runner_up, mut loss) = (0, u32::MAX, u32::MAX, 0);
        for (index, branch) in branches.iter().enumerate() {
            if branch.numbers == Numbers::WON {
                return Self { numbers: Numbers::WON, easiest: index, runner_up };
            }
            let is_lost = branch.numbers.loss == 0;
            let work = if is_lost { u32::MAX } else { branch.numbers.win + u32::from(branch.toll) };
            runner_up = runner_up.min(work.max(win));
            easiest = if work < win { index } else { easiest };
            win = win.min(work);
            loss += branch.numbers.loss;
        }
        let numbers = if loss == 0 { Numbers::LOST } else { Numbers::open(win, loss) };
        Self { numbers, easiest, runner_up }
    }

    /// How far to search the easiest `branch`: until the position reaches its own `limit`, or the
    /// runner-up is easier by `patience` percent. Without patience, the two would take turns.
    #[inline(always)]
    pub fn limit_for(&self, branch: &Branch, limit: Numbers, patience: u32) -> Numbers {
        let rival = self.runner_up.min(NEVER) * (100 + patience) / 100 + 1;
        Numbers {
            win: limit
                .win
                .min(rival)
                .saturating_sub(branch.toll.into())
                .max(branch.numbers.win + 1),
            loss: limit.loss - self.numbers.loss + branch.numbers.loss,
        }
    }
}
