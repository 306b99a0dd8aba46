//! A book file is refused, or gives only legal moves.

#![no_main]

use engine::Game;
use engine::book::Book;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let Ok(book) = Book::load(file.path()) else { return };
    let game = Game::default();
    let legal = game.position().legal_moves();
    assert!(book.advice(&game).moves.iter().all(|(played, _)| legal.contains(played)));
});
