//! Reading a problem from text, with one excluding set of names a line.
//!
//! Invariant: a text that could mean other processes than those read is refused, with the cause. A
//! `processes:` line and quotes say what is a name, and so settle every such doubt.

use indexmap::IndexSet;
use itertools::Itertools;
use selfstab_base::{Error, Fail, text};
use unicode_normalization::UnicodeNormalization;

use crate::Problem;
use crate::names::{check_name, checked_names, find_name};
use crate::problem::{check_processes, check_sets, excluding_set};

const ADVICE: &str = "put each name in quotes, or list them all after `processes:`";

/// What people write between two names.
const LINKS: [&str; 6] = ["-", "--", "–", "—", "<->", "↔"];
const CONJUNCTIONS: [&str; 5] = ["and", "vs", "vs.", "with", "excludes"];
const BULLETS: &str = "-*+•◦▪‣·–—>";

/// Some text on a line, between two separators.
#[derive(Clone, Copy)]
struct Field<'a> {
    text: &'a str,
    is_quoted: bool,
}

/// The lines that hold something, by their numbers and without their comments.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    let lines = text.split(text::is_line_end).map(|it| it.split('#').next().unwrap_or_default());
    (1..).zip(lines.map(str::trim)).filter(|(_, line)| !line.trim_matches([',', ';']).is_empty())
}

fn at(line: usize) -> impl Fn(Error) -> Error {
    move |error| error.at(format!("line {line}"))
}

pub(crate) fn problem(text: &str) -> Result<Problem, Error> {
    fn listed(line: &str) -> Option<&str> {
        let (key, list) = line.split_once(':')?;
        key.trim().eq_ignore_ascii_case("processes").then_some(list)
    }
    let mut lists = lines(text).filter_map(|(number, line)| Some((number, listed(line)?)));
    let rows = lines(text).filter(|(_, line)| listed(line).is_none());
    check_sets(rows.clone().count())?;
    let names = match (lists.next(), lists.next()) {
        (_, Some((again, _))) => {
            return Err(at(again)(Error::input("the processes are declared twice")));
        }
        (Some((number, list)), None) => declared(list, rows.clone()).map_err(at(number))?,
        (None, None) => inferred(rows.clone())?,
    };
    let known: IndexSet<&str> = names.iter().map(String::as_str).collect();
    let is_name = |word: &str| known.contains(word);
    refuse_matrix(rows.clone(), &is_name)?;
    let find =
        |word| known.get_index_of(word).map_or_else(|| find_name(word, &names), |it| Ok(it as _));
    let read = |line| {
        let members = members(line, &is_name).into_iter().map(|it| find(it.text));
        excluding_set(&members.collect::<Result<Vec<_>, _>>()?, names.len(), Some(&names))
    };
    let sets =
        rows.map(|(number, line)| read(line).map_err(at(number))).collect::<Result<_, _>>()?;
    Problem::from_sets(names.len(), Some(names), sets)
}

/// The parts of `line` between commas, semicolons and tabs, and those in quotes.
fn fields(line: &str) -> impl Iterator<Item = Field<'_>> {
    // A quote without its partner stays in the text, which is then no name.
    let pieces = if line.matches('"').count().is_multiple_of(2) { usize::MAX } else { 1 };
    let pieces = line.splitn(pieces, '"').zip([false, true].into_iter().cycle());
    let fields = pieces.flat_map(|(piece, is_quoted)| {
        let parts = piece.split(move |it| !is_quoted && [',', ';', '\t'].contains(&it));
        parts.map(move |it| Field { text: it.trim(), is_quoted })
    });
    fields.filter(|field| !field.text.is_empty())
}

fn words<'a>(field: Field<'a>) -> impl Iterator<Item = Field<'a>> {
    let words = field.text.split(move |it: char| !field.is_quoted && it.is_whitespace());
    words.filter(|it| !it.is_empty()).map(move |text| Field { text, ..field })
}

/// Whether `word` is a bullet, or the number of an item in a list.
fn is_marker(word: &str) -> bool {
    let number = word.trim_start_matches('(').strip_suffix(['.', ')']);
    number.is_some_and(|it| it.parse::<u32>().is_ok())
        || word.chars().exactly_one().is_ok_and(|it| BULLETS.contains(it))
}

/// `line` without the marker of a list.
fn item<'a>(line: &'a str, is_name: &dyn Fn(&str) -> bool) -> &'a str {
    let marked = line.split_once(char::is_whitespace);
    marked.filter(|(first, _)| is_marker(first) && !is_name(first)).map_or(line, |it| it.1)
}

/// The names on a line. A field that `is_name` stays whole, and any other is split at its spaces.
fn members<'a>(line: &'a str, is_name: &dyn Fn(&str) -> bool) -> Vec<Field<'a>> {
    let whole = |it: Field<'a>| Field { is_quoted: it.is_quoted || is_name(it.text), ..it };
    let members = fields(item(line, is_name)).map(whole).flat_map(words).collect_vec();
    match members[..] {
        [left, link, right] if LINKS.contains(&link.text) && !is_name(link.text) => {
            vec![left, right]
        }
        _ => members,
    }
}

