//! Token systems through the public library: reference values, stored samples and limits.

use std::path::PathBuf;

use selfstab::tokens::{self, Objective, Problem, System, Unlock};
use selfstab::{Cancel, ErrorKind, Format, Limit, Limits};
use serde_json::Value;

fn sample(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "samples", name].iter().collect()
}

fn cases() -> Vec<(Value, Problem)> {
    let cases: Vec<Value> =
        serde_json::from_str(include_str!("../data/token-problems.json")).unwrap();
    cases
        .into_iter()
        .map(|case| (case.clone(), Problem::parse(&case.to_string()).unwrap()))
        .collect()
}

fn enforces(problem: &Problem, system: &System) -> bool {
    tokens::check(problem, system, &Limits::new()).unwrap().enforces().unwrap()
}

#[test]
fn every_reference_case() {
    assert_eq!(cases().len(), 30);
    for (case, problem) in cases() {
        let found = tokens::threshold(&problem, &Limits::new()).unwrap();
        assert_eq!(found.is_threshold(), case["threshold"].as_bool(), "{case}");
        assert_eq!(found.separator(), case["least_separator"].as_u64(), "{case}");
        assert_eq!(found.trade().is_some(), found.labels().is_none());
        for (objective, field) in
            [(Objective::Types, "min_types"), (Objective::Tokens, "min_tokens")]
        {
            let minimum = tokens::minimize(&problem, objective, &Limits::new()).unwrap();
            assert_eq!(
                (Some(minimum.value()), minimum.is_optimal()),
                (case[field].as_u64(), true),
                "{case}"
            );
            assert!(enforces(&problem, &System::parse(&minimum.to_json()).unwrap()));
        }
    }
}

#[test]
fn the_generators_give_the_reference_problems() {
    let cases = cases();
    for (name, generated) in [
        ("taxpayer_3x3", Problem::taxpayer(&[3, 3, 3])),
        ("taxpayer_uneven_1_2_3", Problem::taxpayer(&[1, 2, 3])),
        ("philosophers_8", Problem::philosophers(8)),
        ("readers_3_writers_2", Problem::readers_writers(3, 2)),
        ("l_exclusion_3_of_6", Problem::l_exclusion(6, 3)),
    ] {
        let (_, expected) = cases.iter().find(|(case, _)| case["name"] == name).unwrap();
        assert_eq!(&generated.unwrap(), expected);
    }
}

#[test]
fn stored_problems_and_systems_open() {
    let problem = Problem::open(sample("token-problem-1.txt")).unwrap();
    assert_eq!(problem.names().unwrap(), ["ann", "bob", "cy", "dee", "eve"]);
    assert_eq!(problem.excluded(), [vec![0, 1, 2], vec![0, 3]]);
    assert_eq!(Problem::open(sample("token-problem-1.json")).unwrap(), problem);
    assert_eq!(Problem::parse(&problem.to_json()).unwrap(), problem);
    assert_eq!(Problem::parse(&problem.to_string()).unwrap(), problem);

    let system = System::open(sample("token-system-1.json")).unwrap();
    assert_eq!((system.types().len(), system.tokens()), (2, 3));
    assert_eq!(System::parse(&system.to_json()).unwrap(), system);
    assert!(enforces(&problem, &system));
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["token-problem-1.txt", "token-problem-1.json"] {
        let text = std::fs::read_to_string(sample(name)).unwrap().replace('\n', "\r\n");
        let bytes: Vec<u8> =
            format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        std::fs::write(folder.path().join(name), bytes).unwrap();
        assert_eq!(
            Problem::open(folder.path().join(name)).unwrap(),
            Problem::open(sample(name)).unwrap()
        );
    }
    assert_eq!(Problem::open(folder.path().join("absent")).unwrap_err().kind(), ErrorKind::Io);
}

#[test]
fn check_names_the_set_at_fault() {
    let problem = Problem::l_exclusion(3, 2).unwrap();
    let with_copies = |copies| {
        let system = System::new([(1, vec![0; 3]), (copies, vec![1; 3])]).unwrap();
        tokens::check(&problem, &system, &Limits::new()).unwrap()
    };
    assert_eq!(with_copies(3).wrongly_admitted(), Some(vec![0, 1, 2]));
    assert_eq!(with_copies(2).enforces(), Some(true));
    let short = with_copies(1);
    assert_eq!((short.wrongly_blocked().unwrap().len(), short.blocking_type()), (2, Some(1)));
}

#[test]
fn a_limit_is_never_an_answer() {
    let cancel = Cancel::new();
    cancel.cancel();
    let (limits, stopped) = (&Limits::new().cancel_with(&cancel), Some(Limit::Interrupted));
    let problem = &Problem::philosophers(7).unwrap();

    let minimum = tokens::minimize(problem, Objective::Types, limits).unwrap();
    assert_eq!((minimum.is_optimal(), minimum.limit()), (false, stopped));
    assert!(minimum.to_string().contains("not known to be optimal"));
    assert!(enforces(problem, minimum.system()));

    let check = tokens::check(problem, minimum.system(), limits).unwrap();
    assert_eq!((check.enforces(), check.limit()), (None, stopped));
    let threshold = tokens::threshold(problem, limits).unwrap();
    assert_eq!((threshold.is_threshold(), threshold.limit()), (None, stopped));
    let taxpayer = tokens::taxpayer(&[2, 2], limits).unwrap();
    assert_eq!((taxpayer.confirmed(), taxpayer.limit()), (None, stopped));
    let algorithm = tokens::shared_memory(&[2, 2], Unlock::AfterLeaving, limits).unwrap();
    assert_eq!((algorithm.is_correct(), algorithm.limit()), (None, stopped));
}

#[test]
fn names_stay_text_in_every_format() {
    let problem = Problem::parse("=a_1 <b>").unwrap();
    let minimum = tokens::minimize(&problem, Objective::Tokens, &Limits::new()).unwrap();
    assert!(minimum.render(Format::Csv).starts_with("type,copies,'=a_1,<b>\n"));
    assert!(minimum.render(Format::Latex).contains(r"=a\_1 & $<$b$>$"));
}
