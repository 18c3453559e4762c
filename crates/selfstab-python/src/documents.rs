//! What can be done with a result's document. A Python result holds nothing else, so it pickles.

use std::path::PathBuf;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use selfstab::{
    Check, Format, MinK, Named, Proof, Simulation, Synthesis, Table, Time, TimeUnit, Trace,
    Verification,
};

use crate::error::Result;
use crate::limits::Limits;

/// The document of a result of this `kind`, written in `format`.
#[pyfunction]
pub fn render(py: Python<'_>, kind: &str, document: &str, format: &str) -> Result<String> {
    let format = Format::parse(format)?;
    py.detach(|| {
        Ok(match kind {
            "check" => Check::from_json(document)?.render(format),
            "proof" => Proof::from_json(document)?.render(format),
            "min-k" => MinK::from_json(document)?.render(format),
            "time" => Time::from_json(document)?.render(format),
            "simulation" => Simulation::from_json(document)?.render(format),
            "synthesis" => Synthesis::from_json(document)?.render(format),
            "table" => Table::from_json(document)?.render(format),
            "verification" => Verification::from_json(document)?.render(format),
            _ => return Err(PyValueError::new_err("this row has no result to write").into()),
        })
    })
}

/// A result's trace, or its worst run in `unit`, written in `format` or drawn if that is `svg` or `tikz`.
#[pyfunction]
pub fn trace(
    py: Python<'_>,
    kind: &str,
    document: &str,
    unit: Option<&str>,
    format: &str,
) -> Result<String> {
    let draw = if format == "tikz" { Trace::to_tikz } else { Trace::to_svg };
    let format = (!["svg", "tikz"].contains(&format)).then(|| Format::parse(format)).transpose()?;
    let write = |trace: &Trace| format.map_or_else(|| draw(trace), |format| trace.render(format));
    py.detach(|| {
        let written = match (kind, unit) {
            (_, Some(unit)) => Time::from_json(document)?.run(TimeUnit::parse(unit)?).map(write),
            ("simulation", _) => Some(write(Simulation::from_json(document)?.trace())),
            _ => Check::from_json(document)?.trace().map(write),
        };
        Ok(written.ok_or_else(|| PyValueError::new_err("the result has no such trace"))?)
    })
}

/// A table, as SVG or as TikZ.
#[pyfunction]
pub fn draw_table(py: Python<'_>, document: &str, as_tikz: bool) -> Result<String> {
    let draw = if as_tikz { Table::to_tikz } else { Table::to_svg };
    py.detach(|| Ok(draw(&Table::from_json(document)?)))
}

/// The certificate of a check, a proof, times or a synthesis.
#[pyfunction]
pub fn certificate(py: Python<'_>, kind: &str, document: &str, limits: &Limits) -> Result<String> {
    limits.watch(py, || match kind {
        "time" => Time::from_json(document)?.certificate(&limits.inner),
        "proof" => Proof::from_json(document)?.certificate(&limits.inner),
        "synthesis" => Synthesis::from_json(document)?.certificate(&limits.inner),
        _ => Check::from_json(document)?.certificate(&limits.inner),
    })
}

/// Checks a certificate's text.
#[pyfunction]
pub fn verify(py: Python<'_>, certificate: &str, limits: &Limits) -> Result<String> {
    limits.watch(py, || Ok(selfstab::verify(certificate, &limits.inner)?.to_json()))
}

/// Checks a certificate's file.
#[pyfunction]
pub fn verify_file(py: Python<'_>, path: PathBuf, limits: &Limits) -> Result<String> {
    limits.watch(py, || Ok(selfstab::verify_file(path, &limits.inner)?.to_json()))
}
