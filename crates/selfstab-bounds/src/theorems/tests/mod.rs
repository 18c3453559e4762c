//! The lemmas of `docs/methods/bounds.md`, on patterns that are built from its definitions alone.

mod ceiling;
mod run;
mod walks;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// From a top point down: each space, and the height of the point that ends it.
type Stretch = Vec<(i64, i64)>;

fn seeded() -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(1993)
}

fn length(stretch: &[(i64, i64)]) -> i64 {
    stretch.iter().map(|&(space, _)| space).sum()
}

/// A stretch of this length, which is at most n + l − 2. Half of them split nearly evenly, as the
/// best ones do.
fn random_stretch(n: i64, l: i64, length: i64, random: &mut ChaCha8Rng) -> Stretch {
    fn grow(
        points: &mut Stretch,
        space: i64,
        span: i64,
        height: i64,
        l: i64,
        random: &mut ChaCha8Rng,
        is_even: bool,
    ) {
        if span == 0 {
            return points.push((space, height));
        }
        let inner = if is_even { l.min(span) } else { random.random_range(1..=l.min(span)) };
        let upper =
            if is_even { (span - inner) / 2 } else { random.random_range(0..=span - inner) };
        grow(points, space, upper, span - 1, l, random, is_even);
        grow(points, inner, span - inner - upper, height, l, random, is_even);
    }
    let (mut points, space, is_even) = (Vec::new(), l.min(length), random.random());
    grow(&mut points, space, length - space, n - 2, l, random, is_even);
    points
}

/// How far a probe that enters with `stride` travels in `stretch`, and the stride that it has left.
fn cross(stretch: &[(i64, i64)], mut stride: i64, l: i64) -> (i64, i64) {
    let (mut position, mut travelled) = (0, 0);
    for &(space, height) in stretch {
        position += space;
        if (l..=l + height).contains(&stride) {
            assert!(position - travelled <= stride, "a hop covers at most its stride");
            (travelled, stride) = (position, stride - 1);
        }
    }
    (travelled, if stride < l { 0 } else { stride })
}
