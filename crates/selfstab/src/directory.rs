//! What a directory of certificates holds: which table, and whether all of it.
//!
//! The directory's index lists every cell of the table with the name of its file. It is not trusted
//! for any claim: a cell counts only if the certificate in that file is about the cell's question.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use indexmap::IndexMap;
use itertools::Itertools;
use selfstab_base::{Error, Fail, text};
use selfstab_graph::Cover;
use selfstab_lang::{Program, catalogue};
use selfstab_report::json::Json;
use selfstab_report::page::counted;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::answer::Heading;
use crate::question::Measure;
use crate::store::digest;

/// The name of the index. Every `.json` file beside it is a certificate.
pub(crate) const INDEX: &str = "table.index";

/// How many of the missing cells are named.
const NAMED_CELLS: usize = 3;

/// The cells of a table, but for those that `require` rules out.
#[derive(Serialize, Deserialize)]
pub(crate) struct Index {
    pub measure: Json<Measure>,
    /// The [fingerprint] of the algorithm.
    pub rules: String,
    /// The question of each cell, by the name of its file.
    pub cells: IndexMap<String, Topic>,
    /// The files that the cells known to be skipped would have had.
    pub skipped: BTreeSet<String>,
}

impl Index {
    pub(crate) fn read(contents: impl Read) -> Result<Self, Error> {
        let document = io::read_to_string(text::stream(contents)).map_err(Error::input)?;
        selfstab_report::json::read(&document)
    }

    /// The index in `directory`, if it has one.
    pub(crate) fn of(directory: &Path) -> Result<Option<Self>, Error> {
        let path = directory.join(INDEX);
        match File::open(&path) {
            Ok(file) => Self::read(file).map(Some).map_err(|error| error.at(path.display())),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(cause) => Err(Error::io(&path, &cause)),
        }
    }
}

/// A hash of an algorithm's text without comments or layout.
pub(crate) fn fingerprint(canonical: &str) -> String {
    digest(&[canonical], 16)
}

/// The question that a cell asks, or that a certificate answers.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Topic {
    #[serde(default)]
    pub(crate) algorithm: String,
    /// In a certificate: the [fingerprint] of its algorithm.
    #[serde(default, rename = "protocol", skip_serializing, deserialize_with = "read_rules")]
    pub(crate) rules: String,
    params: serde_json::Map<String, serde_json::Value>,
    demon: String,
    fairness: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stabilization: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    faults: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    atomicity: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    byzantine: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    graph_name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    graph: Option<OneGraph>,
    #[serde(skip_serializing_if = "Option::is_none")]
    numbering: Option<Cover>,
    #[serde(default, skip_serializing)]
    verdict: String,
    /// A certificate that is no failing result has one of the next five fields, and no other result does.
    #[serde(skip_serializing)]
    ranking: Option<IgnoredAny>,
    #[serde(skip_serializing)]
    members: Option<IgnoredAny>,
    #[serde(skip_serializing)]
    cases: Option<IgnoredAny>,
    #[serde(skip_serializing)]
    every_n: Option<IgnoredAny>,
    #[serde(skip_serializing)]
    refutations: Option<IgnoredAny>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct OneGraph {
    graph6: String,
}

fn read_rules<'de, D: serde::Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    let source = String::deserialize(from)?;
    Ok(fingerprint(Program::parse(&source).as_ref().map_or(&source, Program::canonical)))
}

impl Topic {
    /// The topic of the certificate in `contents`, or `None` if they are something else.
    pub fn of_certificate(contents: impl Read) -> Option<Self> {
        let topic: Self = serde_json::from_reader(contents).ok()?;
        let evidence = topic.ranking.or(topic.members).or(topic.cases).or(topic.every_n);
        // The result of a synthesis has an `every_n` too.
        let is_synthesis = ["found", "impossible", "undecided"].contains(&&*topic.verdict);
        let evidence = if is_synthesis { topic.refutations } else { evidence };
        let has_evidence = topic.verdict == "fails" || evidence.is_some();
        (has_evidence && !topic.rules.is_empty()).then_some(topic)
    }

    pub(crate) fn of_file(path: &Path) -> Option<Self> {
        let file = path.is_file().then(|| File::open(path).ok())??;
        Self::of_certificate(BufReader::new(text::stream(file)))
    }

    pub(crate) fn of_cell(question: &Heading) -> Self {
        serde_json::to_value(question)
            .and_then(serde_json::from_value)
            .expect("a topic is a part of a question")
    }

    /// Whether this certificate is about `cell`. It may have a further parameter, such as a witness's
    /// k, and it may name the one graph of many that fails.
    fn answers(&self, cell: &Self) -> bool {
        cell.params.iter().all(|(name, value)| self.params.get(name) == Some(value))
            && (&self.demon, &self.fairness, &self.stabilization, self.faults)
                == (&cell.demon, &cell.fairness, &cell.stabilization, cell.faults)
            && (&self.atomicity, self.byzantine) == (&cell.atomicity, cell.byzantine)
            && (cell.graph.is_none() || self.graph == cell.graph)
            && self.renumbering() == cell.renumbering()
    }

    /// What it covers beyond its graphs as they come.
    fn renumbering(&self) -> Option<Cover> {
        self.numbering.filter(|cover| cover.renumbers())
    }

