//! An independent referee for forced-capture chess matches.
