//! Seeded random protocols, as `.stab` text. They lean towards converging, so that the later
//! violations and the times are reached too, and many have the shift symmetry or very nearly.

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

struct Writer {
    rng: ChaCha8Rng,
    k: u32,
    /// Whether to write gaps in a form whose symmetry is not evident.
    is_obscure: bool,
    /// Whether machine 0 can always move, so that only fairness lets the others.
    has_idler: bool,
    /// The second variable's declaration, if there is one.
    extra: &'static str,
}

const FLAG: &str = "var T in bool";
const COUNTER: &str = "var T in 0..k-1";
const IDENTIFIER: &str = "const T in {1, 4, 9}\nassume T[0] != T[1]";

pub fn random_protocol(seed: u64, most_states: u32) -> String {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let (n, k, extra) = loop {
        let (n, k) = (
            rng.random_range(2..=8u32),
            *[1u32, 2, 2, 3, 3, 4, 5, 7, 11, 35].choose(&mut rng).unwrap(),
        );
        let extras = [("", 1), ("", 1), ("", 1), (FLAG, 2), (COUNTER, k), (IDENTIFIER, 3)];
        let (extra, size) = *extras.choose(&mut rng).unwrap();
        let states = (k * size).saturating_pow(n);
        if states <= most_states && (states > most_states / 8 || rng.random_bool(0.1)) {
            break (n, k, extra);
        }
    };
    let mut writer = Writer {
        is_obscure: rng.random_bool(0.3),
        has_idler: rng.random_bool(0.25),
        rng,
        k,
        extra,
    };
    let topology = writer.pick(&["ring", "ring", "chain"]);
    let sides = *[&[-1][..], &[-1], &[1], &[-1, 1]].choose(&mut writer.rng).unwrap();
    let mut text = format!("param n = {n}, k = {k}\n{topology} n\nvar S in 0..k-1\n{extra}\n");
    let shared_style = writer.rng.random_bool(0.6).then(|| writer.rng.random::<u64>());
    for machine in 0..n as i32 {
        let others = sides.iter().map(|side| machine + side);
        let others = others.filter(|other| topology == "ring" || (0..n as i32).contains(other));
        let others: Vec<i32> = others.map(|other| other.rem_euclid(n as i32)).collect();
        if let Some(style) = shared_style.filter(|_| machine > 0) {
            writer.rng = ChaCha8Rng::seed_from_u64(style);
        }
        let rules = if others.is_empty() {
            0
        } else {
            *[1, 1, 1, 2, 2, 3].choose(&mut writer.rng).unwrap()
        };
        let rules: String = (0..rules).map(|_| writer.rule(machine, &others)).collect();
        text +=
            &format!("machine {machine} {{\n{rules}  false -> S[{machine}] := S[{machine}]\n}}\n");
    }
    text + &writer.goal()
}

impl Writer {
    fn pick(&mut self, options: &[impl AsRef<str>]) -> String {
        options.choose(&mut self.rng).unwrap().as_ref().to_owned()
    }

    fn gap(&self, left: &str, right: &str) -> String {
        match self.is_obscure {
            true => {
                format!("(if {left} >= {right} then {left} - {right} else {left} - {right} + k)")
            }
            false => format!("({left} - {right}) mod k"),
        }
    }

    /// Now and then, an exception that breaks the symmetry at one value.
    fn blemish(&mut self, machine: i32) -> String {
        match self.rng.random_bool(0.07) {
            true => format!(" and S[{machine}] != {}", self.rng.random_range(0..self.k)),
            false => String::new(),
        }
    }

