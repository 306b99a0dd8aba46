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
    aspiration_window = 20 in 5..=200;
    /// The window widens by the expected score over this.
    aspiration_score_divisor = 16 in 2..=256;
    aspiration_min_depth = 4 in 2..=16;
    /// From this depth, a node with no hash move is searched a ply less deep.
    unguided_min_depth = 3 in 2..=128;
    reverse_futility_depth = 7 in 0..=16;
    /// Centipawns per ply.
    reverse_futility_margin = 80 in 10..=400;
    /// Up to this depth, a node far below alpha is given up without a search.
    razor_depth = 3 in 0..=16;
    /// Centipawns per ply.
    razor_margin = 220 in 10..=1000;
    /// Centipawns per missing ply by which a shallower lower bound must clear beta.
    shallow_bound_margin = 128 in 10..=30000;
    /// The most plies that may be missing.
    shallow_bound_plies = 4 in 0..=16;
    null_move_min_depth = 2 in 1..=128;
    null_move_reduction = 4 in 1..=10;
    /// The null move is reduced by a further ply for each this many of depth.
    null_move_depth_per_ply = 4 in 2..=16;
    /// And by a further ply for each this many centipawns above beta.
    null_move_lead_per_ply = 292 in 50..=1000;
    /// The most plies that such a lead takes off.
    null_move_lead_plies = 3 in 0..=8;
    /// Quiet moves searched before the rest are dropped, to which the square of the depth is added.
    late_move_base = 7 in 0..=256;
    futility_depth = 6 in 0..=16;
    futility_base = 60 in 0..=1000;
    /// Centipawns per ply.
    futility_margin = 125 in 10..=500;
    /// Offers that lose more than this many centipawns per ply are pruned.
    losing_offer_margin = 107 in 0..=2000;
    /// From this depth, offers are not pruned while the opponent has had no free move.
    offer_string_min_depth = 2 in 1..=128;
    /// That holds until this many moves have been searched.
    offer_string_moves = 6 in 0..=64;
    /// Up to this depth, a check that must be taken is extended.
    offered_check_depth = 3 in 0..=16;
    /// Such a check is pruned if, after the exchange, it is this many centipawns per ply below alpha.
    offered_check_margin = 229 in 0..=2000;
    history_pruning_depth = 4 in 0..=16;
    /// History points per ply below zero at which a quiet move is pruned.
    history_pruning_margin = 3747 in 200..=20_000;
    /// A side that is this many centipawns behind may give everything away to mate or be stalemated.
    desperation = 357 in 0..=30000;
    /// Takes the place of `reverse_futility_depth` against such a side.
    wary_futility_depth = 3 in 0..=16;
    /// In 1024ths of a ply, as are the reductions below.
    reduction_base = 1005 in -1024..=3072;
    /// Times log2(depth) × log2(move number) / 2.
    reduction_growth = 597 in 0..=1500;
    cut_node_reduction = 1850 in -1024..=4096;
    /// For a quiet move, where the evaluation is no higher than at the mover's previous turn.
    worsening_reduction = 650 in -2048..=3072;
    /// For a quiet move, once many moves at its ply have been refuted.
    refuted_reduction = 900 in -2048..=3072;
    /// That is when they are more than this, since the parent node began.
    refuted_moves = 3 in 0..=32;
    /// A move that was reduced by this many plies gets one back if it raised the evaluation.
    regretted_plies = 2 in 1..=128;
    /// A reduced move that beats alpha by more than this many centipawns is searched a ply deeper.
    surprise_margin = 60 in 0..=30000;
    /// For any quiet move.
    quiet_relief = 600 in -2048..=3072;
    pv_relief = 1108 in -1024..=4096;
    check_relief = 1109 in -2048..=4096;
    offer_relief = 850 in -2048..=3072;
    /// For an offer while the opponent has had no free move.
    offer_string_reduction = 509 in -3072..=2048;
    /// For the sacrifices of a desperate side.
    desperate_relief = 2473 in 0..=8192;
    capture_relief = 1100 in -2048..=6144;
    /// History points per 1024th of a ply of reduction.
    history_per_reduction = 21 in 2..=1000;
    root_relief = 2500 in 0..=8192;
    /// At the root, for a move that neither takes, offers nor checks.
    root_plain_reduction = 742 in -2048..=4096;
    /// Whether a lone legal capture is searched without spending a ply.
    extend_single_replies = 1 in 0..=1;
    singular_min_depth = 5 in 2..=128;
    /// The most plies by which the hash move's entry may be too shallow.
    singular_entry_plies = 3 in 0..=8;
    /// Centipawns per ply.
    singular_margin = 3 in 0..=15;
    /// Centipawns by which the other moves must fall shorter still, for a second ply.
    double_extension_margin = 45 in 0..=30000;
    /// History points per centipawn by which a quiet move changes the evaluation.
    evaluation_reward = 8 in 0..=100;
    evaluation_reward_limit = 1000 in 0..=8000;
    /// History points for a move that fails high, less the offset and up to the limit.
    history_bonus_per_ply = 370 in 50..=1000;
    history_bonus_offset = 50 in 0..=200;
    history_bonus_limit = 2495 in 200..=8000;
    /// What the moves tried before it lose, in percent of that.
    history_malus_percent = 115 in 0..=400;
    /// History points per ply for a quiet move after which every reply fails low.
    unanswered_bonus_per_ply = 181 in 0..=800;
    /// History points per centipawn of a capture's forced exchange.
    capture_ordering = 63 in 0..=256;
    /// The same, for offers.
    offer_ordering = 22 in 0..=128;
    /// History points for a check that cannot be taken.
    check_ordering = 247 in 0..=65_536;
    /// History points for the last quiet move that failed high at this ply.
    killer_ordering = 22_000 in 0..=65_536;
    /// After this many plies of quiescence two moves are tried at a node, and after twice as many, one.
    quiescence_narrowing = 4 in 1..=128;
    /// After this many nodes beyond one point of the horizon, each node there tries a single move.
    quiescence_nodes = 500 in 16..=1_000_000;
    /// Centipawns per 512 points of correction history.
    correction_weight = 50 in 0..=320;
    /// The same, for the correction that follows the last two moves.
    recent_correction_weight = 66 in 0..=400;
    /// The clock is spread over this many moves.
    planned_moves = 16 in 5..=60;
    /// The same, where no more time will come.
    sudden_death_moves = 20 in 5..=60;
    /// The part of the increment that is added to a move's share of the clock.
    increment_percent = 75 in 0..=100;
    /// Of that share, what a move of ordinary difficulty gets before its last iteration starts.
    target_time_percent = 60 in 10..=200;
    /// Of that share, where the search is cut off.
    maximum_time_percent = 300 in 100..=1000;
    /// The target time in percent where the score is level, and a mistake seldom changes the result.
    level_time_percent = 80 in 20..=200;
    /// The same at `critical_score`, where a game hangs between a draw and a decision.
    critical_time_percent = 160 in 50..=400;
    /// In centipawns, for either side. At three times this, the time is back to the level one.
    critical_score = 200 in 50..=600;
    /// The percentage that is added for each 100 centipawns that the last iteration lost, up to 100.
    falling_time_percent = 100 in 0..=400;

    /// The mate search's nodes at the root, in 1024ths of the main search's.
    mate_share_root = 64 in 0..=1024;
    /// The same at other nodes of the best line, of the nodes spent below them.
    mate_share_pv = 24 in 0..=1024;
    /// The same at any other node that fails low.
    mate_share = 16 in 0..=1024;
    /// A smaller share than this many nodes is not used.
    mate_min_nodes = 8 in 1..=100_000;
    /// The work of mating after one defence, in the unit of all the works and tolls below.
    mate_work_base = 5 in 1..=100;
    /// Added for each square that the king can flee to.
    mate_work_flight = 8 in 0..=100;
    /// Added while the king is on its back rank.
    mate_work_home = 17 in 0..=100;
    /// Added if the attacker has no queen.
    mate_work_no_queen = 22 in 0..=100;
    /// That work, in percent, after a defence that takes nothing.
    mate_evasion_percent = 160 in 10..=1000;
    /// The same, for a capture by the attacker that has not been tried.
    mate_capture_percent = 120 in 10..=1000;
    /// The same, for a check that cannot be taken.
    mate_check_percent = 25 in 10..=1000;
    /// The same, for each way to take an offer.
    mate_offer_percent = 160 in 10..=1000;
    /// The work of showing that an untried defence escapes, where an attacker's move takes 1.
    mate_escape_work = 4 in 1..=100;
    /// Added to the work for each move of the attacker.
    mate_toll = 3 in 0..=200;
    /// Added for an offer that gives no check.
    mate_toll_no_check = 40 in 0..=200;
    /// Added for each step from an offer to the king.
    mate_toll_distance = 2 in 0..=200;
    /// Added if the man on offer is not the one that moves.
    mate_toll_waiting = 7 in 0..=200;
    /// Added if the attacker would have to take back.
    mate_toll_recapture = 60 in 0..=200;
    /// The percentage by which another attack must be easier before the search turns to it.
    mate_attack_patience = 40 in 0..=400;
    /// The same, for defences.
    mate_defence_patience = 250 in 0..=1000;
    /// The search gives up on a mate that seems to need this much work.
    mate_hopeless_work = 6000 in 1..=65_535;

    /// A side that is this many centipawns behind looks for its own stalemate.
    stalemate_deficit = 300 in 0..=30000;
    /// A search of no more nodes than this, as in self-play, is too short to prove one.
    stalemate_min_search = 10_000 in 0..=1_000_000;
    /// As `mate_share_root`, `mate_share_pv` and `mate_share`, for such a side.
    stalemate_share_root = 256 in 0..=16_384;
    stalemate_share_pv = 400 in 0..=1024;
    stalemate_share = 150 in 0..=1024;
    /// The work of being stalemated after one defence.
    stalemate_work_base = 3 in 1..=100;
    /// Added for each piece that is still to be lost.
    stalemate_work_piece = 2 in 0..=100;
    /// Added for each pawn that no enemy blocks.
    stalemate_work_pawn = 6 in 0..=100;
    /// Added for each square that the king could go to.
    stalemate_work_flight = 6 in 0..=100;
    /// Added for each step from an offer to the offerer's own king.
    stalemate_toll_distance = 2 in 0..=200;
    /// Added for an offer by a piece, since pawns have fewer chances to be offered.
    stalemate_toll_piece = 10 in 0..=200;

    /// Ablation: below the root, the search plays ordinary chess.
    ablate_rule_below_root = 0 in 0..=1;
    /// Ablation: quiescence stands pat although a capture is due.
    ablate_stand_pat = 0 in 0..=1;
    /// Ablation: the null move is tried although a capture is due.
    ablate_null_move = 0 in 0..=1;
    /// Ablation: exchanges are valued as in chess, where either side may stop.
    ablate_exchange = 0 in 0..=1;
}
