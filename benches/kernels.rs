//! Benchmarks of the kernels: `cargo bench --package selfstab-benches --bench kernels`.

#![allow(missing_docs)]

mod instance;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use selfstab_base::{Budget, Limits};
use selfstab_engine::{Engine, Portfolio, Problem};
use selfstab_state::replay::Replay;
use selfstab_state::{Demon, TimeUnit, Verdict};

use crate::instance::{alg3, set_bytes};

/// Sweeps and saturation, on one thread, with throughput in bytes of the bit set.
fn trimming(criterion: &mut Criterion) {
    let (protocol, budget) = (alg3(6, 2, 22), Budget::start(&Limits::new().threads(1)));
    let mut group = criterion.benchmark_group("trimming");
    group.sample_size(10);
    for method in [Engine::Explicit, Engine::Symbolic] {
        for demon in [Demon::Central, Demon::Distributed, Demon::Synchronous] {
            let problem = Problem::new(&protocol, demon, &budget);
            group.throughput(Throughput::Bytes(set_bytes(&protocol)));
            group.bench_function(format!("{method:?}/{demon}"), |bencher| {
                bencher.iter(|| Portfolio::new(method).decide(problem));
            });
        }
    }
    group.finish();
}

/// One image for each step of the worst run.
fn images(criterion: &mut Criterion) {
    let (protocol, budget) = (alg3(6, 2, 18), Budget::start(&Limits::new().threads(1)));
    let mut group = criterion.benchmark_group("images");
    group.sample_size(10);
    for method in [Engine::Explicit, Engine::Symbolic] {
        let problem = Problem::new(&protocol, Demon::Central, &budget);
        group.bench_function(format!("{method:?}"), |bencher| {
            bencher.iter(|| Portfolio::new(method).time(problem, &[TimeUnit::Steps]));
        });
    }
    group.finish();
}

/// Direct evaluation of the rules, which every trace and certificate goes through.
fn replay(criterion: &mut Criterion) {
    let (protocol, budget, demon) = (alg3(7, 2, 23), Budget::default(), Demon::Central);
    let finding = Portfolio::new(Engine::Auto).decide(Problem::new(&protocol, demon, &budget));
    let verdict = finding.map(|finding| finding.verdict);
    let Ok(Verdict::Fails(cycle)) = verdict else { panic!("no cycle to replay: {verdict:?}") };
    let replay = Replay::new(&protocol, demon, &budget);
    criterion.bench_function("replay", |bencher| {
        bencher.iter(|| replay.counterexample(&cycle));
    });
}

criterion_group!(kernels, trimming, images, replay);
criterion_main!(kernels);