    fn rule(&mut self, machine: i32, others: &[i32]) -> String {
        let other = *others.choose(&mut self.rng).unwrap();
        let (own, seen) = (format!("S[{machine}]"), format!("S[{other}]"));
        let (gap, c) = (self.gap(&seen, &own), self.rng.random_range(0..3));
        let differs = format!("{own} != {seen} -> {own} := {seen}");
        let mut rules = vec![
            differs.clone(),
            differs.clone(),
            differs,
            format!("{gap} > {c} -> {own} := ({seen} - {c}) mod k"),
            format!("{gap} > {c} -> {own} := ({own} + 1) mod k"),
            format!("{gap} == {c} -> {own} := ({own} + 1) mod k"),
            format!("{own} < {seen} -> {own} := {seen}"),
        ];
        if machine == 0 {
            rules.extend(vec![format!("{own} == {seen} -> {own} := ({own} + 1) mod k"); 4]);
        }
        if machine == 0 && self.has_idler {
            return format!(
                "  true -> {own} := {}\n",
                self.pick(&[&own, &format!("({own} + 1) mod k")])
            );
        }
        if let [left, right] = others {
            let guard = format!("{own} == S[{left}] or {own} == S[{right}]");
            rules.push(format!("({guard}) -> {own} := (S[{right}] + 1) mod k"));
            rules.push(format!("S[{left}] == S[{right}] and {own} != {seen} -> {own} := {seen}"));
        }
        let (mine, theirs) = (format!("T[{machine}]"), format!("T[{other}]"));
        let with_extra = match self.extra {
            FLAG => {
                format!("{mine} != {theirs} -> {mine} := {theirs}, {own} := ({seen} + {c}) mod k")
            }
            COUNTER => format!("{mine} != {seen} -> {mine} := {seen}, {own} := {theirs}"),
            IDENTIFIER => format!("{mine} < {theirs} and {own} != {seen} -> {own} := {seen}"),
            _ => rules[0].clone(),
        };
        rules.extend(vec![with_extra; 3]);
        let arrow = format!("{} ->", self.blemish(machine));
        format!("  {}\n", self.pick(&rules).replace(" ->", &arrow))
    }

    fn goal(&mut self) -> String {
        let c = self.rng.random_range(0..3);
        let privileges = "count(i in 0..n-1: privileged(i))";
        let legal = self.pick(&[
            "true".to_owned(),
            format!("{privileges} == 0"),
            format!("{privileges} <= 1"),
            format!("{privileges} <= {c}"),
            format!("sum(i in 0..n-1: enabled(i)) <= {c}"),
            format!("sum(i in 1..n-1: {}) <= {c}", self.gap("S[i-1]", "S[i]")),
            format!("max(i in 1..n-1: {}) <= {c}", self.gap("S[i-1]", "S[i]")),
        ]);
        let blemish = self.blemish(0);
        let safe = self.pick(&["", "", "", "", &format!("safe {privileges} <= {c}")]);
        let live = self.pick(&["", "", "silent", "live every machine"]);
        format!("legal {legal}{blemish}\n{safe}\n{live}\n")
    }
}

/// `text` with some of `legal always`, `start` and `leads to`. They may read `variable`, if it is named.
pub fn random_claims(text: &str, variable: &str, rng: &mut ChaCha8Rng) -> String {
    let mut conditions = vec![
        "privileged(0)".to_owned(),
        "privileged(i)".to_owned(),
        "not privileged(i)".to_owned(),
        "terminal".to_owned(),
        "count(m in 0..n-1: privileged(m)) == 2".to_owned(),
    ];
    if !variable.is_empty() {
        let reads = ["S[i] == S[0]", "S[i] != S[n-1]", "S[0] != S[1]", "S[i] == 0"];
        conditions.extend(reads.map(|it| it.replace('S', variable)));
    }
    let mut text = format!("{text}\n");
    let condition = |rng: &mut ChaCha8Rng| conditions.choose(rng).unwrap().clone();
    if rng.random_bool(0.4) {
        text += &format!("start all(i in {{1}}: {})\n", condition(rng));
    }
    for _ in 0..*[0, 0, 0, 1, 1, 2].choose(rng).unwrap() {
        text += &format!("live for i in 0..n-1: {} leads to {}\n", condition(rng), condition(rng));
    }
    if rng.random_bool(0.35) { text.replace("legal ", "legal always ") } else { text }
}

/// One of [`random_protocol`]'s, in which some rules also write the first neighbour that they read.
pub fn with_shared_writes(text: &str, rng: &mut ChaCha8Rng) -> String {
    let mut machine = String::new();
    let lines = text.lines().map(|line| {
        if let Some(head) = line.strip_prefix("machine ") {
            machine = format!("S[{}]", head.trim_end_matches(" {"));
        }
        let mut read = line.match_indices("S[").map(|(at, _)| &line[at..at + 4]);
        match read.find(|it| *it != machine).filter(|_| line.contains(":=") && rng.random()) {
            Some(other) if rng.random() => format!("{line}, {other} := {machine}"),
            Some(other) => format!("{line}, {other} := ({other} + 1) mod k"),
            None => line.replace("var S", "shared var S"),
        }
    });
    lines.collect::<Vec<_>>().join("\n")
}

