use super::*;
use crate::{Score, rules};

/// Reviews `movetext` with these scores for the side to move, each with the best move there.
fn review(movetext: &str, result: &str, scores: &[(Score, &str)]) -> Review {
    let pgn = format!("{movetext} {result}");
    let subject = Subject::read(pgn.as_bytes(), "test").next().unwrap().unwrap();
    let mut position = Chess::default();
    let mut moves = subject.played.moves.iter();
    let evaluations = scores.iter().map(|&(score, best)| {
        let line = rules::read_move(&position, best.as_bytes()).into_iter().collect();
        moves.next().inspect(|&&played| position.play_unchecked(played));
        Evaluation { score: Some(score), line }
    });
    Review::new(&subject, &evaluations.collect::<Vec<_>>())
}

fn marks(review: &Review) -> Vec<&str> {
    review.moves.iter().map(|played| played.mark.as_str()).collect()
}

#[test]
fn the_turning_point_is_the_mistake_that_the_loser_never_made_good() {
    let scores = [0, 900, -900, 0, 0, 200, -200].map(|lead| (Score::Centipawns(lead), "Na3"));
    let scores = (0..).zip(scores).map(|(ply, it)| if ply % 2 == 0 { it } else { (it.0, "Na6") });
    let mut scores: Vec<_> = scores.collect();
    scores[3].0 = Score::Centipawns(900);
    let review = review("1. h3 h6 2. g3 g6 3. f3 f6", "0-1", &scores);
    assert_eq!(marks(&review), ["??", "", "", "??", "?", ""]);
    assert_eq!(
        review.finding(),
        "The turning point is 3.f3? by White, which takes the score from +0.00 to -2.00"
    );
}

#[test]
fn neither_a_forced_move_nor_the_engines_own_is_blamed() {
    let lead = Score::Centipawns;
    let scores = [(lead(0), "e4"), (lead(500), "d5"), (lead(500), "exd5"), (lead(900), "Qxd5")];
    let review = review("1. e4 d5 2. exd5", "0-1", &scores);
    assert_eq!((marks(&review), review.turning_point()), (vec![""; 3], None));
}

#[test]
fn a_mate_is_noted_where_it_appears_and_where_it_goes() {
    let (level, mate) = (Score::Centipawns(0), Score::Mate);
    let scores = [(level, "a3"), (mate(4), "a6"), (mate(-3), "a3"), (mate(3), "a5"), (level, "a3")];
    let review = review("1. h3 a6 2. g3 g6", "*", &scores);
    let notes: Vec<_> = review.moves.iter().map(ReviewedMove::mates).collect();
    let expected = [Some("allows a mate in 4"), None, None, Some("misses a mate in 3")];
    assert_eq!(notes, expected.map(|note| note.map(str::to_owned)));
    assert_eq!(review.moves[0].advantage, Some(Advantage::BlackMates(4)));
}

/// White's first move throws away five pawns, and White's second one changes nothing.
fn early_slip(movetext: &str, result: &str, last: i32) -> Review {
    let scores = [(0, "Na3"), (500, "a6"), (-500, "Na3"), (last, "a5")];
    review(movetext, result, &scores.map(|(lead, best)| (Score::Centipawns(lead), best)))
}

#[test]
fn a_move_from_the_book_is_never_blamed() {
    assert_eq!(early_slip("1. h3 a6 2. g3", "0-1", 500).turning_point(), Some(0));
    let review = early_slip("1. h3 {book} a6 {book} 2. g3", "0-1", 500);
    assert!(!review.moves.iter().any(ReviewedMove::is_notable));
    assert_eq!(review.finding(), "The book decided it: White was 5.00 pawns behind after 1...a6");
}

#[test]
fn a_game_that_was_not_lost_on_the_board_blames_no_move() {
    let ahead = "Lost on time: White was 2.30 pawns ahead";
    for record in [
        "[Ending \"time_loss\"] 1. h3 a6 2. g3",
        "[Termination \"Time forfeit\"] 1. h3 a6 2. g3",
        "[Termination \"Black won on time\"] 1. h3 a6 2. g3",
        "1. h3 a6 2. g3 {+2.30/9 1s, White loses on time}",
    ] {
        let review = early_slip(record, "0-1", -230);
        assert_eq!((review.finding().as_str(), review.turning_point()), (ahead, None));
    }
    let behind = early_slip("[Ending \"crash\"] 1. h3 a6 2. g3", "0-1", 500).finding();
    assert!(behind.starts_with("Lost by a crash. The turning point is 1.h3??"));
    let resigned = early_slip("1. h3 a6 2. g3", "0-1", 0).finding();
    assert_eq!(resigned, "No move lost it: White stood level at the end");
}

#[test]
fn a_typed_draw_is_a_draw_in_the_tag_and_after_the_moves() {
    for typed in ["½-½", "0.5-0.5", "0,5-0,5", "1/2", "½–½", "½:½", "0.5 - 0.5"] {
        let tagged = early_slip(&format!("[Result \"{typed}\"] 1. h3 a6 2. g3"), "", 0);
        let bare = early_slip("1. h3 a6 2. g3", typed, 0);
        for review in [tagged, bare] {
            assert_eq!((review.result.as_str(), review.problem), ("1/2-1/2", None), "{typed}");
        }
    }
}
