//! Diagrams on several threads, against the same search on one.

use selfstab_base::{Budget, Limits};
use selfstab_state::encoding::Encoding;
use selfstab_state::{Demon, Protocol, TimeUnit};

use super::agreement::seeds;
use super::protocol;
use super::random::random_protocol;
use crate::analysis::{Analysis, Marks};
use crate::model::Model;
use crate::space::Sets;
use crate::symbolic::Symbolic;
use crate::{Problem, Query, Shortcuts, Thresholds};

/// Nearly every call forks, and races break off operations all the time.
const FORKING: &Thresholds =
    &Thresholds { edges_a_thread: 4, max_cached: 2000, ..*Thresholds::TINY };

/// What diagrams find within `max_work`, runs and all, and the work that they count.
fn search(
    protocol: &Protocol,
    demon: Demon,
    unit: TimeUnit,
    max_work: u64,
    budget: &Budget,
) -> (String, u64) {
    let problem = Problem {
        shortcuts: Shortcuts::Always,
        thresholds: FORKING,
        ..Problem::new(protocol, demon, budget)
    };
    let mut model =
        Model::new(Encoding::new(protocol, None, FORKING.grain).unwrap(), FORKING, budget).unwrap();
    let (encoding, marks) = (model.encoding.clone(), Marks::answering(Query::Worst(unit), demon));
    let mut work = 0;
    let mut ask = |marks: Marks, ask: &dyn Fn(&mut Analysis<'_, Symbolic>) -> String| {
        let mut sets =
            Symbolic::new(marks.widen(&encoding), FORKING, budget).unwrap().with_max_work(max_work);
        let analysis = Analysis::new(problem, marks, &encoding, &mut model, &mut sets);
        let found =
            analysis.map_or_else(|error| error.to_string(), |mut analysis| ask(&mut analysis));
        work += sets.work();
        found
    };
    let mut found = ask(Marks::None, &|analysis| format!("{:?}", analysis.violation()));
    if found == "Ok(None)" {
        found = ask(marks, &|analysis| format!("{:?}", analysis.worst(unit)));
    }
    (found, work)
}

#[test]
fn threads_change_neither_a_run_nor_the_work_that_is_counted() {
    let budgets = [1, 2, 5].map(|threads| Budget::start(&Limits::new().threads(threads)));
    let (mut timed, mut given_way) = (0, 0);
    for seed in seeds(60) {
        let text = match seed % 6 {
            0 => counters(3 + seed / 6 % 3),
            _ => random_protocol(seed, 2000),
        };
        let (protocol, nth) = (protocol(&text), seed as usize / 6);
        let demon = [Demon::Central, Demon::Distributed][nth % 2];
        let unit = [TimeUnit::Steps, TimeUnit::Moves, TimeUnit::Rounds][nth / 2 % 3];
        let (whole, work) = search(&protocol, demon, unit, u64::MAX, &budgets[0]);
        let part = search(&protocol, demon, unit, work / 3, &budgets[0]);
        for budget in &budgets[1..] {
            assert_eq!(
                search(&protocol, demon, unit, u64::MAX, budget),
                (whole.clone(), work),
                "{text}"
            );
            assert_eq!(search(&protocol, demon, unit, work / 3, budget), part, "{text}");
        }
        timed += usize::from(whole.contains("Attained"));
        given_way += usize::from(part.0 != whole);
    }
    assert!(timed >= 10 && given_way >= 10, "{timed}, {given_way}");
}

/// Dijkstra's ring, whose sets take far more work than most random ones.
fn counters(last: u64) -> String {
    format!(
        "ring {last} + 1\nvar x in 0..{last}\nmachine 0 {{ x[0] == x[{last}] -> x[0] := (x[0] + 1) mod ({last} + 1) }}\n\
         machine i in 1..{last} {{ x[i] != x[i-1] -> x[i] := x[i-1] }}\nlegal count(i in 0..{last}: privileged(i)) == 1"
    )
}
