//! The standard tiers: those that prove the ceiling 0.3872 N² in `docs/proofs`, scaled to one ring.

use super::Tier;

/// For each tier, its threshold in sixtieths of N, its weight, and the budgets of the strides in
/// each sixtieth, in parts of N/4000.
const TABLE: [(usize, u16, [usize; 60]); 3] = [
    (
        40,
        404,
        [
            63, 122, 183, 239, 289, 357, 408, 461, 478, 521, 631, 667, 701, 716, 717, 750, 750,
            750, 750, 766, 817, 850, 900, 916, 920, 976, 1287, 1301, 1312, 1316, 1323, 1327, 1327,
            1327, 1327, 1327, 1327, 1327, 1332, 1333, 2734, 2775, 2867, 2868, 2880, 2954, 2955,
            2955, 2957, 2960, 2961, 2963, 2964, 2966, 2968, 2969, 2969, 2969, 2970, 2970,
        ],
    ),
    (
        43,
        281,
        [
            63, 123, 184, 239, 299, 358, 413, 471, 499, 544, 646, 667, 713, 717, 766, 766, 766,
            766, 766, 767, 850, 898, 915, 1014, 1289, 1300, 1309, 1333, 1333, 1334, 1334, 1334,
            1334, 1334, 1334, 1334, 1334, 1334, 1334, 1367, 1432, 1433, 1433, 2890, 3000, 3067,
            3068, 3068, 3119, 3140, 3146, 3148, 3178, 3182, 3185, 3186, 3186, 3186, 3186, 3187,
        ],
    ),
    (
        46,
        315,
        [
            63, 123, 185, 239, 300, 358, 421, 474, 500, 555, 650, 679, 716, 726, 767, 767, 767,
            767, 767, 779, 883, 912, 925, 1296, 1305, 1332, 1333, 1334, 1362, 1367, 1380, 1388,
            1388, 1388, 1388, 1388, 1388, 1388, 1412, 1429, 1434, 1434, 1434, 1533, 1533, 1533,
            3111, 3133, 3267, 3326, 3384, 3401, 3445, 3458, 3468, 3469, 3469, 3469, 3469, 3470,
        ],
    ),
];

/// The tiers for stretches of length up to `widest`, with the budgets rounded down.
pub(super) fn tiers(widest: usize) -> Vec<Tier> {
    let scaled = |&(sixtieths, weight, ref shares): &(usize, u16, [usize; 60])| {
        let budget = |stride| (shares[stride * 60 / widest] * widest / 4000) as u16;
        let threshold = (sixtieths * widest).div_ceil(60);
        Tier { threshold, weight, budgets: (1..widest).map(budget).collect() }
    };
    TABLE.iter().map(scaled).collect()
}
