//! The built-in algorithms, as a list to read or to show.

use std::fmt;

use selfstab_report::Format;
use selfstab_report::page::{Grid, Page};
use serde_json::json;

use crate::question::{Algorithm, builtin_names};

/// Every built-in algorithm.
///
/// ```
/// let catalogue = selfstab::Catalogue::new();
/// assert!(catalogue.algorithms().iter().any(|algorithm| algorithm.name() == "alg3"));
/// ```
#[derive(Clone, Debug)]
pub struct Catalogue(Vec<Algorithm>);

impl Catalogue {
    /// The catalogue of this release.
    pub fn new() -> Self {
        Self(builtin_names().filter_map(|name| Algorithm::builtin(name).ok()).collect())
    }

    /// The algorithms.
    pub fn algorithms(&self) -> &[Algorithm] {
        &self.0
    }

    /// The list written in `format`, ending in a newline.
    pub fn render(&self, format: Format) -> String {
        if format == Format::Json {
            let entries: Vec<_> = self.0.iter().map(entry).collect();
            return selfstab_report::json::write(&json!({ "algorithms": entries }));
        }
        let mut grid = Grid::new(["name", "parameters", "summary"]);
        for algorithm in &self.0 {
            let parameters = algorithm.parameters().map(|name| match algorithm.default_of(name) {
                Some(default) => format!("{name} = {default}"),
                None => name.to_owned(),
            });
            let parameters = parameters.collect::<Vec<_>>().join(", ");
            grid.push([algorithm.name().into(), parameters.into(), algorithm.summary().into()]);
        }
        Page::default().grid(grid).render(format)
    }
}

fn entry(algorithm: &Algorithm) -> serde_json::Value {
    let parameter = |name| json!({ "name": name, "default": algorithm.default_of(name) });
    json!({
        "name": algorithm.name(),
        "summary": algorithm.summary(),
        "parameters": algorithm.parameters().map(parameter).collect::<Vec<_>>(),
        "protocol": algorithm.source(),
    })
}

impl Default for Catalogue {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Display for Catalogue {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.render(Format::Text).trim_end())
    }
}
