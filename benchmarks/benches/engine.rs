//! Criterion benchmarks. A throughput is per position, move, probe or node.

#![allow(missing_docs)]

use std::hint::black_box;

use criterion::{BatchSize, Criterion, Throughput, criterion_group, criterion_main};
use engine::nnue::{Accumulators, Network};
use engine::{Bound, Entry, Game, InstructionSet, Move, Position, Score, Table, bench};

/// Short random lines from the bench positions: too many for the branch predictor to learn.
fn sample() -> Vec<(Position, Move)> {
    let (mut random, mut sample) = (fastrand::Rng::with_seed(1), Vec::new());
    for mut position in bench::positions().into_iter().cycle().take(1000) {
        for _ in 0..8 {
            let Some(played) = random.choice(position.legal_moves()) else { break };
            let next = position.play(played);
            sample.push((std::mem::replace(&mut position, next), played));
        }
    }
    sample
}

fn each<T, R>(
    criterion: &mut Criterion,
    group: &str,
    name: &str,
    items: &[T],
    mut work: impl FnMut(&T) -> R,
) {
    let mut group = criterion.benchmark_group(group);
    group.throughput(Throughput::Elements(items.len() as u64));
    group.bench_function(name, |bencher| {
        bencher.iter(|| items.iter().for_each(|item| _ = black_box(work(item))))
    });
}

fn board(criterion: &mut Criterion) {
    let mut sample = sample();
    each(criterion, "board", "move generation", &sample, |(position, _)| {
        position.legal_moves().len()
    });
    each(criterion, "board", "make move", &sample, |(position, played)| position.play(*played));
    each(criterion, "capture test", "fast", &sample, |(position, _)| position.capture_test());
    each(criterion, "capture test", "naive", &sample, |(position, _)| {
        position.must_capture_by_definition()
    });
    sample.retain(|(_, played)| played.is_capture());
    each(criterion, "board", "forced exchange", &sample, |(position, played)| {
        position.forced_exchange(*played)
    });
}

fn network(criterion: &mut Criterion) {
    let (network, sample) = (Network::embedded(), sample());
    let mut stack = Accumulators::new(&network).expect("memory");
    let root = &bench::positions()[3];
    let children: Vec<_> =
        root.legal_moves().into_iter().map(|played| (played, root.play(played))).collect();
    for code in InstructionSet::available() {
        each(criterion, "nnue refresh and evaluate", code.name(), &sample, |(position, _)| {
            stack.reset();
            stack.evaluate(code, &network, position)
        });
        stack.reset();
        each(criterion, "nnue evaluate", code.name(), &[root], |root| {
            stack.evaluate(code, &network, root)
        });
        each(criterion, "nnue update and evaluate", code.name(), &children, |(played, child)| {
            stack.push_move(root, *played);
            let score = stack.evaluate(code, &network, child);
            stack.pop();
            score
        });
    }
}

fn table(criterion: &mut Criterion) {
    let (table, mut random) = (Table::new(64).expect("memory"), fastrand::Rng::with_seed(1));
    let keys: Vec<u64> = (0..1 << 20).map(|_| random.u64(..)).collect();
    let entry =
        Entry { best: Move::default(), score: Score::default(), depth: 5, bound: Bound::Exact };
    each(criterion, "table", "store", &keys, |&key| table.store(key, 0, entry));
    each(criterion, "table", "probe", &keys, |&key| table.probe(key, 0));
}

fn search(criterion: &mut Criterion) {
    let game = Game::new(bench::positions().swap_remove(3));
    let mut group = criterion.benchmark_group("search");
    for code in InstructionSet::available() {
        let new_searcher = || bench::searcher(code).expect("memory");
        group.throughput(Throughput::Elements(new_searcher().search_depth(&game, 9).nodes));
        group.bench_function(code.name(), |bencher| {
            bencher.iter_batched_ref(
                new_searcher,
                |searcher| searcher.search_depth(&game, 9),
                BatchSize::PerIteration,
            );
        });
    }
}

criterion_group!(benches, board, network, table, search);
criterion_main!(benches);
