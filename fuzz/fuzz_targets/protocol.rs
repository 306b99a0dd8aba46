//! Runs the engine on a fuzzer's lines.

use std::io::{Cursor, sink};

use engine::{Startup, ThreadCount};

/// With a large number these are slow or big by design.
const COSTLY: [&str; 4] = ["hash", "memory", "threads", "perft"];

pub fn serve(first_line: &str, bytes: &[u8]) {
    let is_harmless = |line: &&[u8]| {
        let line = String::from_utf8_lossy(line).to_lowercase();
        let digits: Vec<char> = line.chars().filter(char::is_ascii_digit).collect();
        let is_small = matches!(digits[..], [] | ['0'..='2']);
        !line.contains("evalfile") && (is_small || !COSTLY.iter().any(|word| line.contains(word)))
    };
    let mut input = format!("{first_line}\n").into_bytes();
    input.extend(bytes.split_inclusive(|&byte| byte == b'\n').filter(is_harmless).flatten());
    let startup = Startup { threads: ThreadCount::new(1), ..Startup::default() };
    engine::serve(Cursor::new(input), sink(), startup).unwrap();
}
