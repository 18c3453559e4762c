//! The claims of a file as PRISM properties, for the opening comment.

use itertools::Itertools;
use selfstab_state::{Liveness, Protocol};

const HOW_TO_RUN: &str = "\
Run:  storm --prism FILE --prop 'PROPERTY'
  or  prism FILE -pf 'PROPERTY'
Read: the instance stabilizes exactly if each of these properties is true. If no_fault is false (a value
  outside its domain, a bad weight, a bad index, a division by zero), the others mean nothing.";

/// The lines of the opening comment that say what to ask, and how to read the answers.
pub(super) fn instructions(protocol: &Protocol) -> Vec<String> {
    let mut claims = vec![
        ("no_fault", r#"!"faulty""#.to_owned()),
        ("convergence", r#"P>=1 [F "legal"]"#.to_owned()),
        ("closure", if_legal(r#"P<=0 [F !"legal"]"#)),
        ("safe", if_legal(r#""safe""#)),
    ];
    claims.extend(match protocol.goal().liveness {
        Liveness::Unspecified => None,
        Liveness::Silent => Some(("silent", if_legal(r#"P>=1 [F "stuck"]"#))),
        Liveness::EveryMachine => {
            let machines = 0..protocol.machines().len();
            let mut each = machines.map(|machine| format!(r#"(P>=1 [F "moving_{machine}"])"#));
            Some(("live", if_legal(&each.join(" & "))))
        }
    });
    let claims =
        claims.iter().map(|(name, holds)| format!("    {name}: filter(forall, {holds}, true)"));
    let times = ["steps", "moves"]
        .map(|unit| format!(r#"    {unit}: filter(max, R{{"{unit}"}}max=? [F "legal"], "init")"#));
    let mut lines = Vec::from_iter(HOW_TO_RUN.lines().map(str::to_owned).chain(claims));
    lines.push("  These are then the worst expected times:".to_owned());
    lines.extend(times);
    lines
}

fn if_legal(claim: &str) -> String {
    format!(r#"(!"legal") | ({claim})"#)
}