/// `text` with labels, and some of `fair`, `invariant`, claims about steps and a ghost. Those read `S` if it `has_s`.
pub fn random_demands(text: &str, has_s: bool, rng: &mut ChaCha8Rng) -> String {
    let (has_ghost, has_idler) = (has_s && rng.random_bool(0.25), has_s && rng.random_bool(0.4));
    let (mut own, mut lines) = (String::new(), Vec::new());
    for line in text.lines().filter(|line| !line.starts_with("priority")) {
        if let Some(head) = line.strip_prefix("machine ") {
            own = head.split(' ').next().unwrap().to_owned();
            lines.push(line.to_owned());
            if has_idler && !line.contains("->") {
                let turn =
                    ["S[_]", "S[_]", "(S[_] + v) mod k"].choose(rng).unwrap().replace('_', &own);
                lines.push(format!("c: for v in 0..1: true -> S[{own}] := {turn}"));
            }
        } else if line.contains("->") {
            let rule = line
                .split_once(": ")
                .filter(|(label, _)| label.len() == 2)
                .map_or(line, |(_, rule)| rule);
            let seen =
                ["S[n-1] == S[0]", "not g[0]", "true", "S[n div 2] == 0"].choose(rng).unwrap();
            let ghost = if has_ghost {
                format!(", g[{own}] := {own} == 0 and {seen}")
            } else {
                String::new()
            };
            let labels = *[&["a"][..], &["a"], &["a"], &["b"], &["b", "a"], &["a", "b"]]
                .choose(rng)
                .unwrap();
            lines.extend(labels.iter().map(|label| format!("{label}: {rule}{ghost}")));
        } else if has_idler {
            let working = |i| format!("(privileged({i}, a) or privileged({i}, b))");
            let line = line
                .replace("privileged(i)", &working("i"))
                .replace("privileged(m)", &working("m"));
            lines.push(
                line.replace("enabled(i)", "enabled(i, a)")
                    .replace("terminal", &format!("(not any(m in 0..n-1: {}))", working("m"))),
            );
        } else {
            lines.push(line.to_owned());
        }
    }
    let has = |label: &str| lines.iter().any(|line| line.starts_with(&format!("{label}: ")));
    let labels = Vec::from_iter(["a", "b", "c"].into_iter().filter(|label| has(label)));
    let mut text = lines.join("\n") + "\n";
    for absent in ["a", "b"].into_iter().filter(|label| !labels.contains(label)) {
        text = text.replace(&format!(", {absent})"), &format!(", {})", labels[0]));
    }
    for label in &labels {
        let kind = ["weak", "weak", "strong", "weak each", "strong each"].choose(rng).unwrap();
        text.extend(rng.random_bool(0.55).then(|| format!("fair {kind} {label}\n")));
    }
    if labels.len() == 3 && rng.random_bool(0.2) {
        text += "priority {a, b} > c\n";
    }
    let of_label = format!("all(i in 0..n-1: moved(i) implies privileged(i, {}))", labels[0]);
    let mut steps =
        vec!["count(i in 0..n-1: moved(i)) <= 2", "not (moved(0) and moved(1))", &of_label];
    let mut states =
        vec!["count(i in 0..n-1: privileged(i)) < n", "all(i in 0..n-1: enabled(i) <= 3)"];
    if has_s {
        steps.extend([
            "all(i in 0..n-1: S'[i] == S[i] or moved(i))",
            "all(i in 0..n-1: S'[i] <= S[i])",
            "S'[0] == S[0] or S'[0] == (S[0] + 1) mod k",
            "all(i in 1..n-1: moved(i) implies S'[i] in {S[i], S[i-1], S'[i-1]})",
            "sum(i in 0..n-1: S'[i] - S[i]) < k",
            "S[0] != S[1] or S'[0] == S'[1] or moved(0)",
        ]);
        states.extend(["S[0] == S[1] or S[1] == S[n-1] or n == 2", "all(i in 0..n-1: S[i] < k)"]);
    }
    if has_ghost {
        text += "ghost var g[i] in if i == 0 then bool else {false} = false\n";
        states.extend(["g[0] implies S[0] != S[1]", "not g[0]"]);
        steps.push("g[0] implies g'[0]");
    }
    for (kind, claims) in [
        ("safe step", &steps),
        ("invariant step", &steps),
        ("invariant", &states),
        ("safe", &states),
    ] {
        for _ in 0..*[0, 0, 0, 0, 0, 1, 1, 2].choose(rng).unwrap() {
            text += &format!("{kind} {}\n", claims.choose(rng).unwrap());
        }
    }
    text
}
