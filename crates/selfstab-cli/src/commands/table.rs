//! `selfstab table`.

use std::path::PathBuf;
use std::time::Duration;

use selfstab::{Demon, Fairness, Format, Plan, Row, Sweep};

use crate::arguments::{Common, LongRuns, Method, Odds, Reading, Sense, Subject, Watch, named};
use crate::console::Console;
use crate::output_file::{Force, Outputs, note_uncertified};
use crate::status::{Failure, Status};

const EXAMPLES: &str = "\
Any parameter takes a list or a range, which includes both ends and may use the other parameters.
Cells that break a `require` line are skipped.

Examples:
  selfstab table alg3 -n 3..10 -l 2,3 --demon central,distributed
  selfstab table alg2 -n 3..9 -l 1..3 --conjecture '(n-2)*l + 1'
  selfstab table alg3 -n 3..10 -l 2..5 --pivot l --format latex
  selfstab table matching -n 3..9 --measure moves --guess
  selfstab table hsu-huang --graph connected -n 5 --measure moves --by edges
  selfstab table dijkstra-3 -n 8 --faults 0..3 --measure steps,movers
  selfstab table mine.stab -n 4..9 -k '2*n+1' --set c=0..3 --least c
  selfstab table alg3 -n 3..16 -l 2..8 --shard 2/8 --results part2.jsonl

Exit status: 0 every cell decided, 1 a cell differs from the conjecture, 2 bad input, 3 some cell
undecided at a limit, or the conjecture could be compared with no cell.";

/// Sweep over parameters and demons, for a table of least k, verdicts, times or witnesses
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    subject: Subject,

    /// Who moves in a step; several may be given, with commas
    #[arg(long, visible_alias = "daemon", default_value = "central", value_delimiter = ',', value_parser = named::<Demon>())]
    demon: Vec<Demon>,

    /// Whether a machine that stays (weak) or keeps becoming (strong) privileged must move; several may be given
    #[arg(long, default_value = "none", value_delimiter = ',', value_parser = named::<Fairness>())]
    fairness: Vec<Fairness>,

    /// Start at most F machines away from a legal state; a list or a range, like a parameter
    #[arg(long, value_name = "F", allow_hyphen_values = true)]
    faults: Option<String>,

    #[command(flatten)]
    sense: Sense,

    #[command(flatten)]
    reading: Reading,

    /// Let at most F machines lie; a list or a range, like a parameter
    #[arg(long, value_name = "F", allow_hyphen_values = true)]
    byzantine: Option<String>,

    /// What each cell holds: min-k, verdict, witness, time, or some of steps, moves, rounds and movers
    /// [default: min-k, or verdict if there is no k to minimize]
    #[arg(long, value_delimiter = ',')]
    measure: Vec<String>,

    /// Decide every value of the range, and every graph of a class, however much work that takes
    #[arg(long)]
    every: bool,

    /// Minimize this parameter instead of k
    #[arg(long, value_name = "NAME")]
    least: Option<String>,

    /// Give many graphs a row for each value of edges, diameter or max_degree; several may be given
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    by: Vec<String>,

    /// Compare each cell with a formula, or test a condition such as 'moves <= n*n'
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    conjecture: Option<String>,

    /// Look for a formula in n that fits the cells
    #[arg(long)]
    guess: bool,
    /// Show a column for each value of this parameter, or of demon or fairness
    #[arg(long, value_name = "NAME", help_heading = "Output")]
    pivot: Option<String>,
    /// Show only these columns, which are named as in CSV
    #[arg(long, value_name = "NAMES", value_delimiter = ',', help_heading = "Output")]
    columns: Vec<String>,
    /// Append finished work to this file, and skip what it already holds
    #[arg(long, value_name = "FILE", help_heading = "Long sweeps")]
    results: Option<PathBuf>,

    /// Only show what the results file holds
    #[arg(long, requires = "results", help_heading = "Long sweeps")]
    no_compute: bool,

    /// Do only this part of the table, such as 2/8; parts are counted from 1
    #[arg(long, value_name = "PART/PARTS", value_parser = shard, help_heading = "Long sweeps")]
    shard: Option<(usize, usize)>,

    /// Leave a cell undecided after this long, such as 6h, and go on to the next
    #[arg(long, value_name = "TIME", value_parser = selfstab::parse_duration)]
    #[arg(allow_hyphen_values = true, help_heading = "Long sweeps")]
    cell_timeout: Option<Duration>,

    /// List the cells and their memory, and compute nothing
    #[arg(long, help_heading = "Long sweeps")]
    dry_run: bool,

    #[command(flatten)]
    odds: Odds,

    #[command(flatten)]
    method: Method,

    #[command(flatten)]
    long_runs: LongRuns,

    #[command(flatten)]
    common: Common,

    /// Also write each cell's evidence into this directory, for `selfstab verify`
    #[arg(long, value_name = "DIR", help_heading = "Output")]
    certificate: Option<PathBuf>,

    /// Draw the table, in FILE.svg or as TikZ in FILE.tex
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    plot: Option<PathBuf>,

    /// The title of the plot, in place of the table's caption; it may be empty
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, help_heading = "Output")]
    title: Option<String>,

    /// Give the plot a logarithmic vertical axis
    #[arg(long, help_heading = "Output")]
    log: bool,

    /// Give it a logarithmic horizontal axis
    #[arg(long, help_heading = "Output")]
    log_x: bool,

    #[command(flatten)]
    watch: Watch,

    #[command(flatten)]
    force: Force,
}

