//! `selfstab list` and `export`, which print an algorithm in this tool's language or another's.

use selfstab::{Algorithm, Catalogue, ExportFormat, Format, Options};

use crate::arguments::{Model, Output, Resources, Subject, hiding, named};
use crate::console::Console;
use crate::status::{Failure, Status};

const LIST_HELP: &str = "\
Examples:
  selfstab list
  selfstab list alg3 > mine.stab";

/// Show the built-in algorithms, or the .stab text of one
#[derive(clap::Args)]
#[command(after_help = LIST_HELP)]
pub struct List {
    /// The algorithm whose text to print
    name: Option<String>,

    #[command(flatten)]
    output: Output,
}

pub fn list(args: List, console: &Console) -> Result<Status, Failure> {
    let text = match (args.name, args.output.format) {
        (None, format) => Catalogue::new().render(format),
        (Some(name), Format::Text) => Algorithm::builtin(&name)?.source().to_owned(),
        (Some(_), format) => {
            return Err(Failure::input(format!("an algorithm is printed as text, not {format}")));
        }
    };
    console.print(&text);
    Ok(Status::Done)
}

const EXPORT_HELP: &str = "\
The model has every state and no reduction. It opens with a comment that says how to run it and how
to read the answer.

Examples:
  selfstab export alg3 -n 4 -l 2 -k 8 --to promela > alg3.pml
  selfstab export alg2 -n 3 -l 1 -k 2 --to dot | dot -Tsvg > states.svg";

/// Write an instance for SPIN, NuSMV, PRISM, Storm or Graphviz, to check a verdict elsewhere
#[derive(clap::Args)]
#[command(after_help = EXPORT_HELP, mut_args = hiding(&["threads", "numbering", "faults", "stabilization"]))]
pub struct Export {
    #[command(flatten)]
    subject: Subject,

    /// The language to write
    #[arg(long, value_name = "LANGUAGE", value_parser = named::<ExportFormat>())]
    to: ExportFormat,

    #[command(flatten)]
    model: Model,

    #[command(flatten)]
    resources: Resources,
}

pub fn export(args: Export, console: &Console) -> Result<Status, Failure> {
    let (algorithm, params) = args.subject.load()?;
    let options = args.model.apply(Options::new().limits(args.resources.limits(console)));
    console.print(&selfstab::export(&algorithm, &params, args.to, &options)?);
    Ok(Status::Done)
}
