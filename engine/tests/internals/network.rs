//! The network file, and the incremental evaluation.

use slopfish_engine::nnue::{Accumulators, Network, NetworkError, Shape, Tactics};
use slopfish_engine::{Game, InstructionSet, Position, bench};

fn random_network(width: usize, tactics: Tactics) -> Network {
    let (shape, mut random) = (Shape::new(width, 3, tactics).unwrap(), fastrand::Rng::with_seed(9));
    let weights: Vec<i16> = (0..shape.weight_count()).map(|_| random.i16(-60..=60)).collect();
    Network::from_weights(shape, &weights).unwrap()
}

#[test]
fn lazy_updates_on_every_instruction_set_equal_a_fresh_portable_evaluation() {
    let mut random = fastrand::Rng::with_seed(4);
    let codes: Vec<_> = InstructionSet::available().collect();
    let castling: Position = "r3k2r/p6p/8/8/8/8/P6P/R3K2R w KQkq -".parse().unwrap();
    for network in [
        &random_network(64, Tactics::None),
        &random_network(192, Tactics::Offers),
        &*Network::embedded(),
    ] {
        let [mut lazy, mut fresh] = [(); 2].map(|()| Accumulators::new(network).unwrap());
        for start in [Position::default(), castling.clone()].iter().cycle().take(200) {
            lazy.reset();
            let mut path = vec![start.clone()];
            for _ in 0..120 {
                let position = path.last().unwrap();
                if random.u8(..3) == 0 {
                    fresh.reset();
                    let expected = fresh.evaluate(InstructionSet::Portable, network, position);
                    let code = random.choice(&codes).unwrap();
                    let score = lazy.evaluate(*code, network, position);
                    assert_eq!(score, expected, "{code:?} {position}");
                }
                if path.len() > 1 && random.u8(..5) == 0 {
                    lazy.pop();
                    path.pop();
                } else if let Some(played) = random.choice(position.legal_moves()) {
                    lazy.push_move(position, played);
                    path.push(position.play(played));
                }
            }
        }
    }
}

#[test]
fn every_instruction_set_searches_the_same_tree() {
    let search = |code: InstructionSet| {
        let mut searcher = bench::searcher(code).unwrap();
        let games = bench::positions().into_iter().map(Game::new);
        games.map(|game| searcher.search_depth(&game, 6)).collect::<Vec<_>>()
    };
    let expected = search(InstructionSet::Portable);
    for code in InstructionSet::available() {
        assert_eq!(search(code), expected, "{code:?}");
    }
    assert_eq!(InstructionSet::fastest().name() == "NEON", cfg!(target_arch = "aarch64"));
}

#[test]
fn mirrored_and_recoloured_positions_score_alike() {
    let network = Network::embedded();
    let scores = [
        "6k1/1r3p2/8/3n4/8/1P4P1/P7/1K2R3 w - -",
        "1k6/2p3r1/8/4n3/8/1P4P1/7P/3R2K1 w - -",
        "1k2r3/p7/1p4p1/8/3N4/8/1R3P2/6K1 b - -",
    ]
    .map(|fen| {
        Accumulators::new(&network).unwrap().evaluate(
            InstructionSet::fastest(),
            &network,
            &fen.parse().unwrap(),
        )
    });
    assert_eq!(scores, [scores[0]; 3]);
}

#[test]
fn a_file_round_trips_and_any_damage_is_named() {
    let network = random_network(64, Tactics::All);
    let file = network.to_bytes();
    assert_eq!(Network::from_bytes(&file).unwrap(), network);

    let with_byte = |at: usize, value: u8| {
        let mut changed = file.clone();
        changed[at] = value;
        Network::from_bytes(&changed).unwrap_err()
    };
    assert!(matches!(with_byte(0, b'X'), NetworkError::Foreign));
    assert!(matches!(with_byte(8, 2), NetworkError::Format(2)));
    assert!(matches!(with_byte(12, 65), NetworkError::Shape));
    assert!(matches!(with_byte(12, 128), NetworkError::Size { .. }));
    assert!(matches!(with_byte(5000, !file[5000]), NetworkError::Checksum));
    for length in [0, 7, 24, 1000, file.len() - 1] {
        assert!(Network::from_bytes(&file[..length]).is_err());
    }
}

#[test]
fn version_1_still_opens_and_scores_the_same() {
    let network = Network::from_bytes(include_bytes!("../data/network-v1.nnue")).unwrap();
    let position = "r1bqk2r/pppppp2/7b/8/P1P3PR/2NP4/1P6/R2QKBN1 b Qkq -".parse().unwrap();
    let score = Accumulators::new(&network).unwrap().evaluate(
        InstructionSet::fastest(),
        &network,
        &position,
    );
    assert_eq!(score.centipawns(), 40);
}
