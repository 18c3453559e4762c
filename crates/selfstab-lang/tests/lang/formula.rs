//! Formulas and lists of values.

use selfstab_lang::{Formula, Program, Values};

use crate::params;

fn file() -> Program {
    let text = "param n, l\nring n\nvar x in 0..1\nmachine i in 0..n-1 {}\nlegal true\n\
        let diameter = n - 1\nlet max(a, b) = a * b\nlet wide = diameter + max_degree\n\
        let sizes = 2..l\nlet first = x[0]\nlet broken = l div 0";
    Program::parse(text).unwrap()
}

#[test]
fn the_names_of_a_file_mean_the_same_beside_it() {
    let known = params(&[("n", 7), ("l", 3), ("diameter", 100), ("max_degree", 2)]);
    for (text, names, expected) in [
        ("diameter", &["n"][..], &[6][..]),
        ("max(4, l)", &["l"], &[12]),
        ("wide + max_degree", &["n", "max_degree"], &[10]),
        ("sizes", &["l"], &[2, 3]),
    ] {
        let values = Values::parse(text, &file()).unwrap();
        assert_eq!(Vec::from_iter(values.names()), names);
        assert_eq!(values.eval(&known).unwrap(), expected);
    }
    for (text, message) in [
        ("first", "a formula cannot use `first`"),
        ("x", "`x` is a variable"),
        ("broken", "division by zero"),
    ] {
        let result = Values::parse(text, &file()).and_then(|values| values.eval(&known));
        assert!(result.unwrap_err().message().contains(message), "{text}");
    }
}

#[test]
fn a_definition_stands_beside_an_interval() {
    use selfstab_lang::enclosure::between;
    let formula = Formula::parse("time + max(diameter, 2)", Some(&file())).unwrap();
    let given = |name: &str| Some(if name == "n" { between(7, 7) } else { between(1, 2) });
    assert_eq!(formula.enclose(given), Some(between(13, 14)));
}

#[test]
fn a_formula_is_a_function_of_its_names() {
    let formula = Formula::parse(" 3*n*(n−1) div 2 - n - sum(i in 1..l: i) ", None).unwrap();
    assert_eq!(formula.names().collect::<Vec<_>>(), ["n", "l"]);
    assert_eq!(formula.eval(&params(&[("n", 5), ("l", 1), ("k", 0)])), Ok(24));
    assert_eq!(formula.to_string(), "3*n*(n−1) div 2 - n - sum(i in 1..l: i)");
}

#[test]
fn values_mix_numbers_and_ranges() {
    for (text, expected) in [
        ("3..6", &[3, 4, 5, 6][..]),
        ("3,2", &[3, 2]),
        ("n..2*n+1", &[2, 3, 4, 5]),
        ("-1, n..3, {9, 3}, 1..2", &[-1, 2, 3, 9, 1]),
        ("n..1", &[]),
    ] {
        assert_eq!(
            Values::parse(text, &file()).unwrap().eval(&params(&[("n", 2)])).unwrap(),
            expected
        );
    }
}

#[test]
fn a_huge_range_is_kept_as_its_ends_and_never_listed() {
    let values = Values::parse("5..4, -9223372036854775807..9223372036854775807", &file()).unwrap();
    assert_eq!(values.ranges(&params(&[])), Ok(vec![-i64::MAX..=i64::MAX]));
    assert!(values.eval(&params(&[])).unwrap_err().message().contains("the limit is 1000000"));
}

#[test]
fn mistakes_are_named() {
    for (text, message) in [
        ("", "expected a value, found the end of the text"),
        ("2n", "neither a number nor a name"),
        ("n/2", "divide with `div`"),
        ("n²", "write a power with `^`"),
        ("n 2", "expected an operator"),
        ("1,2", "expected one value, found a list"),
        ("1..2", "expected a value, found a set"),
        ("n > 2", "expected an integer, found a boolean"),
        ("S[0]", "unknown name `S`"),
        ("enabled(0)", "a formula cannot use `enabled`"),
        ("N + 1", "`N` has no value here (hint: did you mean `n`?)"),
        ("1 div (n - 2)", "column 1: division by zero"),
        ("9223372036854775807 + n", "overflows"),
    ] {
        let result = Formula::parse(text, None).and_then(|it| it.eval(&params(&[("n", 2)])));
        let error = result.unwrap_err().to_string();
        assert!(error.contains(message), "{text}: {error}");
    }
    for text in ["3..", "1,,2", "1..2..3", "bool", "neighbours(0)", "3...5"] {
        assert!(Values::parse(text, &file()).is_err(), "{text}");
    }
}
