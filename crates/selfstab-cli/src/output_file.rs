//! The files that a command writes when its work is done: certificates, plots and protocols.
//!
//! Invariant: they are written only through [`Outputs`], which refuses a path before the work
//! starts, and keeps each output away from every other file that the command names.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use selfstab::{Error, OutputFile, Table, Trace};

use crate::arguments::{Subject, Watch};
use crate::console::Console;
use crate::status::Failure;

/// Where the evidence goes.
#[derive(clap::Args)]
pub struct Certificate {
    /// Also write the evidence, for `selfstab verify`
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    certificate: Option<PathBuf>,
}

/// How the trace is shown, and where it is drawn.
#[derive(clap::Args)]
pub struct Plot {
    #[command(flatten)]
    pub watch: Watch,

    /// Draw the run, in FILE.svg or as TikZ in FILE.tex
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    plot: Option<PathBuf>,
}

/// What an output may replace.
#[derive(clap::Args)]
pub struct Force {
    /// Let an output replace a file that is not an earlier output of its kind; never an input or a results file
    #[arg(long, help_heading = "Output")]
    pub force: bool,
}

/// The outputs of one command, each found fit to be written.
pub struct Outputs {
    force: bool,
    /// The files that the command has named so far.
    in_use: Vec<PathBuf>,
    certificate: Option<OutputFile>,
    protocol: Option<OutputFile>,
    svg: Option<OutputFile>,
    tikz: Option<OutputFile>,
}

impl Outputs {
    /// None yet, for a command that reads the files of `subject`.
    pub fn new(subject: &Subject, force: &Force) -> Self {
        let in_use = subject.files();
        Self {
            force: force.force,
            in_use,
            certificate: None,
            protocol: None,
            svg: None,
            tikz: None,
        }
    }

    /// Keeps the later outputs away from `paths` too.
    pub fn sparing<'a>(mut self, paths: impl IntoIterator<Item = &'a PathBuf>) -> Self {
        self.in_use.extend(paths.into_iter().cloned());
        self
    }

    /// Adds the certificate, if one is wanted.
    pub fn certificate(mut self, flag: &Certificate) -> Result<Self, Failure> {
        if let Some(path) = &flag.certificate {
            self.certificate = Some(self.admit(path, OutputFile::certificate(path))?);
        }
        Ok(self)
    }

    /// Adds the file for the rules that a synthesis finds, if one is wanted.
    pub fn protocol(mut self, path: Option<&Path>) -> Result<Self, Failure> {
        self.protocol =
            path.map(|path| self.admit(path, OutputFile::protocol(path))).transpose()?;
        Ok(self)
    }

    /// Adds the plot of a trace, if one is wanted.
    pub fn plot(self, flag: &Plot) -> Result<Self, Failure> {
        self.picture(flag.plot.as_deref())
    }

    /// Adds a picture in SVG or in TikZ, as its name says.
    pub fn picture(mut self, path: Option<&Path>) -> Result<Self, Failure> {
        let Some(path) = path else { return Ok(self) };
        if has_extension(path, "tex") || has_extension(path, "tikz") {
            self.tikz = Some(self.admit(path, OutputFile::tikz(path))?);
        } else if path.extension().is_none() || has_extension(path, "svg") {
            self.svg = Some(self.admit(path, OutputFile::svg(path))?);
        } else {
            let path = path.display();
            return Err(Failure::input(format!(
                "{path}: a plot is SVG, so name it .svg; or .tex, for TikZ"
            )));
        }
        Ok(self)
    }

    fn admit(&mut self, path: &Path, file: OutputFile) -> Result<OutputFile, Error> {
        let file = self.in_use.iter().fold(file.force(self.force), OutputFile::spare);
        self.in_use.push(path.to_owned());
        file.check().map(|()| file)
    }

    pub fn has_certificate(&self) -> bool {
        self.certificate.is_some()
    }

    /// Writes the certificate if one is wanted. Where there is none, the file stays as it was.
    pub fn certify(&self, produce: impl FnOnce() -> Result<String, Error>) -> Result<(), Failure> {
        let Some(file) = &self.certificate else { return Ok(()) };
        let text = produce().map_err(|error| {
            let report = format!("error: no certificate was written: {error}");
            Failure { report, ..error.into() }
        })?;
        Ok(file.write(&text)?)
    }

    /// Writes `protocol` if it is wanted. Without one, it says so and leaves the file as it was.
    pub fn write_protocol(&self, protocol: Option<&str>, console: &Console) -> Result<(), Failure> {
        match (&self.protocol, protocol) {
            (Some(file), Some(protocol)) => file.write(protocol)?,
            (Some(_), None) => console.note("no protocol was written: none was found"),
            (None, _) => {}
        }
        Ok(())
    }

    /// Draws `trace`. Without one, it says so and leaves the file as it was.
    pub fn draw(&self, trace: Option<&Trace>, console: &Console) -> Result<(), Failure> {
        match (&self.svg, &self.tikz, trace) {
            (Some(file), _, Some(trace)) => file.write(&trace.to_svg())?,
            (_, Some(file), Some(trace)) => file.write(&trace.to_tikz())?,
            (None, None, _) => {}
            (.., None) => console.note("no plot was written: this result has no run to draw"),
        }
        Ok(())
    }

    pub fn draw_table(&self, table: &Table) -> Result<(), Failure> {
        self.svg.iter().try_for_each(|file| file.write(&table.to_svg()))?;
        Ok(self.tikz.iter().try_for_each(|file| file.write(&table.to_tikz()))?)
    }
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// Says which parts of a result its certificate does not show.
pub fn note_uncertified(parts: BTreeSet<String>, console: &Console) {
    if !parts.is_empty() {
        console.note(&format!("not certified: {}", Vec::from_iter(parts).join(", ")));
    }
}
