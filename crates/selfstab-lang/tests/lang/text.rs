//! Layout never changes what a file says.

use selfstab_lang::{Program, catalogue};

use crate::{SAMPLE, params};

#[test]
fn layout_changes_neither_the_protocol_nor_the_canonical_text() {
    let clean = Program::parse(SAMPLE).unwrap();
    let instance = |program: &Program| program.instantiate(&params(&[("n", 4)])).unwrap();
    let ascii = [("≠", "!="), ("≤", "<="), ("≥", ">="), ("→", "->"), ("−", "-")];
    for text in [
        format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n")),
        SAMPLE.replace('\n', "\r"),
        SAMPLE.replace(' ', "\t"),
        SAMPLE.replace(' ', "\u{a0}"),
        SAMPLE.replace('\n', "  # é ( { \n"),
        SAMPLE.replace('\n', "\n\n \n"),
        SAMPLE.replace(" := ", " :=\n").replace(", parent", ",\nparent"),
        SAMPLE.trim_end().to_owned(),
        ascii.iter().fold(SAMPLE.to_owned(), |text, (pasted, plain)| text.replace(pasted, plain)),
    ] {
        let program = Program::parse(&text).unwrap();
        assert_eq!(program.canonical(), clean.canonical());
        // A deferred fault quotes its line.
        if program.source().lines().count() == SAMPLE.lines().count() {
            assert_eq!(instance(&program), instance(&clean));
        }
    }
}

#[test]
fn the_canonical_text_is_a_file_that_says_the_same() {
    for source in catalogue::all().iter().map(|it| it.source()).chain([SAMPLE]) {
        let program = Program::parse(source).unwrap();
        let again = Program::parse(program.canonical()).unwrap();
        assert_eq!(again.canonical(), program.canonical());
        let changed = Program::parse(&source.replace("n-1", "n-2").replace("k-1", "k-2")).unwrap();
        assert_ne!(changed.canonical(), program.canonical());
    }
}

/// Stored results are keyed by this text.
#[test]
fn the_canonical_text_is_fixed() {
    let text = "param n,k=007\nring n # size\nvar S in 0..k−1\n\n\
                machine i in 0..n-1 { up: S[i]≠0 ->\n S[i]:=0 }\nlegal (true\nor false)";
    assert_eq!(
        Program::parse(text).unwrap().canonical(),
        "param n , k = 7\nring n\nvar S in 0 .. k - 1\nmachine i in 0 .. n - 1 {\n\
         up : S [ i ] != 0 -> S [ i ] := 0\n}\nlegal ( true or false )\n"
    );
}
