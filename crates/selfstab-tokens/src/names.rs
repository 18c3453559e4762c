//! The names of processes: which are allowed, and how one is looked up.

use selfstab_base::{Error, Fail, did_you_mean};

use crate::problem::check_processes;

pub(crate) fn check_name(name: &str) -> Result<(), Error> {
    let invisible = |c| matches!(c, '\u{200B}'..='\u{200F}' | '\u{2060}' | '\u{FEFF}');
    let unfit = |c: char| {
        c.is_whitespace() && c != ' ' || c.is_control() || invisible(c) || "{}:,;#\"".contains(c)
    };
    if name.is_empty() || name.contains(unfit) || name != name.trim() {
        let rule =
            "a name is not empty and has no space at its ends, no quote and none of `{}:,;#`";
        return Err(Error::input(format!("{:?} is not a name: {rule}", format!("{name:.40}"))));
    }
    Ok(())
}

pub(crate) fn checked_names(names: Vec<String>) -> Result<Vec<String>, Error> {
    check_processes(names.len() as u64)?;
    for (position, name) in names.iter().enumerate() {
        check_name(name)?;
        if names[..position].contains(name) {
            return Err(Error::input(format!("two processes are named `{name}`")));
        }
    }
    Ok(names)
}

/// The position of `name`, or an error that suggests the nearest of `names`.
pub(crate) fn find_name(name: &str, names: &[String]) -> Result<usize, Error> {
    names.iter().position(|known| known == name).ok_or_else(|| {
        let hint = did_you_mean(name, names.iter().map(String::as_str));
        let hint = hint.map(|hint| format!("; {hint}")).unwrap_or_default();
        Error::input(format!("unknown process `{name:.40}`{hint}"))
    })
}
