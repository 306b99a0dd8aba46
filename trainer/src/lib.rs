//! Self-play data, NNUE training and quantisation.