impl Args {
    fn sweep(&self) -> Result<Sweep, Failure> {
        let sweep =
            Sweep::new().measures_named(&self.measure)?.guess(self.guess).force(self.force.force);
        let sweep = sweep.demons(self.demon.clone()).fairnesses(self.fairness.clone());
        let sweep = self.pivot.iter().fold(sweep, Sweep::pivot).columns(&self.columns).by(&self.by);
        let sweep = self.faults.clone().into_iter().fold(sweep, Sweep::faults);
        let sweep = self.byzantine.clone().into_iter().fold(sweep, Sweep::byzantine);
        let sweep = self.title.iter().fold(sweep, Sweep::title).log(self.log).log_x(self.log_x);
        let sweep = self.least.iter().fold(sweep, Sweep::least);
        let sweep = self.conjecture.iter().fold(sweep, Sweep::conjecture);
        let sweep = self.results.iter().fold(sweep, Sweep::results);
        let sweep = self.shard.iter().fold(sweep, |sweep, &(part, parts)| sweep.shard(part, parts));
        Ok(self.cell_timeout.into_iter().fold(sweep, Sweep::cell_timeout).compute(!self.no_compute))
    }
}

pub fn run(args: Args, console: &Console) -> Result<Status, Failure> {
    let (algorithm, params) = args.subject.load()?;
    let outputs = Outputs::new(&args.subject, &args.force)
        .sparing(args.results.iter().chain(&args.certificate))
        .picture(args.plot.as_deref())?;
    let options = args
        .common
        .options(console)
        .every(args.every)
        .stabilization(args.sense.stabilization)
        .atomicity(args.reading.atomicity);
    let mut plan = Plan::new(
        &algorithm,
        &params,
        &args.sweep()?,
        &args.odds.apply(args.long_runs.apply(args.method.apply(args.watch.apply(options)))),
    )?;
    for warning in plan.warnings() {
        console.note(&format!("warning: {warning}"));
    }
    let format = args.common.format();
    if args.dry_run {
        console.print(&plan.preview(format)?);
        return Ok(Status::Done);
    }

    if let Some(directory) = &args.certificate {
        plan.check_directory(directory)?;
    }
    let outcome = plan.run();
    let table = plan.table();
    let has_work = table.rows().iter().any(|row| row.limit().is_none() && !row.is_skipped());
    if outcome.is_ok() || has_work {
        console.print(&table.render(format));
    }
    outcome?;
    if format == Format::Csv {
        let guesses = table.guesses().into_iter().map(|guess| guess.to_string());
        table.conjecture().into_iter().chain(guesses).for_each(|sentence| console.note(&sentence));
    }
    outputs.draw_table(&table)?;
    if let Some(directory) = args.certificate {
        plan.certify(directory).map_err(|error| Failure {
            report: format!("error: a certificate is missing: {error}"),
            ..error.into()
        })?;
        note_uncertified(table.rows().iter().flat_map(Row::uncertified).collect(), console);
    }
    Ok(match table.conjecture_holds() {
        Some(false) => Status::Fails,
        None if table.conjecture().is_some() => Status::Undecided,
        _ if table.rows().iter().all(|row| row.limit().is_none() || row.is_lower_bound()) => {
            Status::Done
        }
        _ => Status::Undecided,
    })
}

fn shard(text: &str) -> Result<(usize, usize), &'static str> {
    let numbers = text.split_once('/');
    let shard = numbers.and_then(|(part, of)| part.trim().parse().ok().zip(of.trim().parse().ok()));
    shard.ok_or("give a part and the number of parts, such as 2/8")
}
