use super::*;

fn game(moves: &str) -> Game {
    let mut game = Game::default();
    for text in moves.split_whitespace() {
        game.play(game.position().parse_move(text).unwrap());
    }
    game
}

/// Each position is given by the moves to it, and has its own moves' scores.
fn tree(positions: &[(&str, &[(&str, i32)])]) -> Tree {
    let mut tree = Tree::default();
    for (route, moves) in positions {
        let position = game(route).position().clone();
        let scored = |&(text, score): &(&str, i32)| {
            (position.parse_move(text).unwrap(), Score::from_centipawns(score))
        };
        tree.add(Searched { moves: moves.iter().map(scored).collect(), position });
    }
    tree.back_up();
    tree
}

fn lines(tree: &Tree, route: &str) -> Vec<String> {
    let describe =
        |candidate: Candidate| format!("{} {:?}", candidate.score.centipawns(), candidate.line);
    tree.candidates(game(route).position()).unwrap().into_iter().map(describe).collect()
}

#[test]
fn a_score_comes_back_through_both_orders_of_a_transposition() {
    let tree = tree(&[
        ("", &[("g1f3", 30), ("b1c3", 20)]),
        ("g1f3", &[("a7a6", -30)]),
        ("b1c3", &[("a7a6", -20)]),
        ("g1f3 a7a6", &[("b1c3", 30)]),
        ("b1c3 a7a6", &[("g1f3", 20)]),
        ("g1f3 a7a6 b1c3", &[("h7h6", 70)]),
    ]);
    assert_eq!(lines(&tree, ""), ["-70 [g1f3, a7a6, b1c3, h7h6]", "-70 [b1c3, a7a6, g1f3, h7h6]"]);
}

#[test]
fn lone_captures_are_passed_through_with_the_right_sign() {
    let tree = tree(&[
        ("", &[("e2e4", 0)]),
        ("e2e4", &[("h7h5", 0)]),
        ("e2e4 h7h5 d1h5 h8h5", &[("a2a3", -600)]),
    ]);
    assert_eq!(lines(&tree, "e2e4"), ["600 [h7h5, d1h5, h8h5, a2a3, h5h2, h1h2]"]);
    assert_eq!(lines(&tree, "e2e4 h7h5"), ["-600 [d1h5, h8h5, a2a3, h5h2, h1h2]"]);
    let lone = game("e2e4 h7h5");
    assert_eq!(tree.to_book().advice(&lone).moves, [(lone.position().legal_moves()[0], 1)]);
}

#[test]
fn a_circle_of_moves_ends_and_rests_on_a_search() {
    let tree = tree(&[
        ("", &[("g1f3", 5)]),
        ("g1f3", &[("g8f6", 6)]),
        ("g1f3 g8f6", &[("f3g1", 7)]),
        ("g1f3 g8f6 f3g1", &[("f6g8", 8)]),
    ]);
    assert_eq!(lines(&tree, ""), ["-8 [g1f3, g8f6, f3g1, f6g8]"]);
}

#[test]
fn only_searched_moves_near_the_best_are_played() {
    let root: (&str, &[_]) = ("", &[("g1f3", 30), ("b1c3", 20), ("a2a3", 20), ("h2h3", 10)]);
    let played = |tree: Tree| format!("{:?}", tree.to_book().advice(&Game::default()).moves);
    let near = [root, ("b1c3", &[("a7a6", -25)]), ("h2h3", &[("a7a6", -17)])];
    assert_eq!(played(tree(&near)), "[(g1f3, 13), (b1c3, 8)]");
    assert_eq!(played(tree(&[root, ("g1f3", &[("a7a6", 300)])])), "[]");
}