/// The names after `processes:`. Tabs keep the spaces within names, unless a set uses a single word.
fn declared<'a>(
    list: &str,
    rows: impl Iterator<Item = (usize, &'a str)>,
) -> Result<Vec<String>, Error> {
    let whole = fields(list).collect_vec();
    let split = whole.iter().copied().flat_map(words).collect_vec();
    let has = |names: &[Field<'_>], text: &str| names.iter().any(|it| it.text == text);
    let mut used = rows.flat_map(|(_, line)| members(line, &|it| has(&whole, it)));
    let is_clear = list.contains([',', ';'])
        || list.trim().contains('\t')
            && !used.any(|it| has(&split, it.text) && !has(&whole, it.text));
    checked_names(if is_clear { whole } else { split }.iter().map(|it| it.text.into()).collect())
}

/// The distinct names as they first appear, or by value if they are all numbers.
fn inferred<'a>(
    rows: impl Iterator<Item = (usize, &'a str)> + Clone,
) -> Result<Vec<String>, Error> {
    let (mut names, mut bare) = (IndexSet::new(), IndexSet::new());
    // The first line with a space in a name, and the first on which spaces separate names.
    let (mut spaced, mut plain) = (None, None);
    for (number, line) in rows.clone() {
        let mut found = fields(item(line, &|_| false)).collect_vec();
        if !line.contains([',', ';', '\t']) || found.len() == 1 {
            found = members(line, &|_| false);
            plain = plain.or(found.iter().any(|it| !it.is_quoted).then_some(number));
        }
        for Field { text, is_quoted } in found {
            check_name(text).map_err(at(number))?;
            if !is_quoted && bare.insert(text) {
                text.split(' ').try_for_each(refuse_connective).map_err(at(number))?;
                spaced = spaced.or(text.contains(' ').then_some((number, text)));
            }
            names.insert(text);
        }
        // A matrix of numbers has few names, so only the count of a long list is cut short.
        if names.len() > 10_000 {
            break;
        }
    }
    check_processes(names.len() as u64)?;
    refuse_numbering(rows, &bare)?;
    let has_named_part =
        |name: &&&str| name.contains(' ') && name.split(' ').any(|it| names.contains(it));
    let unclear = match (spaced, plain, bare.iter().find(has_named_part)) {
        (Some((line, name)), Some(other), _) => Some(format!(
            "line {line} has the name `{name}`, but on line {other} spaces separate names"
        )),
        (.., Some(name)) => Some(format!("`{name}` may be one name or several")),
        _ => None,
    };
    let spelling =
        |name: &&&str| name.trim_end_matches('.').nfkc().collect::<String>().to_lowercase();
    let alike =
        names.iter().tuple_combinations().find(|(one, other)| spelling(one) == spelling(other));
    if let Some(cause) = unclear {
        return Err(Error::input(format!("{cause}; {ADVICE}")));
    } else if let Some((one, other)) = alike {
        let advice = "spell it one way, or list both after `processes:`";
        return Err(Error::input(format!("`{one}` and `{other}` look like one name; {advice}")));
    }
    let mut names: Vec<String> = names.into_iter().map(Into::into).collect();
    if names.iter().all(|name| name.parse::<u64>().is_ok()) {
        names.sort_by_key(|name| name.parse::<u64>().ok());
    }
    Ok(names)
}

/// Refuses a word that more likely stands between names than for a process.
fn refuse_connective(word: &str) -> Result<(), Error> {
    let is_punctuation = |it: char| {
        it.is_ascii_punctuation() || BULLETS.contains(it) || matches!(it, '‐'..='‧' | '←'..='⋿')
    };
    if word.chars().all(is_punctuation) || CONJUNCTIONS.contains(&word) {
        let cause =
            format!("`{word}` looks like a separator, and only spaces, commas and tabs are");
        return Err(Error::input(format!("{cause}; if it is a name, {ADVICE}")));
    }
    Ok(())
}

/// Refuses lines that seem to open with their numbers, or with bullets, as a part of the first name.
fn refuse_numbering<'a>(
    rows: impl Iterator<Item = (usize, &'a str)>,
    names: &IndexSet<&str>,
) -> Result<(), Error> {
    let is_marked = |name: &str| {
        let opening = name.find(char::is_alphabetic).map(|letter| &name[..letter]);
        opening.map_or(name.parse::<u32>().is_ok(), is_marker)
    };
    let only_first_is_marked = |(_, line)| match &members(line, &|_| false)[..] {
        [first, rest @ ..] if names.contains(first.text) && is_marked(first.text) => {
            let is_plain = rest.len() > 1 || first.text.parse::<u32>().is_err();
            (is_plain && !rest.iter().any(|it| is_marked(it.text))).then_some(first.text)
        }
        _ => None,
    };
    match rows.map(only_first_is_marked).collect::<Option<Vec<_>>>().as_deref() {
        Some([first, ..]) => Err(Error::input(format!(
            "every line seems to open with a number or a bullet, as in `{first}`; remove those, or {ADVICE}"
        ))),
        _ => Ok(()),
    }
}

/// Refuses a table of zeros and ones, with or without labels: its rows could be sets or processes.
fn refuse_matrix<'a>(
    rows: impl Iterator<Item = (usize, &'a str)>,
    is_name: &dyn Fn(&str) -> bool,
) -> Result<(), Error> {
    let is_bit =
        |word: &str| ["0", "1", "0.0", "1.0", "true", "false"].contains(&&*word.to_lowercase());
    let (mut labelled, mut repeats) = (0, false);
    for (position, (_, line)) in rows.enumerate() {
        let cells = members(line, is_name);
        let Some((first, rest)) = cells.split_first() else { continue };
        if !rest.iter().all(|it| is_bit(it.text)) {
            if position > 0 {
                return Ok(());
            }
            continue;
        }
        repeats |= !cells.iter().map(|it| it.text).all_unique();
        labelled += usize::from(
            rest.len() > 1 && !line.contains('"') && first.text.parse::<u64>().is_err(),
        );
    }
    if repeats || labelled > 1 {
        let advice = "write each excluding set on a line, as the names of its members";
        return Err(Error::input(format!("this looks like a 0/1 matrix; {advice}")));
    }
    Ok(())
}
