//! Chooses the automorphisms that a certificate names. The checker proves each again.

use itertools::Itertools;
use selfstab_base::{Budget, Limit};
use selfstab_state::{Automorphism, Automorphisms, Protocol};
use selfstab_verify::diagrams::Symmetry;
use selfstab_verify::orbits::keeps_lines;

/// The checker tries each named automorphism on each state, so no more products than these are named.
const MAX_PRODUCTS: usize = 256;

/// Generators of the group.
pub(super) fn generators(protocol: &Protocol, budget: &Budget) -> Result<Vec<Vec<usize>>, Limit> {
    Ok(usable(protocol, &Automorphisms::of(protocol, budget)?))
}

/// The same, with any renamings of values.
pub(super) fn with_values(protocol: &Protocol, budget: &Budget) -> Result<Symmetry, Limit> {
    let renames = !Automorphism::of_values(protocol, budget)?.is_empty();
    Ok(Symmetry { permutations: generators(protocol, budget)?, renames })
}

/// Automorphisms of which some lowers nearly every state that is not the least of its orbit. They are the whole of a
/// small group. In a large one, swaps of twins sort them.
pub(super) fn lowering(protocol: &Protocol, budget: &Budget) -> Result<Vec<Vec<usize>>, Limit> {
    let group = Automorphisms::of(protocol, budget)?;
    let (generators, identity) =
        (usable(protocol, &group), (0..protocol.machines().len()).collect_vec());
    let mut all = vec![identity.clone()];
    if group.twins().is_empty() || group.order() <= 24_u32.into() {
        let mut done = 0;
        while let Some(earlier) = all.get(done).filter(|_| all.len() < MAX_PRODUCTS).cloned() {
            let after =
                |images: &Vec<usize>| earlier.iter().map(|&machine| images[machine]).collect();
            (all, done) =
                (all.into_iter().chain(generators.iter().map(after)).unique().collect(), done + 1);
        }
    } else {
        // Plain values get sorted by swaps of successive twins alone.
        let is_linked =
            protocol.declarations().iter().any(|declared| declared.is_pointer || declared.is_link);
        for class in group.twins() {
            for (first, second) in
                (0..class.len()).tuple_combinations().collect_vec().into_iter().rev()
            {
                let mut swap = identity.clone();
                swap.swap(class[first], class[second]);
                all.extend((is_linked || second == first + 1).then_some(swap));
            }
        }
    }
    let all = all.into_iter().chain(generators).unique().skip(1);
    Ok(all.filter(|images| keeps_lines(protocol, images)).collect())
}

fn usable(protocol: &Protocol, group: &Automorphisms) -> Vec<Vec<usize>> {
    let all = group.generators().iter().map(|generator| generator.machines.clone());
    all.filter(|images| keeps_lines(protocol, images)).collect()
}
