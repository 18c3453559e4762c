//! `selfstab check`, `prove`, `min-k`, `time` and `witness`: the questions whose answers have certificates.

use selfstab::{MinKStatus, TimeUnit, Verdict};

use crate::arguments::{Common, Model, Odds, Search, Subject, named};
use crate::console::Console;
use crate::output_file::{Certificate, Force, Outputs, Plot, note_uncertified};
use crate::status::{Failure, Status};

const CHECK_HELP: &str = "\
Examples:
  selfstab check alg3 -n 5 -l 2 -k 12
  selfstab check mine.stab -n 6 -k '2*n+1' --set c=1 --demon distributed
  selfstab check dijkstra-3 -n 30 --faults 2
  selfstab check bfs-tree --graph grid:2x3 --demon distributed

Exit status: 0 stabilizes, 1 fails, 2 bad input, 3 undecided at a limit.";

/// Decide whether one instance stabilizes, and show a run that fails if it does not
#[derive(clap::Args)]
#[command(after_help = CHECK_HELP)]
pub struct Check {
    #[command(flatten)]
    subject: Subject,

    /// Decide every graph of a class, and count those that fail
    #[arg(long)]
    every: bool,

    #[command(flatten)]
    search: Search,

    #[command(flatten)]
    certificate: Certificate,

    #[command(flatten)]
    plot: Plot,

    #[command(flatten)]
    force: Force,
}

pub fn check(args: Check, console: &Console) -> Result<Status, Failure> {
    let (algorithm, params) = args.subject.load()?;
    let outputs = Outputs::new(&args.subject, &args.force)
        .certificate(&args.certificate)?
        .plot(&args.plot)?;
    let result =
        selfstab::check(&algorithm, &params, &args.search.options(console).every(args.every))?;
    console.print_result(&result.render(args.search.common.format()), result.limit());
    console.warn_beside(args.search.common.format(), &result.warnings());
    outputs.draw(result.trace(), console)?;
    outputs.certify(|| result.certificate(&args.search.common.limits(console)))?;
    Ok(result.verdict().into())
}

const PROVE_HELP: &str = "\
It serves rings and chains whose machines have a fixed number of states. Small sizes are searched
first, so an algorithm that fails gets the least n that does. Give every parameter but n.

Examples:
  selfstab prove dijkstra-3 --certificate proof.json
  selfstab prove dijkstra-4 --demon distributed
  selfstab prove dijkstra-k -k 5

Exit status: 0 stabilizes for every n, 1 some n fails, 2 bad input, 3 undecided.";

/// Decide whether a ring or a chain stabilizes for every n
#[derive(clap::Args)]
#[command(after_help = PROVE_HELP)]
pub struct Prove {
    #[command(flatten)]
    subject: Subject,

    #[command(flatten)]
    search: Search,

    #[command(flatten)]
    certificate: Certificate,

    #[command(flatten)]
    plot: Plot,

    #[command(flatten)]
    force: Force,
}

pub fn prove(args: Prove, console: &Console) -> Result<Status, Failure> {
    let (algorithm, params) = args.subject.load()?;
    let outputs = Outputs::new(&args.subject, &args.force)
        .certificate(&args.certificate)?
        .plot(&args.plot)?;
    let result = selfstab::prove(&algorithm, &params, &args.search.options(console))?;
    console.print_result(&result.render(args.search.common.format()), result.limit());
    outputs.draw(result.trace(), console)?;
    outputs.certify(|| result.certificate(&args.search.common.limits(console)))?;
    Ok(result.verdict().into())
}

const MIN_K_HELP: &str = "\
It decides every k up to its answer, since a larger k is not always safer. It searches the values
of -k, such as 2..20 or 3,5,n..2*n; for alg2 and alg3 the default is every k above l.

Examples:
  selfstab min-k alg3 -n 7 -l 2
  selfstab min-k mine.stab -n 5 -k 2..20
  selfstab min-k mine.stab -n 5 -k 11 --set c=0..3 --least c

Exit status: 0 found, 1 none of them stabilizes, 2 bad input, 3 undecided at a limit.";

/// Find the least k that stabilizes, beside the bounds of the 1993 report
#[derive(clap::Args)]
#[command(after_help = MIN_K_HELP)]
pub struct MinK {
    #[command(flatten)]
    subject: Subject,

    /// The parameter to minimize
    #[arg(long, value_name = "NAME", default_value = "k")]
    least: String,
    /// Decide every value that is searched, and not only those up to the least
    #[arg(long)]
    every: bool,

    #[command(flatten)]
    search: Search,

    #[command(flatten)]
    certificate: Certificate,

    #[command(flatten)]
    force: Force,
}

