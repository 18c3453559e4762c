//! A result says what it covers, and an error says where it arose.

use serde_json::json;

use crate::copies::with_file;
use crate::run;

/// Synchronous unison on a chain, which stabilizes for some small m and not for the next.
const UNISON: &str = "param n, m\nchain n\nvar c in 0..m-1\n\
    machine i in 0..n-1 { true -> c[i] := (min(c[i], min(j in neighbours(i): c[j])) + 1) mod m }\n\
    legal all(i in 1..n-1: c[i] == c[0])";

fn plot(text: &str, arguments: &str) -> String {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("plot.svg");
    with_file(text, &format!("{arguments} --plot {}", path.display()));
    std::fs::read_to_string(path).unwrap()
}

#[test]
fn an_answer_at_the_lower_end_of_its_range_is_marked_in_every_format() {
    let least = run("min-k alg3 -n 7 -l 2 -k 30..40").stdout;
    assert!(least.contains("the least k in 30..40 is 30\nThat is at the lower end"), "{least}");
    let table = "table dijkstra-k -n 3..7 -k 5..9";
    let marks = run(&format!("{table} --columns at_lower_end --format csv")).stdout;
    assert_eq!(marks, "at_lower_end\ntrue\ntrue\ntrue\ntrue\nfalse\n");
    let rows = &run(&format!("{table} --format json")).json()["rows"];
    assert_eq!(json!([rows[3]["at_lower_end"], rows[4]["at_lower_end"]]), json!([true, null]));
    for (format, mark) in
        [("text", "≤ 5"), ("markdown", "≤ 5"), ("latex", "$\\le$ 5"), ("csv", "true")]
    {
        let page = run(&format!("{table} --format {format}")).stdout;
        assert!(page.contains("5..9") && page.matches(mark).count() == 4, "{page}");
    }
    let picture = plot("", table);
    assert!(picture.contains("least k in 5..9") && picture.contains("at most"));
    assert_eq!(run(&format!("{table} --conjecture n-1")).status, 0);
}

#[test]
fn a_tied_parameter_is_shown() {
    let table = "table alg3 -n 4,5 -l k-7 -k 8..12";
    for format in ["text", "csv", "markdown", "latex"] {
        assert!(run(&format!("{table} --format {format}")).stdout.contains("l = k-7"), "{format}");
    }
    assert!(plot("", table).contains("l = k-7"));
    run("table alg3 -n 4 -l k-7,k-6 -k 8..12")
        .assert_refused("follows the parameter that is minimized");
}

#[test]
fn every_value_is_decided_on_request() {
    let table = "table mine.stab -n 4..7 --set m=2..12 --least m --demon synchronous";
    for page in [with_file(UNISON, table).stdout, plot(UNISON, table)] {
        assert!(page.contains("above the least fails again"), "{page}");
    }
    let every = with_file(UNISON, &format!("{table} --every --columns holds_from --format csv"));
    assert_eq!(every.stdout, "holds_from\n5\n7\n9\n11\n");
    let least = run("min-k alg3 -n 3 -l 1 --every --format json").json();
    assert_eq!(
        json!([least["min_k"], least["holds_from"], least["failing_k"]]),
        json!([2, 4, [3]])
    );
    run("min-k alg3 -n 3 -l 1 --every --engine explicit").assert_refused("a range that ends");
}

#[test]
fn an_empty_verdict_is_warned_of() {
    let vacuous = "param n, k = 3\nring n\nvar x in 0..k-1\nmachine i in 0..n-1 {\n\
                   x[i] == 7 -> x[i] := 2\nn > 9 -> x[i] := 0 }\nlegal true";
    let found = with_file(vacuous, "check mine.stab -n 3 --format json").json();
    let kinds = found["warnings"].as_array().unwrap().iter().map(|it| &it["kind"]);
    assert!(kinds.eq(["all-legal", "dead-rule", "dead-rule"]), "{found}");
    assert_eq!([&found["allowed_states"], &found["legal_states"]], ["27", "27"]);
    for question in ["check -n 3", "time -n 3", "min-k -n 3 -k 3", "table -n 3,4 --measure moves"] {
        for format in ["text", "csv", "markdown", "latex"] {
            let outcome = with_file(vacuous, &format!("{question} mine.stab --format {format}"));
            let all = outcome.stdout + &outcome.stderr;
            assert!(all.contains("every state is legal") || all.contains("all-legal"), "{all}");
        }
    }
    assert_eq!(run("check dijkstra-3 -n 4 --format json").json()["warnings"], json!([]));
}

#[test]
fn only_the_states_that_assume_allows_are_counted() {
    let text = "ring 3\nconst id in 0..2\nvar x in 0..1\nassume id[0] < id[1] and id[1] < id[2]\n\
                machine i in 0..2 { x[i] == 1 -> x[i] := 0 }\nlegal x[0] == 0";
    assert!(with_file(text, "check mine.stab").stdout.contains(" 8 states (4 legal)"));
}

#[test]
fn a_cycle_that_changes_nothing_is_pointed_out() {
    let text = "chain 2\nvar x in 0..3\nmachine 0 { for d in 0..1: x[0] < 3 -> x[0] := x[0] + d }\n\
                machine 1 { }\nlegal x[0] == 3";
    let found = with_file(text, "check mine.stab --fairness weak --format json").json();
    assert_eq!([&found["verdict"], &found["warnings"][0]["kind"]], ["fails", "idle-move"]);
}

#[test]
fn the_plot_of_a_run_names_its_instance() {
    for question in ["check -k 6", "time -k 7", "simulate -k 7", "witness"] {
        assert!(
            plot("", &format!("{question} alg2 -n 5 -l 2"))
                .contains("alg2 with n = 5, l = 2, k = ")
        );
    }
}

#[test]
fn an_error_names_its_cause_and_its_line() {
    for (rule, goal, causes) in [
        ("true -> x[i] := x[i] + 1 mod 3", "true", ["line 4: rule 0", "write brackets"]),
        ("true -> x[i] := x[i+1], x[i+1] := x[i]", "true", ["line 4", "not its own"]),
        ("true -> x[i] := 0, x[i+3] := 1", "true", ["line 4", "assigns x[0] twice"]),
        ("true -> x[i] := 0", "1 div x[0] == 1", ["line 5: `legal`", "division by zero"]),
        ("true -> x[i] := 0", "x[0] == 0 => x[1] == 0", [":5:", "`a implies b`"]),
    ] {
        let text = format!("ring 3\nvar x in 0..2\n\nmachine i in 0..2 {{ {rule} }}\nlegal {goal}");
        let outcome = with_file(&text, "check mine.stab");
        assert!(
            outcome.status == 2 && causes.iter().all(|it| outcome.stderr.contains(it)),
            "{outcome:?}"
        );
    }
}

#[test]
fn no_line_end_hides_a_statement_in_a_comment() {
    for end in ['\u{b}', '\u{c}', '\r', '\u{1e}', '\u{85}', '\u{2028}', '\u{2029}'] {
        let text = format!(
            "ring 2\nvar x in 0..1\nmachine i in 0..1 {{ }}\nlegal true # so{end}safe false"
        );
        assert_eq!(with_file(&text, "check mine.stab").status, 1, "{end:?}");
    }
}
