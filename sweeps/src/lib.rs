//! Thread-count sweeps: planning, measurement, statistics and the pick.

mod record;

pub use record::{
    Duel, EngineInfo, Estimate, Gap, GapCause, Interval, Machine, Method, PickRule, Point, Run,
    Sample, Summary, Veto, VetoCause,
};
