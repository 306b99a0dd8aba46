//! Which squares a piece attacks.
//!
//! Sliders use kindergarten bitboards: one multiplication folds a line's blockers into six bits.
//! The tables take 8 KiB, where magic bitboards would push the network out of the cache.

use super::{Bitboard, Color, Role, Square};

type Step = (isize, isize);

const KNIGHT_STEPS: [Step; 8] =
    [(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)];
const KING_STEPS: [Step; 8] =
    [(0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1)];
const FILE_A: u64 = Bitboard::FILE_A.0;
const FILE_B: u64 = FILE_A << 1;
/// Multiplying by this diagonal turns a2..a7 into the top six bits.
const FILE_FOLD: u64 = 0x0080_4020_1008_0400;

/// An array built at compile time, where closures cannot run.
macro_rules! table {
    (|$index:ident < $length:literal| $value:expr) => {{
        let mut table = [const {
            let $index = 0usize;
            $value
        }; $length];
        let mut $index = 1;
        while $index < $length {
            table[$index] = $value;
            $index += 1;
        }
        table
    }};
}

/// The squares reached by repeating `step`, up to and including the first blocker.
const fn ray(from: usize, step: Step, blockers: u64) -> u64 {
    let (mut file, mut rank) = ((from % 8) as isize + step.0, (from / 8) as isize + step.1);
    let mut reached = 0;
    while 0 <= file && file < 8 && 0 <= rank && rank < 8 && reached & blockers == 0 {
        reached |= 1 << (rank * 8 + file);
        (file, rank) = (file + step.0, rank + step.1);
    }
    reached
}

const fn both_ways(from: usize, step: Step, blockers: u64) -> u64 {
    ray(from, step, blockers) | ray(from, (-step.0, -step.1), blockers)
}

const fn leaps(from: usize, steps: [Step; 8]) -> u64 {
    let (mut reached, mut index) = (0, 0);
    while index < 8 {
        reached |= ray(from, steps[index], !0);
        index += 1;
    }
    reached
}

/// The ray from `from` that passes through `through`, stopped by `blockers`; empty if there is none.
const fn ray_through(from: usize, through: usize, blockers: u64) -> u64 {
    let files = (through % 8) as isize - (from % 8) as isize;
    let ranks = (through / 8) as isize - (from / 8) as isize;
    let aligned = from != through && (files == 0 || ranks == 0 || files.abs() == ranks.abs());
    if aligned { ray(from, (files.signum(), ranks.signum()), blockers) } else { 0 }
}

/// Puts bit `n` of a folded file back on a(n + 2).
const fn unfold_file(folded: usize) -> u64 {
    let (mut blockers, mut bit) = (0, 0);
    while bit < 6 {
        blockers |= (folded as u64 >> bit & 1) << (8 * (bit + 1));
        bit += 1;
    }
    blockers
}

static KNIGHT: [u64; 64] = table!(|from < 64| leaps(from, KNIGHT_STEPS));
static KING: [u64; 64] = table!(|from < 64| leaps(from, KING_STEPS));
static DIAGONALS: [[u64; 2]; 64] =
    table!(|from < 64| [both_ways(from, (1, 1), 0), both_ways(from, (1, -1), 0)]);
/// By file and folded blockers: the attacks along a rank, repeated on every rank.
static ACROSS: [[u64; 64]; 8] = table!(|file < 8| across(file));
/// By rank and folded blockers: the attacks along the a-file.
static UPRIGHT: [[u64; 64]; 8] = table!(|rank < 8| upright(rank));
static BETWEEN: [[u64; 64]; 64] = table!(|from < 64| rays_from(from, true));
static BEYOND: [[u64; 64]; 64] = table!(|from < 64| rays_from(from, false));

const fn across(file: usize) -> [u64; 64] {
    let (mut attacks, mut folded) = ([0; 64], 0);
    while folded < 64 {
        attacks[folded] = both_ways(file, (1, 0), (folded as u64) << 1) * FILE_A;
        folded += 1;
    }
    attacks
}

