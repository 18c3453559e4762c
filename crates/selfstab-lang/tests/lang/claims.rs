//! Claims, ghosts and the lines that name rules by their labels.

use selfstab_lang::Program;
use selfstab_state::{ClaimKind, Duty, Expr};

use crate::protocol;

const RULES: &str = "\
ring 4
var x in 0..2
machine i in 0..3 {
  up:   for v in 1..2: x[i] < v -> x[i] := v
  down: x[i] > 0 -> x[i] := 0
  rest: true -> x[i] := x[i]
}
legal true
";

#[test]
fn each_mistake_has_its_line() {
    let ghost = "ghost var g in 0..2 = 0\n";
    for (old, new, line, message) in [
        ("x[i] > 0", "g[i] > 0", 5, "a rule cannot use `g`"),
        ("x[i] := 0", "x[i] := g[i]", 5, "a rule cannot use `g`"),
        ("v in 1..2", "v in 1..g[i]", 4, "a rule cannot use `g`"),
        ("-> x[i] := 0", "-> random v in 0..1 weight g[i]: x[i] := v", 5, "a rule cannot use `g`"),
        (
            "true -> x[i] := x[i]",
            "true -> g[i] := x[i+2], x[i] := x[i+2]",
            6,
            "is not its neighbour",
        ),
        ("x[i] := 0", "g[i+1] := 0", 5, "is not its own"),
        ("x[i] > 0", "x'[i] > 0", 5, "cannot ask about a step"),
        ("x[i] := 0", "x'[i] := 0", 5, "expected `[`"),
        ("legal true", "legal moved(0)", 8, "cannot ask about a step"),
        (
            "legal true",
            "legal true\nlet rises = x'[0] > x[0]\ninvariant rises",
            10,
            "cannot ask about a step",
        ),
        ("legal true", "legal true\nlet f(i) = x[i]\nsafe step f'(0) == 0", 10, "expected `[`"),
        ("legal true", "legal privileged(0, dwon)", 8, "no rule has the label `dwon`"),
        ("legal true", "legal true\nfair weak up, dwon", 9, "no rule has the label `dwon`"),
        ("legal true", "legal true\nfair up", 9, "expected `weak` or `strong`"),
        ("legal true", "legal true\npriority {up, dwon} > rest", 9, "no rule has the label `dwon`"),
        ("legal true", "legal true\npriority {up, down} > up", 9, "a priority twice"),
        (
            "legal true",
            "legal true\nsafe a: true\ninvariant a: true",
            10,
            "two claims have the name `a`",
        ),
        ("legal true", "legal true\nghost var h in 0..1 = x[0]", 9, "h[0] may start as 2"),
        ("v in 1..2", "v in {x[i-1], x[i+1]}", 10, "computed from the state"),
    ] {
        let text = format!("{}{ghost}fair weak each up", RULES.replace(old, new));
        let error = protocol(&text).unwrap_err().to_string();
        assert!(error.starts_with(&format!("line {line},")) && error.contains(message), "{error}");
    }
}

#[test]
fn a_files_own_names_win_over_the_new_words() {
    let names = "var step in bool\nlet moved(i) = x[i] > 0\nlet fair = 1\nlet ghost = 2\nlet invariant = 3\n";
    let old = protocol(&format!("{RULES}{names}safe step[0] or moved(fair + ghost + invariant)"))
        .unwrap();
    assert!(old.goal().kinds().eq([ClaimKind::Safe]));
    let text = format!("{RULES}{names}safe step step'[0] == step[0]");
    assert!(protocol(&text).unwrap().goal().kinds().eq([ClaimKind::SafeStep]));
    assert_eq!(
        protocol(Program::parse(&text).unwrap().canonical()),
        protocol(&text.replace('\'', "′"))
    );
}

#[test]
fn a_broken_claim_has_its_name_line_and_binding() {
    let claims = "safe x[0] < 2\nsafe low: all(j in 0..3 where x[j] > 0: x[j] == 1)\nsafe all(v in {x[1], x[2]}: v == 0)";
    let ring = protocol(&format!("{RULES}{claims}")).unwrap();
    let broken = |state: [i64; 4]| {
        let claim = ring.broken(ClaimKind::Safe, &state).unwrap()?;
        Some((claim.origin.line, claim.name.as_deref(), claim.binding_in(&ring, &state)))
    };
    assert_eq!(broken([1, 0, 0, 1]), None);
    assert_eq!(broken([2, 0, 0, 0]), Some((9, None, None)));
    assert_eq!(broken([0, 0, 0, 2]), Some((10, Some("low"), Some("j = 3".into()))));
    assert_eq!(broken([0, 0, 1, 0]), Some((11, None, Some("v = 1".into()))));
}

#[test]
fn labels_name_the_actions_that_priority_leaves() {
    let lines = "priority {up, down} > rest\nfair weak up\nfair strong each up, rest\n";
    let value = |expression: &str, own: i64| {
        let ring = protocol(&format!("{RULES}{lines}safe ({expression}) == 0")).unwrap();
        let Expr::Binary(_, sides) = &ring.goal().safe else { panic!("{expression}") };
        ring.eval(&sides[0], &[own, 0, 0, 0]).unwrap()
    };
    assert_eq!([0, 1, 2].map(|own| value("enabled(0, up)", own)), [2, 1, 0]);
    assert_eq!([0, 1, 2].map(|own| value("enabled(0)", own)), [2, 2, 1]);
    assert_eq!([0, 1, 2].map(|own| value("if privileged(0, down) then 1 else 0", own)), [0, 1, 1]);
    assert_eq!(value("enabled(0, rest)", 1), 0);
    let duty = |actions: &[usize], is_strong| Duty {
        machine: 0,
        actions: actions.into(),
        is_strong,
        sure: None,
    };
    let duties = protocol(&format!("{RULES}{lines}")).unwrap().goal().duties.clone();
    assert_eq!(
        duties[..4],
        [duty(&[0, 1], false), duty(&[0], true), duty(&[1], true), duty(&[3], true)]
    );
    assert_eq!(duties.len(), 16);
}
