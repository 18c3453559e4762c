//! `selfstab simulate`.

use std::path::PathBuf;

use selfstab::{Demon, Scenario};

use crate::arguments::{Common, Communication, Subject, hiding, named};
use crate::console::Console;
use crate::output_file::{Force, Outputs, Plot};
use crate::status::{Failure, Status};

const EXAMPLES: &str = "\
The run ends with its schedule. Without one, it ends at the first legal state after the last fault,
or after 10,000 steps without reaching one. Steps and machines are counted from 0.

Examples:
  selfstab simulate alg3 -n 6 -l 2 -k 18 --seed 7 --fault 20
  selfstab simulate alg2 -n 5 -l 2 -k 6 --start 4,4,2,0,4 --schedule 0,0,4,3,2,1
  selfstab simulate alg2 -n 5 -l 2 -k 6 --schedule result.json --watch gap";

/// Show one run, from a given or random state, under a schedule or a random demon
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_args = hiding(&["threads", "numbering"]))]
pub struct Args {
    #[command(flatten)]
    subject: Subject,

    /// Who moves in a step: one privileged machine, any of them, all, or any but neighbours
    #[arg(long, visible_alias = "daemon", default_value_t, value_parser = named::<Demon>())]
    demon: Demon,

    #[command(flatten)]
    communication: Communication,

    /// Each machine's values, such as 4,4,2,0,4 or 0/true,1/false; a row of a trace; or the JSON of a result, or its FILE.json [default: random]
    #[arg(long, value_name = "STATE", allow_hyphen_values = true, help_heading = "Run")]
    start: Option<String>,

    /// Who moves in each step, such as 0,4,1+3; 3:1 is machine 3 by rule 1, and 3:keep by that label; or the JSON of a result, or its FILE.json [default: random]
    #[arg(long, value_name = "MOVES", help_heading = "Run")]
    schedule: Option<String>,

    /// Corrupt a machine in this step, at random where it is not said how; may be repeated
    #[arg(long, value_name = "STEP[:MACHINE[=VALUE]]", help_heading = "Run")]
    fault: Vec<String>,

    /// Take this many steps, through legal states too
    #[arg(long, value_name = "N", allow_negative_numbers = true, help_heading = "Run")]
    steps: Option<usize>,

    /// The seed of every random choice
    #[arg(long, value_name = "N", default_value_t, allow_negative_numbers = true)]
    #[arg(help_heading = "Run")]
    seed: u64,

    #[command(flatten)]
    common: Common,

    #[command(flatten)]
    plot: Plot,

    #[command(flatten)]
    force: Force,
}

pub fn run(args: Args, console: &Console) -> Result<Status, Failure> {
    let (algorithm, params) = args.subject.load()?;
    let scenario = args.start.iter().fold(Scenario::new().seed(args.seed), Scenario::start);
    let scenario = args.schedule.iter().fold(scenario, Scenario::schedule);
    let scenario = args.fault.iter().fold(scenario, Scenario::fault);
    let scenario = args.steps.into_iter().fold(scenario, Scenario::steps);
    let inputs = Vec::from_iter(scenario.files().map(PathBuf::from));
    let outputs = Outputs::new(&args.subject, &args.force).sparing(&inputs).plot(&args.plot)?;
    let options = args.plot.watch.apply(args.common.options(console).demon(args.demon));
    let options = args.communication.apply(options);
    let result = selfstab::simulate(&algorithm, &params, &scenario, &options)?;
    console.print_result(&result.render(args.common.format()), result.limit());
    outputs.draw(Some(result.trace()), console)?;
    Ok(if result.limit().is_some() { Status::Undecided } else { Status::Done })
}
