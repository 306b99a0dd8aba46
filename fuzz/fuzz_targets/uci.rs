//! No UCI input makes the engine panic or hang.

#![no_main]

mod protocol;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| protocol::serve("uci", bytes));
