//! The numbers of the search that games can tune, each with its range.
//!
//! They are constants. With the `experiments` feature they become UCI options, so that one binary
//! can play a change, or an ablation, against its absence.

macro_rules! tunables {
    ($($(#[$doc:meta])* $name:ident = $default:literal in $range:expr;)*) => {
        $(
            $(#[$doc])*
            #[inline(always)]
            pub fn $name() -> i32 {
                #[cfg(feature = "experiments")]
                return values::$name.load(std::sync::atomic::Ordering::Relaxed);
                #[cfg(not(feature = "experiments"))]
                $default
            }
        )*

        #[cfg(feature = "experiments")]
        #[allow(non_upper_case_globals)]
        mod values {
            use std::sync::atomic::AtomicI32;
            $(pub static $name: AtomicI32 = AtomicI32::new($default);)*
        }

        #[cfg(feature = "experiments")]
        pub static ALL: &[Tunable] =
            &[$(Tunable { name: stringify!($name), range: $range, value: &values::$name }),*];
        #[cfg(not(feature = "experiments"))]
        pub static ALL: &[Tunable] = &[];
    };
}

pub struct Tunable {
    pub name: &'static str,
    pub range: std::ops::RangeInclusive<i32>,
    pub value: &'static std::sync::atomic::AtomicI32,
}

tunables! {
    /// Half the width of the first aspiration window, in centipawns.
    aspiration_window = 30 in 5..=200;
    reverse_futility_depth = 7 in 0..=16;
    /// Centipawns per ply.
    reverse_futility_margin = 75 in 10..=400;
    /// Centipawns per missing ply by which a shallower lower bound must clear beta.
    shallow_bound_margin = 100 in 10..=30000;
    null_move_min_depth = 3 in 1..=128;
    null_move_reduction = 4 in 1..=8;
    /// Quiet moves searched before the rest are dropped, to which the square of the depth is added.
    late_move_base = 5 in 0..=256;
    futility_depth = 6 in 0..=16;
    futility_base = 70 in 0..=1000;
    /// Centipawns per ply.
    futility_margin = 200 in 10..=500;
    /// Offers that lose more than this many centipawns per ply are pruned.
    losing_offer_margin = 120 in 0..=2000;
    /// A side that is this many centipawns behind may give everything away to mate or be stalemated.
    desperation = 280 in 0..=30000;
    /// Takes the place of `reverse_futility_depth` against such a side.
    wary_futility_depth = 3 in 0..=16;
    /// In 1024ths of a ply, as are the reductions below.
    reduction_base = 800 in 0..=2048;
    /// Times log2(depth) × log2(move number) / 2.
    reduction_growth = 530 in 100..=1000;
    cut_node_reduction = 1024 in 0..=3072;
    offer_relief = 0 in -2048..=3072;
    /// For the sacrifices of a desperate side.
    desperate_relief = 2560 in 0..=8192;
    capture_relief = 1536 in -2048..=8192;
    /// History points per 1024th of a ply of reduction.
    history_per_reduction = 24 in 2..=1000;
    /// Whether a lone legal capture is searched without spending a ply.
    extend_single_replies = 1 in 0..=1;
    singular_min_depth = 5 in 2..=128;
    /// Centipawns per ply.
    singular_margin = 3 in 1..=20;
    /// Centipawns by which the other moves must fall shorter still, for a second ply.
    double_extension_margin = 40 in 0..=30000;
    /// History points per centipawn by which a quiet move changes the evaluation.
    evaluation_reward = 5 in 0..=100;
    /// History points per centipawn of a capture's forced exchange.
    capture_ordering = 64 in 0..=256;
    /// The same, for offers.
    offer_ordering = 20 in 0..=128;
    /// After this many plies of quiescence two moves are tried at a node, and after twice as many, one.
    quiescence_narrowing = 4 in 1..=128;
    /// Centipawns per 512 points of correction history.
    correction_weight = 106 in 0..=256;
    /// The clock is spread over this many moves.
    planned_moves = 16 in 5..=60;

    /// Ablation: below the root, the search plays ordinary chess.
    ablate_rule_below_root = 0 in 0..=1;
    /// Ablation: quiescence stands pat although a capture is due.
    ablate_stand_pat = 0 in 0..=1;
    /// Ablation: the null move is tried although a capture is due.
    ablate_null_move = 0 in 0..=1;
    /// Ablation: exchanges are valued as in chess, where either side may stop.
    ablate_exchange = 0 in 0..=1;
}
