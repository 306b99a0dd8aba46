//! A list of openings or games is read in any encoding, and what it gives can be read again.

#![no_main]

use std::io::Read;

use arbiter::{Book, Opening, Subject, decode_text};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for subject in Subject::read(decode_text(bytes), "games.pgn").map_while(Result::ok) {
        assert!(subject.positions() > 0 || subject.problem().is_some());
    }
    let mut decoded = Vec::new();
    if decode_text(bytes).read_to_end(&mut decoded).is_err() {
        return;
    }
    let text = String::from_utf8_lossy(&decoded);
    for opening in Book::parse(&text).openings().chain(text.parse::<Opening>()) {
        for again in Book::parse(&opening.to_pgn()).openings() {
            assert_eq!(again.position().to_string(), opening.position().to_string());
        }
    }
});
