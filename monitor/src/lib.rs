//! Samples /proc and judges the affinity of every thread.
