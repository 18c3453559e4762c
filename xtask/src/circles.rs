//! Checks that no files of a crate import each other in a circle.
//!
//! A module counts together with all the modules below it, and is compared with its siblings. So a
//! parent and its own children may use each other. A name that is imported through a re-export counts
//! for the module that defines it. Tests may import anything.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::{fs, io};

/// The names on the way from a crate's root to a module or an item.
type Names = Vec<String>;

/// For each module, the paths in its text. Each comes with the name that it imports, if it is in a `use`.
type Modules = BTreeMap<Names, Vec<(Names, Option<String>)>>;

/// A line for each circle in the crates under `crates`.
pub fn find(crates: &Path) -> io::Result<BTreeSet<String>> {
    let mut found = BTreeSet::new();
    for entry in fs::read_dir(crates)? {
        let (source, mut modules) = (entry?.path().join("src"), Modules::new());
        read_folder(&source, &Names::new(), &mut modules)?;
        found.extend(circles(&modules).map(|circle| format!("{}: {circle}", source.display())));
    }
    Ok(found)
}

fn read_folder(folder: &Path, parent: &Names, modules: &mut Modules) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let module = match &*path.file_stem().unwrap_or_default().to_string_lossy() {
            "tests" => continue,
            "lib" | "main" | "mod" => parent.clone(),
            name => [parent.clone(), vec![name.to_owned()]].concat(),
        };
        if path.is_dir() {
            read_folder(&path, &module, modules)?;
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            modules.insert(module, paths(&fs::read_to_string(&path)?));
        }
    }
    Ok(())
}

/// The paths in `text`, up to its tests and outside its comments.
fn paths(text: &str) -> Vec<(Names, Option<String>)> {
    let lines = text.lines().take_while(|line| !line.ends_with("mod tests {"));
    let code = Vec::from_iter(lines.filter_map(|line| line.split("//").next())).join(" ");
    let pad = |letter: char| match letter {
        _ if letter.is_alphanumeric() || letter == '_' => letter.to_string(),
        _ => format!(" {letter} "),
    };
    let spaced = String::from_iter(code.chars().map(pad)).replace(" :  : ", " :: ");
    let words = Vec::from_iter(spaced.split_whitespace());
    let mut found = Vec::new();
    for (place, pair) in words.windows(2).enumerate() {
        if pair[0] == "use" || (pair[0] != "::" && matches!(pair[1], "crate" | "super")) {
            read_tree(&words[place + 1..], Names::new(), pair[0] == "use", &mut found);
        }
    }
    found
}

/// Reads the paths such as `a::{b, c::d as e}` with which `words` begin, and returns the words after them.
fn read_tree<'a>(
    words: &'a [&'a str],
    prefix: Names,
    is_use: bool,
    found: &mut Vec<(Names, Option<String>)>,
) -> &'a [&'a str] {
    let longer = |name: &str| [prefix.clone(), vec![name.to_owned()]].concat();
    match words {
        [] | ["}", ..] => words,
        ["{", ..] => {
            let mut rest = words;
            while let ["{" | ",", next @ ..] = rest {
                rest = read_tree(next, prefix.clone(), is_use, found);
            }
            rest.get(1..).unwrap_or_default()
        }
        [name, "::", rest @ ..] => read_tree(rest, longer(name), is_use, found),
        [name, "as", alias, rest @ ..] => {
            found.push((longer(name), is_use.then(|| (*alias).to_owned())));
            rest
        }
        [name, rest @ ..] => {
            found.push((longer(name), is_use.then(|| (*name).to_owned())));
            rest
        }
    }
}

/// The module that defines what `path` means in the module `start`. For another crate's item, it is one that imports it.
/// No import is `followed` twice, since a module inside a file may import from that very file.
fn home(
    modules: &Modules,
    start: &Names,
    path: &[String],
    followed: &mut BTreeSet<Names>,
) -> Names {
    let mut module = start.clone();
    for (place, name) in path.iter().enumerate() {
        let child = [module.clone(), vec![name.clone()]].concat();
        match name.as_str() {
            "crate" => module.clear(),
            "super" => drop(module.pop()),
            "self" => {}
            _ if modules.contains_key(&child) => module = child,
            _ => {
                let mut imports = modules.get(&module).into_iter().flatten();
                return match imports.find(|(_, alias)| place > 0 && alias.as_ref() == Some(name)) {
                    Some((source, _)) if followed.insert(child) => {
                        home(modules, &module, &[source, &path[place + 1..]].concat(), followed)
                    }
                    _ => module,
                };
            }
        }
    }
    module
}

/// Each import between siblings that lies on a circle.
fn circles(modules: &Modules) -> impl Iterator<Item = String> {
    let mut imports = BTreeMap::<(String, String), BTreeSet<String>>::new();
    for (user, paths) in modules {
        for (path, _) in paths {
            let used = home(modules, user, path, &mut BTreeSet::new());
            if let Some(depth) = user.iter().zip(&used).position(|(one, other)| one != other) {
                let siblings = (user[..=depth].join("/"), used[..=depth].join("/"));
                imports.entry(siblings).or_default().extend(path.last().cloned());
            }
        }
    }
    let leads_back = |user: &String, used: &String| {
        let (mut seen, mut open) = (BTreeSet::new(), vec![used]);
        while let Some(module) = open.pop() {
            let next = imports.keys().filter(|(from, _)| from == module).map(|(_, to)| to);
            open.extend(next.filter(|&to| seen.insert(to)));
        }
        seen.contains(user)
    };
    let on_circles = imports.iter().filter(|((user, used), _)| leads_back(user, used));
    let lines = on_circles.map(|((user, used), names)| {
        format!("{user} imports {} from {used}", Vec::from_iter(names.iter().cloned()).join(", "))
    });
    Vec::from_iter(lines).into_iter()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(files: &[(&str, &str)]) -> Vec<String> {
        let names = |path: &str| path.split_terminator('/').map(str::to_owned).collect();
        circles(&files.iter().map(|(path, text)| (names(path), paths(text))).collect()).collect()
    }

    #[test]
    fn a_circle_is_seen_through_a_child_and_a_re_export() {
        let files = [
            ("", "pub use b::{B as Public, Other};"),
            ("a", "pub struct A;"),
            ("a/inner", "use crate::{Public};"),
            ("b", "fn new() -> super::a::A {}"),
        ];
        assert_eq!(found(&files), ["a imports Public from b", "b imports A from a"]);
    }

    #[test]
    fn children_comments_and_tests_make_none() {
        let files = [
            ("", "pub use b::B;"),
            ("a", "use self::inner::Inner; use crate::B;"),
            ("a/inner", "use super::A;"),
            (
                "b",
                "/// See [`crate::a`].\nmod inline { use super::B; }\nmod tests {\nuse crate::a::A;",
            ),
        ];
        assert_eq!(found(&files), [""; 0]);
    }
}
