//! Ends self-play games that have little more to teach.

use engine::{Color, Position};

/// This many searches in a row with a winning score end a game.
const WINNING_SEARCHES: i32 = 4;
/// So do this many with a score within `LEVEL_SCORE`, once half the men are gone.
const LEVEL_SEARCHES: u32 = 8;
const LEVEL_SCORE: i32 = 25;
/// In a game that is cut off, a lead of this many centipawns counts as a win.
const DECISIVE_LEAD: i32 = 300;

pub struct Adjudicator {
    winning_score: i32,
    /// The game is cut off with fewer men than this, or after this many searches.
    fewest_men: usize,
    most_searches: u32,
    searches: u32,
    /// Positive for White, negative for Black.
    winning_streak: i32,
    level_streak: u32,
}

impl Adjudicator {
    pub fn new(plays_the_ending: bool) -> Self {
        let (winning_score, fewest_men, most_searches) =
            if plays_the_ending { (2000, 2, 120) } else { (700, 6, 80) };
        let (searches, winning_streak, level_streak) = (0, 0, 0);
        Self { winning_score, fewest_men, most_searches, searches, winning_streak, level_streak }
    }

    /// White's result, if the game should end now that a search gave `white_score`.
    pub fn judge(&mut self, position: &Position, white_score: i32) -> Option<f32> {
        let leader_by = |margin| if white_score.abs() >= margin { white_score.signum() } else { 0 };
        let leader = leader_by(self.winning_score);
        self.winning_streak = if self.winning_streak.signum() == leader {
            self.winning_streak + leader
        } else {
            leader
        };
        self.searches += 1;

        let men = Color::ALL.map(|color| position.side(color).count()).iter().sum::<usize>();
        let is_level = white_score.abs() <= LEVEL_SCORE && men <= 16;
        self.level_streak = if is_level { self.level_streak + 1 } else { 0 };
        let over = self.winning_streak.abs() >= WINNING_SEARCHES
            || self.level_streak >= LEVEL_SEARCHES
            || men < self.fewest_men
            || self.searches >= self.most_searches;
        over.then(|| (leader_by(DECISIVE_LEAD) + 1) as f32 / 2.0)
    }
}