pub fn min_k(args: MinK, console: &Console) -> Result<Status, Failure> {
    let (algorithm, params) = args.subject.load()?;
    let outputs = Outputs::new(&args.subject, &args.force).certificate(&args.certificate)?;
    let options = || args.search.options(console).every(args.every);
    let result = selfstab::minimize(&algorithm, &args.least, &params, &options())?;
    console.print_result(&result.render(args.search.common.format()), result.limit());
    outputs.certify(|| result.certificate(&algorithm, &params, &options()))?;
    Ok(match result.status() {
        MinKStatus::Exact => Status::Done,
        MinKStatus::NoneInRange => Status::Fails,
        _ => Status::Undecided,
    })
}

const TIME_HELP: &str = "\
A step is one choice of the demon, and a move one machine's action. A round ends when every machine
privileged at its start has moved or lost its privilege. Movers are the distinct machines that move.
An instance that fails has no times: its violation is shown instead. A plot shows the run of the
first measure.

Examples:
  selfstab time alg2 -n 5 -l 2 -k 7
  selfstab time alg1 -n 4 -l 2 --set spread=6 --measure steps
  selfstab time herman -n 7 --demon synchronous --exact
  selfstab time hsu-huang --graph connected -n 5 --measure moves

Exit status: 0 measured, 1 fails, 2 bad input, 3 undecided at a limit.";

/// Find the worst time to reach a legal state, with a run that takes it
#[derive(clap::Args)]
#[command(after_help = TIME_HELP)]
pub struct Time {
    #[command(flatten)]
    subject: Subject,

    /// What to count, separated by commas [default: steps, moves and, without coins, rounds]
    #[arg(long, value_delimiter = ',', value_parser = named::<TimeUnit>())]
    measure: Vec<TimeUnit>,

    #[command(flatten)]
    odds: Odds,

    /// Decide every graph of a class, and count those that fail
    #[arg(long)]
    every: bool,

    #[command(flatten)]
    search: Search,

    #[command(flatten)]
    certificate: Certificate,

    #[command(flatten)]
    plot: Plot,

    #[command(flatten)]
    force: Force,
}

pub fn time(args: Time, console: &Console) -> Result<Status, Failure> {
    let (algorithm, params) = args.subject.load()?;
    let outputs = Outputs::new(&args.subject, &args.force)
        .certificate(&args.certificate)?
        .plot(&args.plot)?;
    let units = if args.measure.is_empty() { algorithm.usual_units() } else { &args.measure };
    let result = selfstab::time(
        &algorithm,
        &params,
        units,
        &args.odds.apply(args.search.options(console).every(args.every)),
    )?;
    console.print_result(&result.render(args.search.common.format()), result.limit());
    console.warn_beside(args.search.common.format(), &result.warnings());
    let worst_run = units.iter().find_map(|&unit| result.run(unit).or(result.worst_start(unit)));
    outputs.draw(result.trace().or(worst_run), console)?;
    outputs.certify(|| result.certificate(&args.search.common.limits(console)))?;
    if outputs.has_certificate() {
        note_uncertified(result.uncertified().into_iter().collect(), console);
    }
    Ok(if result.limit().is_some() { Status::Undecided } else { result.verdict().into() })
}

const WITNESS_HELP: &str = "\
It builds an illegal cycle of alg2 or alg3 without searching the states, for n and l up to 1000.
That k fails, so a ring that is to stabilize for every larger k needs more. With -k it builds a
cycle for that k. The JSON result is a certificate for `selfstab verify`.

Examples:
  selfstab witness alg3 -n 12 -l 2
  selfstab witness alg3 -n 200 -l 2 --demon distributed --format json > cycle.json

Exit status: 0 a witness was found, 2 bad input, 3 a limit was reached or -k is out of reach.";

/// Construct a cycle for as large a failing k as possible
#[derive(clap::Args)]
#[command(after_help = WITNESS_HELP)]
pub struct Witness {
    #[command(flatten)]
    subject: Subject,

    #[command(flatten)]
    model: Model,

    #[command(flatten)]
    common: Common,

    #[command(flatten)]
    certificate: Certificate,

    #[command(flatten)]
    plot: Plot,

    #[command(flatten)]
    force: Force,
}

pub fn witness(args: Witness, console: &Console) -> Result<Status, Failure> {
    let (algorithm, params) = args.subject.load()?;
    let outputs = Outputs::new(&args.subject, &args.force)
        .certificate(&args.certificate)?
        .plot(&args.plot)?;
    let options = args.model.apply(args.common.options(console));
    let result = selfstab::witness(&algorithm, &params, &options)?;
    console.print(&result.render(args.common.format()));
    outputs.draw(result.trace(), console)?;
    outputs.certify(|| result.certificate(&args.common.limits(console)))?;
    Ok(if result.verdict() == Verdict::Fails { Status::Done } else { Status::Undecided })
}
