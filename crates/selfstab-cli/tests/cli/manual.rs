//! Each command in the manual prints what its page shows.
//!
//! In the guide, a `stab` block is the whole of the reader's file, a `diff` block edits it, and
//! a `console` block is one command with its output. `UPDATE_TUTORIAL=1` rewrites those pages.

use std::path::Path;
use std::{env, fs};

use crate::{command, finish, run};

const FENCE: &str = "```";

/// Does what `block` says in `directory`, and returns it as it ought to read.
fn follow(block: &str, directory: &Path) -> String {
    let file = directory.join("mine.stab");
    let (language, body) = block.split_once('\n').unwrap();
    match language {
        "stab" => fs::write(file, body).unwrap(),
        "csv" => fs::write(directory.join("net.csv"), body).unwrap(),
        "diff" => {
            let side = |sign| -> String {
                body.split_inclusive('\n').filter_map(|line| line.strip_prefix(sign)).collect()
            };
            let text = fs::read_to_string(&file).unwrap();
            assert!(text.contains(&side('-')), "the file lacks what this removes:\n{body}");
            fs::write(file, text.replace(&side('-'), &side('+'))).unwrap();
        }
        "console" => {
            let line = body.lines().next().unwrap();
            let arguments = line.strip_prefix("$ selfstab ").unwrap().replace('\'', "");
            let outcome = finish(command(&arguments).current_dir(directory));
            return format!("console\n{line}\n{}{}", outcome.stdout, outcome.stderr);
        }
        other => panic!("the tutorial has a `{other}` block"),
    }
    block.to_owned()
}

#[test]
fn the_tutorial_shows_what_its_commands_print() {
    follow_page("tutorial.md");
}

#[test]
fn the_walk_over_graphs_shows_what_its_commands_print() {
    follow_page("graphs.md");
}

#[test]
fn the_page_of_notions_shows_what_its_commands_print() {
    follow_page("notions.md");
}

#[test]
fn the_page_on_chance_shows_what_its_commands_print() {
    follow_page("chance.md");
}

#[test]
fn the_page_of_claims_shows_what_its_commands_print() {
    follow_page("claims.md");
}

#[test]
fn the_page_of_models_shows_what_its_commands_print() {
    follow_page("models.md");
}

#[test]
fn the_page_on_synthesis_shows_what_its_commands_print() {
    follow_page("synthesis.md");
}

fn follow_page(name: &str) {
    let page = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/guide").join(name);
    let shown = fs::read_to_string(&page).unwrap();
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join("mine.stab"), "").unwrap();
    let parts = shown.split(FENCE).enumerate().map(|(index, part)| {
        if index % 2 == 0 { part.to_owned() } else { follow(part, directory.path()) }
    });
    let actual = parts.collect::<Vec<_>>().join(FENCE);
    if env::var_os("UPDATE_TUTORIAL").is_some() {
        return fs::write(page, actual).unwrap();
    }
    for (shown, actual) in shown.split(FENCE).zip(actual.split(FENCE)) {
        assert!(
            shown == actual,
            "the page has\n{shown}\nbut UPDATE_TUTORIAL=1 would write\n{actual}"
        );
    }
}

#[test]
fn the_manual_shows_what_the_commands_print() {
    let manual = include_str!("../../../../docs/reference/commands.md");
    let examples: Vec<_> = manual.split("```console\n$ selfstab ").skip(1).collect();
    assert!(!examples.is_empty());
    for example in examples {
        let (arguments, rest) = example.split_once('\n').unwrap();
        assert_eq!(run(arguments).stdout, rest.split_once("```").unwrap().0);
    }
}

#[test]
fn the_case_study_ends_with_what_paper_prints() {
    let outcome = run("paper --format markdown");
    assert_eq!((outcome.status, outcome.stderr.as_str()), (0, ""), "{}", outcome.stdout);
    let page = include_str!("../../../../docs/case-studies/report.md");
    let recorded = page.lines().skip_while(|it| !it.ends_with("A test compares the two.")).skip(2);
    assert_eq!(Vec::from_iter(outcome.stdout.lines()), Vec::from_iter(recorded));
}