const fn upright(rank: usize) -> [u64; 64] {
    let (mut attacks, mut subset) = ([0; 64], 0);
    while subset < 64 {
        let blockers = unfold_file(subset);
        attacks[fold_file(blockers)] = both_ways(rank * 8, (0, 1), blockers);
        subset += 1;
    }
    attacks
}

const fn rays_from(from: usize, stop_short: bool) -> [u64; 64] {
    let (mut rays, mut to) = ([0; 64], 0);
    while to < 64 {
        let stop = (stop_short as u64) << to;
        rays[to] = ray_through(from, to, stop) & !stop;
        to += 1;
    }
    rays
}

#[inline(always)]
const fn fold_file(blockers_on_a_file: u64) -> usize {
    (blockers_on_a_file.wrapping_mul(FILE_FOLD) >> 58) as usize
}

#[inline(always)]
pub fn knight(from: Square) -> Bitboard {
    Bitboard(KNIGHT[from.index()])
}

#[inline(always)]
pub fn king(from: Square) -> Bitboard {
    Bitboard(KING[from.index()])
}

#[inline(always)]
pub fn pawns(color: Color, pawns: Bitboard) -> Bitboard {
    let ahead = pawns.advanced(color);
    ahead.east() | ahead.west()
}

#[inline(always)]
pub fn bishop(from: Square, occupied: Bitboard) -> Bitboard {
    let [rising, falling] = DIAGONALS[from.index()];
    let by_blockers = &ACROSS[from.file()];
    let rising_blockers = (rising & occupied.0).wrapping_mul(FILE_B) >> 58;
    let falling_blockers = (falling & occupied.0).wrapping_mul(FILE_B) >> 58;
    Bitboard(
        rising & by_blockers[rising_blockers as usize]
            | falling & by_blockers[falling_blockers as usize],
    )
}

#[inline(always)]
pub fn rook(from: Square, occupied: Bitboard) -> Bitboard {
    let rank_blockers = occupied.0 >> (from.rank() * 8 + 1) & 63;
    let along_rank = ACROSS[from.file()][rank_blockers as usize] & Bitboard::rank(from.rank()).0;
    let along_file = UPRIGHT[from.rank()][fold_file(occupied.0 >> from.file() & FILE_A)];
    Bitboard(along_rank | along_file << from.file())
}

/// A bishop's attacks on an empty board.
#[inline(always)]
pub fn diagonals(from: Square) -> Bitboard {
    let [rising, falling] = DIAGONALS[from.index()];
    Bitboard(rising | falling)
}

/// The rank and the file of `from`.
#[inline(always)]
pub fn orthogonals(from: Square) -> Bitboard {
    Bitboard::rank(from.rank()) | Bitboard(FILE_A << from.file())
}

#[inline(always)]
pub fn of(color: Color, role: Role, from: Square, occupied: Bitboard) -> Bitboard {
    match role {
        Role::Pawn => pawns(color, Bitboard::of(from)),
        Role::Knight => knight(from),
        Role::Bishop => bishop(from, occupied),
        Role::Rook => rook(from, occupied),
        Role::Queen => bishop(from, occupied) | rook(from, occupied),
        Role::King => king(from),
    }
}

/// The squares strictly between two aligned squares.
#[inline(always)]
pub fn between(from: Square, to: Square) -> Bitboard {
    Bitboard(BETWEEN[from.index()][to.index()])
}

/// The ray from `king` through `pinned` to the edge: where a pinned piece may go.
#[inline(always)]
pub fn pin_ray(king: Square, pinned: Square) -> Bitboard {
    Bitboard(BEYOND[king.index()][pinned.index()])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slider_tables_agree_with_walking_the_rays() {
        let mut random = fastrand::Rng::with_seed(1);
        for from in (0..64).cycle().take(64_000) {
            let blockers = random.u64(..) & random.u64(..);
            let walk = |steps: [Step; 2]| {
                Bitboard(both_ways(from, steps[0], blockers) | both_ways(from, steps[1], blockers))
            };
            assert_eq!(rook(Square::new(from), Bitboard(blockers)), walk([(1, 0), (0, 1)]));
            assert_eq!(bishop(Square::new(from), Bitboard(blockers)), walk([(1, 1), (1, -1)]));
        }
    }
}