    /// The checker refuses a certificate that has a built-in name and other rules.
    fn is_built_in(&self) -> bool {
        catalogue::find(&self.algorithm).is_some()
    }

    fn name(&self) -> String {
        match self.is_built_in() {
            true => self.algorithm.clone(),
            false => format!("the rules called {:?}", self.algorithm),
        }
    }
}

/// The values that `topics` have between them, such as "n = 3..5, l = 2, central demon".
fn span(topics: &[&Topic]) -> String {
    let mut numbers = IndexMap::<&str, BTreeSet<i64>>::new();
    for topic in topics {
        let params = topic.params.iter().map(|(name, value)| (name.as_str(), value.as_i64()));
        for (name, value) in
            params.chain([("faults", topic.faults), ("byzantine", topic.byzantine)])
        {
            value.into_iter().for_each(|value| _ = numbers.entry(name).or_default().insert(value));
        }
    }
    let numbers = numbers.into_iter().map(|(name, values)| {
        format!("{name} = {}", selfstab_verify::ranges(&Vec::from_iter(values)))
    });
    let words = |field: fn(&Topic) -> Option<&String>| {
        topics.iter().filter_map(|topic| field(topic)).unique().join(" or ")
    };
    let graphs = words(|topic| topic.graph_name.as_ref());
    let notions = [
        (words(|topic| Some(&topic.demon)), "demon"),
        (words(|topic| topic.fairness.as_ref()).replace("none", "no"), "fairness"),
        (words(|topic| topic.stabilization.as_ref()), "stabilization"),
        (words(|topic| topic.atomicity.as_ref()), "atomicity"),
    ];
    let notions = notions.into_iter().filter(|(names, _)| !names.is_empty());
    let graphs = (!graphs.is_empty()).then(|| format!("graphs called {graphs:?}"));
    let notions = notions.map(|(names, noun)| format!("{names} {noun}"));
    text::one_line(&graphs.into_iter().chain(numbers).chain(notions).join(", "))
}

/// What valid certificates amount to together.
pub(crate) struct Holdings {
    /// What they are, or else why they are not one table, whole.
    pub summary: Result<String, String>,
    /// Whether every cell of the index has its certificate, if there is an index.
    pub is_complete: Option<bool>,
}

impl Holdings {
    /// Compares the `certificates` of `directory`, by the names of their files, with its index.
    pub fn of(directory: &Path, certificates: &BTreeMap<String, Topic>) -> Result<Self, Error> {
        match Index::of(directory)? {
            Some(index) => Ok(Self::of_table(&index, certificates)),
            None if certificates.is_empty() => {
                Err(Error::input("the directory has no `.json` file").at(directory.display()))
            }
            None => Ok(Self { summary: without_index(certificates), is_complete: None }),
        }
    }

    fn of_table(index: &Index, certificates: &BTreeMap<String, Topic>) -> Self {
        let (held, missing): (Vec<_>, Vec<_>) = index.cells.iter().partition(|(file, cell)| {
            certificates.get(*file).is_some_and(|own| own.rules == index.rules && own.answers(cell))
        });
        // The index could say anything, so the name is taken from a confirmed certificate.
        let named = held.first().map(|(file, _)| &certificates[*file]);
        let table = format!(
            "the {} table of {} with {}",
            index.measure.0,
            named.or(index.cells.values().next()).map(Topic::name).unwrap_or_default(),
            span(&index.cells.values().collect_vec())
        );
        let cells = counted(index.cells.len(), "cell");
        let foreign = certificates.iter().find(|(_, own)| own.rules != index.rules);
        let summary = if let Some((file, _)) = foreign {
            Err(format!("{file} is about other rules than {table}, which the directory holds"))
        } else if missing.is_empty() && !held.is_empty() {
            let others = match certificates.len() - held.len() {
                0 => String::new(),
                others => format!("; and {others} outside that table, about the same rules"),
            };
            let all = counted(certificates.len(), "certificate");
            Ok(format!("{all}: the whole of {table}, which has {cells}{others}"))
        } else {
            let named = missing.iter().take(NAMED_CELLS).map(|(_, cell)| span(&[cell])).join("; ");
            let more = if missing.len() > NAMED_CELLS { "; and more" } else { "" };
            let held = held.len();
            Err(format!(
                "the directory has {held} of the {cells} of {table}. It lacks {named}{more}"
            ))
        };
        Self { summary, is_complete: Some(missing.is_empty() && !held.is_empty()) }
    }
}

/// Without an index they may be about several algorithms, but not about two versions of one.
fn without_index(certificates: &BTreeMap<String, Topic>) -> Result<String, String> {
    let mut by_name = IndexMap::<&str, (&str, Vec<&Topic>)>::new();
    for (file, own) in certificates {
        let (first, group) = by_name.entry(&own.algorithm).or_insert((file, Vec::new()));
        if group.first().is_some_and(|other| other.rules != own.rules && !own.is_built_in()) {
            return Err(format!("{first} and {file} are about two versions of {}", own.name()));
        }
        group.push(own);
    }
    let mut groups = by_name
        .values()
        .map(|(_, group)| format!("{} of {} with {}", group.len(), group[0].name(), span(group)));
    Ok(format!(
        "{}, with no index to tell whether they are a whole table: {}",
        counted(certificates.len(), "certificate"),
        groups.join("; ")
    ))
}
