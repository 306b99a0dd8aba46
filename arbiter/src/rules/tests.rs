use super::*;
use crate::StartPosition;

fn position(fen: &str) -> Chess {
    fen.parse::<StartPosition>().unwrap().0
}

fn after(fen: &str, moves: &str) -> Game {
    let mut game = Game::new(&position(fen));
    for text in moves.split_whitespace() {
        assert_eq!(game.ending(), None, "before {text}");
        let played = read_move(&game.position, text.as_bytes()).unwrap();
        assert!(!declines_capture(&game.position, played), "{text}");
        game.play(played);
    }
    game
}

#[test]
fn mate_outranks_the_fifty_move_draw() {
    let fen = "7k/8/6K1/8/8/8/8/R7 w - - 99 80";
    assert_eq!(after(fen, "a1a8").ending(), Some(Ending::Checkmate));
    assert_eq!(after(fen, "a1a7").ending(), Some(Ending::FiftyMoves));
}

#[test]
fn stalemate_and_bare_kings_are_draws() {
    assert_eq!(after("7k/8/6K1/8/8/8/8/5Q2 w - -", "Qf7").ending(), Some(Ending::Stalemate));
    let bare = after("7k/8/8/8/8/8/r7/K7 w - -", "Kxa2");
    assert_eq!(bare.ending(), Some(Ending::InsufficientMaterial));
}

#[test]
fn an_en_passant_square_counts_for_repetition_only_if_the_capture_is_legal() {
    // Taking en passant would uncover the rook, so the first position is the first of three.
    let pinned = after("8/8/8/8/R2Pp2k/8/8/4K3 b - d3", "Kh5 Ke2 Kh4 Ke1 Kh5 Ke2 Kh4 Ke1");
    assert!(pinned.start.pseudo_legal_ep_square().is_some());
    assert_eq!(pinned.ending(), Some(Ending::Repetition));

    let free = after("7k/8/8/8/3p4/8/4P3/4K3 w - -", "e4").position;
    assert_eq!(captures_in_san(&free), ["dxe3"]);
    assert_ne!(repetition_key(&free), repetition_key(&position("7k/8/8/8/3pP3/8/8/4K3 b - -")));
}

#[test]
fn the_shortcut_agrees_with_the_plain_rule_in_random_games() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..60 {
        let mut game = Game::new(&Chess::default());
        while game.ending().is_none() && game.moves.len() < 80 {
            let allowed = legal_moves(&game.position);
            for played in game.position.legal_moves() {
                assert_eq!(declines_capture(&game.position, played), !allowed.contains(&played));
            }
            game.play(allowed[random.usize(..allowed.len())]);
        }
    }
}

#[test]
fn moves_are_read_as_people_type_them() {
    let board = position("1n2k3/P7/8/4p3/8/5N2/8/RN2K2R w KQ -");
    let read = |text: &str| read_move(&board, text.as_bytes()).map(|found| san(&board, found));
    for (typed, meant) in [
        ("0-0", "O-O"),
        ("e1g1", "O-O"),
        ("a8Q", "a8=Q"),
        ("a7b8q", "axb8=Q+"),
        ("Ne5", "Nxe5"),
        ("Nf3-g5", "Ng5"),
        ("b1c3", "Nc3"),
    ] {
        assert_eq!(read(typed).as_deref(), Ok(meant));
    }
    assert_eq!(read("Nd2"), Err(NoMove::Ambiguous));
    assert_eq!(read("Nxg5"), Err(NoMove::Illegal));
    assert_eq!(read("Sf3"), Err(NoMove::Unreadable));
    assert_eq!(read("é"), Err(NoMove::Unreadable));
}
