//! Labels that know how the game went on.
//!
//! A short search misjudges what pays off later, such as a sacrifice that leads to a mate. The
//! searches of the following moves see it, at no further cost. Each label is therefore a mean of
//! its own score and the later ones, as in TD(λ).

/// The share of a label that comes from the next one.
const LATER_SHARE: f64 = 0.8;
/// Scores are averaged on a curve that flattens beyond about this many centipawns, so that one
/// distant mate cannot outweigh all that comes before it.
const KNEE: f64 = 800.0;
/// A mate counts as this many centipawns.
const HIGHEST_SCORE: i32 = 2500;

/// The label for each of a game's `scores`. All are in centipawns, for the same side.
pub fn labels(scores: &[i32]) -> Vec<i32> {
    // Square roots are exact on every processor, so the data does not depend on the machine.
    let flatten = |score: f64| score / (score * score + KNEE * KNEE).sqrt();
    let restore = |flat: f64| KNEE * flat / (1.0 - flat * flat).sqrt();
    let mut later = None;
    let mut labels: Vec<i32> = (scores.iter().rev())
        .map(|score| {
            let own = flatten((*score).clamp(-HIGHEST_SCORE, HIGHEST_SCORE).into());
            let blend = own + LATER_SHARE * (later.unwrap_or(own) - own);
            later = Some(blend);
            restore(blend).round() as i32
        })
        .collect();
    labels.reverse();
    labels
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_steady_score_is_kept() {
        assert_eq!(labels(&[-130; 3]), [-130; 3]);
        assert_eq!(labels(&[]), [0; 0]);
    }

    #[test]
    fn a_later_mate_raises_the_labels_before_it_ever_less() {
        assert_eq!(labels(&[0, 0, 0, 31_000]), [447, 615, 941, 2500]);
    }
}
