//! `selfstab check`, `prove`, `min-k`, `time` and `witness`: the questions whose answers have certificates.

use selfstab::{Algorithm, Answer, Ask, Options, TimeUnit};

use crate::arguments::{Common, LongRuns, Model, Odds, Search, Subject, hiding, named};
use crate::console::Console;
use crate::output_file::{Certificate, Force, Outputs, Plot, note_uncertified};
use crate::status::{Failure, Status};

/// A question as a command puts it, and where its answer goes.
struct Request<'a> {
    subject: &'a Subject,
    common: &'a Common,
    certificate: &'a Certificate,
    plot: Option<&'a Plot>,
    force: &'a Force,
}

impl Request<'_> {
    /// Asks, prints the answer, and writes the files that are wanted.
    fn answer(
        self,
        ask: impl FnOnce(&Algorithm) -> Ask,
        options: Options,
        console: &Console,
    ) -> Result<Answer, Failure> {
        let (algorithm, params) = self.subject.load()?;
        let outputs = Outputs::new(self.subject, self.force).certificate(self.certificate)?;
        let outputs = self.plot.into_iter().try_fold(outputs, Outputs::plot)?;
        let (ask, format, limits) =
            (ask(&algorithm), self.common.format(), || self.common.limits(console));
        let options = self.plot.iter().fold(options, |options, plot| plot.watch.apply(options));
        let answer = selfstab::ask(&algorithm, &params, ask.clone(), &options.limits(limits()))?;
        console.print_result(
            &answer.render(format),
            answer.limit().filter(|_| !answer.is_lower_bound()),
        );
        console.warn_beside(format, &answer.warnings());
        let worst_run = match (&ask, answer.as_time()) {
            (Ask::Times(units), Some(times)) => {
                units.iter().find_map(|&unit| times.run(unit).or(times.worst_start(unit)))
            }
            _ => None,
        };
        outputs.draw(answer.trace().or(worst_run), console)?;
        outputs.certify(|| answer.certificate(&limits()))?;
        if outputs.has_certificate() {
            note_uncertified(answer.uncertified().into_iter().collect(), console);
        }
        Ok(answer)
    }
}

fn status(stabilizes: Option<bool>) -> Status {
    stabilizes.map_or(
        Status::Undecided,
        |stabilizes| if stabilizes { Status::Done } else { Status::Fails },
    )
}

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

pub fn check(
    Check { subject, every, search, certificate, plot, force }: &Check,
    console: &Console,
) -> Result<Status, Failure> {
    let request = Request { subject, common: &search.common, certificate, plot: Some(plot), force };
    Ok(status(
        request.answer(|_| Ask::Verdict, search.options().every(*every), console)?.stabilizes(),
    ))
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
#[command(after_help = PROVE_HELP, mut_args = hiding(&["n", "graph", "root", "numbering", "faults", "stabilization", "atomicity", "byzantine"]))]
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

pub fn prove(
    Prove { subject, search, certificate, plot, force }: &Prove,
    console: &Console,
) -> Result<Status, Failure> {
    let request = Request { subject, common: &search.common, certificate, plot: Some(plot), force };
    Ok(status(request.answer(|_| Ask::EveryN, search.options(), console)?.stabilizes()))
}

const MIN_K_HELP: &str = "\
It searches the values of -k, such as 2..20 or 3,5,n..2*n. A larger k is not always safer, so it
decides every k up to its answer, and then goes on for as much work again. For alg2 and alg3 the
default is every k above l, and the answer stands beside the bounds that Flatebo, Datta and Schoone
gave in their 1993 report.

Examples:
  selfstab min-k alg3 -n 7 -l 2
  selfstab min-k mine.stab -n 5 -k 2..20
  selfstab min-k mine.stab -n 5 -k 11 --set c=0..3 --least c

Exit status: 0 found, 1 none of them stabilizes, 2 bad input, 3 undecided at a limit.";

/// Find the least k, or the least value of another parameter, that stabilizes
#[derive(clap::Args)]
#[command(after_help = MIN_K_HELP)]
pub struct MinK {
    #[command(flatten)]
    subject: Subject,

    /// The parameter to minimize
    #[arg(long, value_name = "NAME", default_value = "k")]
    least: String,
    /// Decide every value of the range, however much work that takes
    #[arg(long)]
    every: bool,

    #[command(flatten)]
    search: Search,

    #[command(flatten)]
    certificate: Certificate,

    #[command(flatten)]
    force: Force,
}

pub fn min_k(
    MinK { subject, least, every, search, certificate, force }: &MinK,
    console: &Console,
) -> Result<Status, Failure> {
    let request = Request { subject, common: &search.common, certificate, plot: None, force };
    Ok(status(
        request
            .answer(|_| Ask::Least(least.clone()), search.options().every(*every), console)?
            .stabilizes(),
    ))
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
  selfstab time dijkstra-k -n 40 -k 40 --lower-bound --measure steps

Exit status: 0 measured or, with --lower-bound, bounded, 1 fails, 2 bad input, 3 undecided at a limit.";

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

    #[command(flatten)]
    long_runs: LongRuns,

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

pub fn time(args: &Time, console: &Console) -> Result<Status, Failure> {
    let Time { subject, measure, odds, long_runs, every, search, certificate, plot, force } = args;
    let request = Request { subject, common: &search.common, certificate, plot: Some(plot), force };
    let options = long_runs.apply(odds.apply(search.options().every(*every)));
    let ask = |algorithm: &Algorithm| {
        Ask::Times(if measure.is_empty() { options.usual_units(algorithm) } else { measure }.into())
    };
    let answer = request.answer(ask, options.clone(), console)?;
    let is_finished = |&stabilizes: &bool| !stabilizes || answer.limit().is_none();
    Ok(if answer.is_lower_bound() {
        Status::Done
    } else {
        status(answer.stabilizes().filter(is_finished))
    })
}

const WITNESS_HELP: &str = "\
It serves only alg2 and alg3, which are Algorithms 2 and 3 of the 1993 report by Flatebo, Datta and
Schoone. It builds an illegal cycle without searching the states, for n and l up to 1000.
That k fails, so a ring that is to stabilize for every larger k needs more. With -k it builds a
cycle for that k. The JSON result is a certificate for `selfstab verify`.

Examples:
  selfstab witness alg3 -n 12 -l 2
  selfstab witness alg3 -n 200 -l 2 --demon distributed --format json > cycle.json

Exit status: 0 a witness was found, 2 bad input, 3 a limit was reached or -k is out of reach.";

/// Construct a cycle for as large a failing k as possible; only for alg2 and alg3
#[derive(clap::Args)]
#[command(after_help = WITNESS_HELP, mut_args = hiding(&["graph", "root", "numbering", "faults", "stabilization", "atomicity", "byzantine"]))]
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

pub fn witness(
    Witness { subject, model, common, certificate, plot, force }: &Witness,
    console: &Console,
) -> Result<Status, Failure> {
    let request = Request { subject, common, certificate, plot: Some(plot), force };
    let answer = request.answer(|_| Ask::Witness, model.apply(Options::new()), console)?;
    Ok(if answer.stabilizes() == Some(false) { Status::Done } else { Status::Undecided })
}
