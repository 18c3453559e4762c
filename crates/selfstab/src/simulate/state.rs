//! Reads a state, in every form in which selfstab prints one.

use itertools::Itertools;
use selfstab_base::{Error, Fail, unknown};
use selfstab_report::page::counted;
use selfstab_state::{Kind, NO_VALUE, Protocol};

/// What stands between values: in a list, in JSON or Python, and in a row of CSV, Markdown or LaTeX.
const PUNCTUATION: &str = ",;/[]()\"'|&$\\`";

/// What [`values`] has where a liar's variable would be.
const ABSENT: i64 = i64::MAX;

/// A queue is one word, whatever is between its `< >` or `{ }`.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let mut is_in_queue = false;
    let words = text.split(move |letter: char| {
        is_in_queue = "<{".contains(letter) || is_in_queue && !">}".contains(letter);
        !is_in_queue && (letter.is_whitespace() || PUNCTUATION.contains(letter))
    });
    words.filter(|word| !word.is_empty())
}

/// Reads a state of `protocol`: its values machine by machine, a whole row of a trace, or a list for
/// each variable, as in `S = [4, 2], up = [true, false]`. A liar has `-` for each of its variables.
pub(crate) fn read_state(text: &str, protocol: &Protocol) -> Result<Vec<i64>, Error> {
    read_state_among(&[], text, protocol)
}

/// The same, where these `liars` need not be marked.
pub(super) fn read_state_among(
    liars: &[usize],
    text: &str,
    protocol: &Protocol,
) -> Result<Vec<i64>, Error> {
    let (words, count) = (words(text).collect_vec(), protocol.flags().start);
    // A row has its step before the values, and after them whether it is legal.
    let is_row = matches!(words.get(count + 1), Some(&("yes" | "no")))
        && (words[0] == "before" || words[0].parse::<usize>().is_ok());
    let all = Vec::from_iter(0..count);
    let given = match is_row {
        true => values(&words[1..=count].join(" "), &all, protocol)?,
        false if text.contains('=') => by_variable(text, protocol)?,
        false => values(text, &all, protocol)?,
    };
    let marked = given.iter().zip(protocol.variables()).filter(|&(&value, _)| value == ABSENT);
    let marked = marked.map(|(_, variable)| variable.owner).filter(|_| protocol.has_liars());
    let liars = marked.chain(liars.iter().copied()).unique().collect_vec();
    let most = protocol.goal().lowering.byzantine.unwrap_or(0);
    if liars.len() > most {
        let liars = counted(liars.len(), "Byzantine machine");
        return Err(Error::input(format!("it has {liars}, and `byzantine` allows {most}")));
    }
    let state = protocol.state_among(&liars, given);
    check_state(&state, protocol).map(|()| state)
}

fn by_variable(text: &str, protocol: &Protocol) -> Result<Vec<i64>, Error> {
    let names =
        || protocol.shown_declarations().iter().map(|declaration| declaration.name.as_str());
    let mut state = vec![None; protocol.flags().start];
    for (before, after) in text.split('=').tuple_windows() {
        // The name of some copies has several words.
        let copies = names().find(|name| name.contains(' ') && before.trim_end().ends_with(name));
        let name = copies.or(words(before).last()).unwrap_or_default();
        let declaration = names().position(|known| known == name);
        let declaration = declaration.ok_or_else(|| unknown("variable", name, names()))?;
        let list = after.rsplit_once(']').map_or(after, |(list, _)| list);
        let variables = protocol.declared_by(declaration).collect_vec();
        let given = values(list, &variables, protocol)?;
        if given.len() != variables.len() {
            let given = counted(given.len(), "value");
            return Err(Error::input(format!("{name} has {given}, and needs {}", variables.len())));
        }
        for (variable, value) in variables.into_iter().zip(given) {
            if state[variable].replace(value).is_some() {
                return Err(Error::input(format!("{name} is given twice")));
            }
        }
    }
    let lacks =
        |variable| Error::input(format!("it lacks {}", protocol.declaration(variable).name));
    state
        .into_iter()
        .enumerate()
        .map(|(variable, value)| value.ok_or_else(|| lacks(variable)))
        .collect()
}

