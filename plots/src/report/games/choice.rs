//! Which games a page holds, when it cannot hold them all.

use std::collections::BTreeSet;

use arbiter::Listing;

/// Of one run's games.
pub struct Choice {
    /// For each, in the order in which they were listed.
    pub is_kept: Vec<bool>,
    /// The numbers of those that are kept.
    pub numbers: BTreeSet<usize>,
    pub left_out: Vec<usize>,
}

/// The most games that any one run may have, if runs of these `sizes` share `most`. What a small run
/// does not need goes to the others.
pub fn share(mut sizes: Vec<usize>, mut most: usize) -> usize {
    sizes.sort_unstable();
    for (index, &size) in sizes.iter().enumerate() {
        let share = most / (sizes.len() - index);
        if size > share {
            return share;
        }
        most -= size;
    }
    usize::MAX
}

impl Choice {
    /// Those with a fault come first, and then the earliest.
    pub fn of(listed: &[Listing], most: usize) -> Self {
        let mut order = Vec::from_iter(0..listed.len());
        order.sort_by_key(|&index| !listed[index].has_fault);
        let mut is_kept = vec![false; listed.len()];
        order.into_iter().take(most).for_each(|index| is_kept[index] = true);
        let numbers = |kept: bool| {
            let games = listed.iter().zip(&is_kept).filter(move |(_, is_kept)| **is_kept == kept);
            games.map(|(game, _)| game.number)
        };
        Self { numbers: numbers(true).collect(), left_out: numbers(false).collect(), is_kept }
    }

    /// Those that are left out, such as "3, 5 to 9".
    pub fn gaps(&self) -> String {
        let runs = self.left_out.chunk_by(|earlier, later| earlier.checked_add(1) == Some(*later));
        let words = runs.map(|run| match run {
            [first, .., last] => format!("{first} to {last}"),
            _ => run[0].to_string(),
        });
        Vec::from_iter(words).join(", ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_share_the_limit_and_a_small_one_is_whole() {
        assert_eq!(share(vec![1000, 0, 10, 400], 100), 45);
        assert_eq!(share(vec![60, 40], 100), usize::MAX);
        assert_eq!(share(vec![60, 40], 0), 0);
    }

    #[test]
    fn a_late_forfeit_is_kept_before_an_ordinary_game() {
        let listed = (1..=9).map(|number| Listing {
            number,
            has_fault: number == 8,
            is_lost_on_time: false,
        });
        let choice = Choice::of(&Vec::from_iter(listed), 3);
        assert_eq!(choice.numbers, BTreeSet::from([1, 2, 8]));
        assert_eq!(choice.gaps(), "3 to 7, 9");
    }
}
