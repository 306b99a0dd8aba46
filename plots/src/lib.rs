//! Charts and reports drawn from saved records.