/// Confirms that `state` is one of `protocol`.
pub(crate) fn check_state(state: &[i64], protocol: &Protocol) -> Result<(), Error> {
    let (machines, width) = (protocol.machines().len(), protocol.shown_declarations().len());
    let (given, needed) =
        (state.len().saturating_sub(protocol.flags().len()), protocol.flags().start);
    if given != needed {
        let needs = if needed == machines * width {
            format!("{width} for each of {}", counted(machines, "machine"))
        } else {
            needed.to_string()
        };
        return Err(Error::input(format!("it has {}, and needs {needs}", counted(given, "value"))));
    }
    for machine in 0..machines {
        fit(&protocol.shown_values(machine, state), machine, protocol)?;
    }
    match protocol.is_assumed(state)? {
        true => Ok(()),
        false => Err(Error::input("it breaks `assume`")),
    }
}

/// The values in `text`, which are for these `variables` as far as that is known. All symbols are numbered together,
/// so any word but a queue means the same for each variable that can hold it.
pub(super) fn values(
    text: &str,
    variables: &[usize],
    protocol: &Protocol,
) -> Result<Vec<i64>, Error> {
    let value = |(position, word): (usize, &str)| {
        if let Some(&queue) = variables.get(position).filter(|&&own| protocol.sender(own).is_some())
        {
            return contents(word, queue, protocol);
        }
        let plain =
            protocol.declarations().iter().filter(|declaration| declaration.kind != Kind::Queue);
        let symbols = plain.clone().filter(|declaration| declaration.kind == Kind::Symbol);
        symbols
            .chain(plain)
            .find_map(|declaration| declaration.read(word))
            .or((word == NO_VALUE && protocol.has_liars()).then_some(ABSENT))
            .ok_or_else(|| Error::input(format!("`{word}` is not a value")))
    };
    words(text).enumerate().map(value).collect()
}

/// What `word` says that `queue` holds. If it names a sender or both ends before the messages, those have to fit.
fn contents(word: &str, queue: usize, protocol: &Protocol) -> Result<i64, Error> {
    let (declaration, variable) = (protocol.declaration(queue), &protocol.variables()[queue]);
    let (head, messages) = word.split_at(word.find(['<', '[']).unwrap_or(0));
    let named = head.split(|letter: char| !letter.is_ascii_digit()).flat_map(str::parse::<usize>);
    let fits = named
        .zip(variable.link.into_iter().chain([variable.owner]))
        .all(|(one, other)| one == other);
    let contents = declaration.read(if word.starts_with('{') { word } else { messages });
    contents.filter(|_| fits).ok_or_else(|| {
        let (name, full) = (protocol.name(queue), declaration.show(variable.domain.max()));
        Error::input(format!(
            "`{word}` is not what the queue {name} can hold, such as `<>` or `{full}`"
        ))
    })
}

/// The variables of `machine`, if it is known and exists.
pub(super) fn owned_by(machine: Option<usize>, protocol: &Protocol) -> &[usize] {
    machine.and_then(|machine| protocol.machines().get(machine)).map_or(&[], |own| &own.owns)
}

/// Confirms that `machine` can hold `values`.
pub(super) fn fit(values: &[i64], machine: usize, protocol: &Protocol) -> Result<(), Error> {
    let owns = protocol.shown_variables(machine);
    if values.len() != owns.len() {
        return Err(Error::input(format!("a machine has {}", counted(owns.len(), "value"))));
    }
    for (value, &variable) in values.iter().zip(owns) {
        let domain = protocol.domain(variable);
        if !domain.contains(*value) {
            let (name, declaration) = (protocol.name(variable), protocol.declaration(variable));
            return Err(Error::input(format!(
                "{name} is {}, outside {}",
                declaration.show(*value),
                declaration.show_all(domain)
            )));
        }
    }
    Ok(())
}
