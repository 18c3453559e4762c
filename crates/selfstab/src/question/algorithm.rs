//! An algorithm whose parameters are still open: a built-in one, a file, or a text.
//!
//! A name only finds a text. Which methods serve an algorithm follows from its rules.

use std::path::Path;
use std::sync::Arc;

use selfstab_base::{Error, ErrorKind, Fail, text};
use selfstab_lang::{Program, catalogue};
use selfstab_state::{Demon, Lowering, TimeUnit};
use serde::{Deserialize, Serialize};

/// No file that the language accepts is longer, in any encoding and with any line endings.
const MAX_FILE_BYTES: u64 = 4 << 20;

/// An algorithm in the `.stab` language. Cloning it is cheap.
///
/// ```
/// use selfstab::Algorithm;
///
/// let alg3 = Algorithm::builtin("alg3")?;
/// assert!(alg3.parameters().eq(["n", "l", "k"]));
///
/// let copy = Algorithm::from_source("copy", "
///     param n
///     chain n
///     var x in 0..1
///     machine 0 { }
///     machine i in 1..n-1 { x[i] != x[i-1] -> x[i] := x[i-1] }
///     legal all(i in 1..n-1: x[i] == x[0])
/// ")?;
/// assert_eq!(copy.name(), "copy");
/// # Ok::<(), selfstab::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Algorithm {
    name: Arc<str>,
    is_builtin: bool,
    pub(crate) program: Program,
}

impl Algorithm {
    /// The algorithm of the [`Catalogue`](crate::Catalogue) with this name.
    pub fn builtin(name: &str) -> Result<Self, Error> {
        match catalogue::find(name).map(|entry| entry.program()) {
            Some(program) => Ok(Self { name: name.into(), is_builtin: true, program }),
            None => Err(selfstab_base::unknown("algorithm", name, builtin_names())),
        }
    }

    /// The algorithm in a `.stab` file, named by its path.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let too_long = Error::input("the file is too long for an algorithm");
        Self::from_source(&path.display().to_string(), &text::read(path, MAX_FILE_BYTES, too_long)?)
    }

    /// The algorithm in `source`. Results and errors call it `name`.
    pub fn from_source(name: &str, source: &str) -> Result<Self, Error> {
        let program = Program::parse(source).map_err(|error| {
            Error::new(ErrorKind::Protocol, error.to_string())
                .with_snippet(error.render(name))
                .at(name)
        })?;
        Ok(Self { name: name.into(), is_builtin: false, program })
    }

    /// The built-in algorithm with this name, or else the file at this path. It is an error if
    /// there are both.
    pub fn load(name_or_path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = name_or_path.as_ref();
        let name = path.to_string_lossy();
        let is_path = path.exists() || name.contains(['.', '/', '\\']);
        match Self::builtin(&name) {
            Err(_) if is_path => Self::from_file(path),
            Err(_) if path.with_extension("stab").is_file() => Err(Error::input(format!(
                "unknown algorithm `{name}`; did you mean `{name}.stab`?"
            ))),
            Ok(_) if path.exists() && !path.is_dir() => Err(Error::input(format!(
                "`{name}` is both a built-in algorithm and a file here; write `./{name}` for the \
                 file, or rename the file to use the built-in one"
            ))),
            found => found,
        }
    }

    /// The same text in the model of `lowering`.
    pub(crate) fn under(&self, lowering: Lowering) -> Self {
        Self { program: self.program.under(lowering), ..self.clone() }
    }

    /// What results call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it comes from the catalogue.
    pub fn is_builtin(&self) -> bool {
        self.is_builtin
    }

    /// The comment that its text opens with, up to the end of that line; empty if it has none.
    pub fn summary(&self) -> &str {
        let first_line = self.source().trim_start().lines().next().unwrap_or_default();
        first_line.strip_prefix('#').map_or("", |comment| comment.trim_start_matches('#').trim())
    }

    /// Its `.stab` text.
    pub fn source(&self) -> &str {
        self.program.source()
    }

    /// The names of its parameters, in the order of their declaration.
    pub fn parameters(&self) -> impl Iterator<Item = &str> {
        self.program.parameters().iter().map(|parameter| parameter.name())
    }

    /// Whether its rules toss coins, with `random`.
    pub fn is_random(&self) -> bool {
        self.program.is_random()
    }

    /// The units in which its time is measured unless others are named: steps, moves and, if it
    /// tosses no coins, rounds.
    pub fn usual_units(&self) -> &'static [TimeUnit] {
        self.usual_units_under(Demon::default())
    }

    /// Whether chance has a part in its runs under `demon`.
    pub(crate) fn is_by_chance(&self, demon: Demon) -> bool {
        self.is_random() || demon == Demon::Random
    }

    /// Its [usual units](Self::usual_units) under `demon`. The random demon has no rounds either.
    pub(crate) fn usual_units_under(&self, demon: Demon) -> &'static [TimeUnit] {
        if self.is_by_chance(demon) { &[TimeUnit::Steps, TimeUnit::Moves] } else { TimeUnit::ALL }
    }

    /// The default of a parameter as it is written, such as `l - 1`, if it has one.
    pub fn default_of(&self, parameter: &str) -> Option<&str> {
        self.program.parameters().iter().find(|declared| declared.name() == parameter)?.default()
    }

    /// What the language says of some parameters, as a public error. A built-in text is never at
    /// fault, so no place in it is named.
    pub(crate) fn refusal(&self, error: selfstab_lang::Error) -> Error {
        use selfstab_lang::Error::{NoHonestMachine, Requirement, Source, Unsupported};
        let refusal = match &error {
            selfstab_lang::Error::Limit(limit) => return (*limit).into(),
            Source(cause) if self.is_builtin => Error::input(cause.message()),
            Source(_) => Error::new(ErrorKind::Protocol, error.to_string()),
            Requirement { .. } | NoHonestMachine { .. } => {
                Error::new(ErrorKind::Requirement, error.to_string())
            }
            Unsupported(_) => Error::unsupported(error.to_string()),
            _ => Error::input(error.to_string()),
        };
        refusal.at(&self.name)
    }
}

/// The names of the built-in algorithms.
pub fn builtin_names() -> impl Iterator<Item = &'static str> {
    catalogue::all().iter().map(|entry| entry.name())
}

/// An [`Algorithm`] on its way to another process: its name, its text unless it is built in, and its model.
#[derive(Serialize, Deserialize)]
pub(super) struct SentAlgorithm(String, Option<String>, #[serde(default)] Lowering);

impl SentAlgorithm {
    pub fn new(algorithm: &Algorithm) -> Self {
        Self(
            algorithm.name().to_owned(),
            (!algorithm.is_builtin).then(|| algorithm.source().to_owned()),
            algorithm.program.lowering(),
        )
    }

    pub fn open(&self) -> Result<Algorithm, Error> {
        let Self(name, source, lowering) = self;
        source
            .as_ref()
            .map_or_else(|| Algorithm::builtin(name), |source| Algorithm::from_source(name, source))
            .map(|algorithm| algorithm.under(*lowering))
    }
}
