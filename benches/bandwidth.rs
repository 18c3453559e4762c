//! Prints two rates in bytes a second, on all cores: that at which the explicit engine filters a
//! set far larger than the caches, and that at which memory is merely read and written back.

#![allow(clippy::print_stdout)]

mod instance;

use std::hint::black_box;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use selfstab_base::{Budget, Limits};
use selfstab_engine::{Engine, Portfolio, Problem, Shortcuts};
use selfstab_state::Demon;

fn main() {
    let protocol = instance::alg3(8, 2, 24);
    let bytes = instance::set_bytes(&protocol);
    // A sweep reports each slab that it filters, and how many slabs the set has.
    let filtered = Arc::new(AtomicU64::new(0));
    let counter = Arc::clone(&filtered);
    let budget = Budget::start(&Limits::new().on_progress(move |progress| {
        if let Some(slabs) = progress.total().filter(|_| progress.phase().starts_with("sweep")) {
            counter.fetch_add(bytes / slabs, Relaxed);
        }
    }));
    let start = Instant::now();
    let problem =
        Problem { shortcuts: Shortcuts::Never, ..Problem::new(&protocol, Demon::Central, &budget) };
    black_box(Portfolio::new(Engine::Explicit).decide(problem)).expect("a verdict");
    let sweeping = filtered.load(Relaxed) as f64 / start.elapsed().as_secs_f64();

    const PASSES: u64 = 10;
    let mut words = vec![1u64; bytes as usize / 8];
    let share = words.len().div_ceil(budget.threads());
    let start = Instant::now();
    std::thread::scope(|scope| {
        for part in words.chunks_mut(share) {
            scope.spawn(move || {
                (0..PASSES).for_each(|_| black_box(&mut *part).iter_mut().for_each(|it| *it += 1));
            });
        }
    });
    println!("{sweeping} {}", (PASSES * bytes) as f64 / start.elapsed().as_secs_f64());
}
