//! Thread-count sweeps: planning, measurement, statistics and the pick.
