//! The groups of flags that several commands share.

use std::ffi::OsStr;
use std::marker::PhantomData;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::builder::{PossibleValue, TypedValueParser};
use clap::error::ErrorKind;
use selfstab::{
    Algorithm, Atomicity, Demon, Engine, Fairness, Format, Graphs, Limits, Named, Numbering,
    Options, Params, Stabilization,
};

use crate::console::Console;
use crate::status::Failure;

/// An algorithm and its parameters.
#[derive(clap::Args)]
pub struct Subject {
    /// A built-in name (`selfstab list` shows them), or the path of a .stab file
    pub algorithm: PathBuf,

    /// The number of machines
    #[arg(short, allow_negative_numbers = true)]
    n: Option<String>,

    /// The parameter l: in l-exclusion, the number of privileges allowed at once
    #[arg(short, allow_negative_numbers = true)]
    l: Option<String>,

    /// The number of states. Any value may be an expression in the others, such as '2*n+1'
    #[arg(short, allow_negative_numbers = true)]
    k: Option<String>,

    /// A parameter other than n, l and k; may be repeated
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<String>,

    /// For a `graph` file: path, cycle, star, complete or binary-tree with -n; grid:2x3, torus:3x3,
    /// hypercube:3, petersen; edges such as 0-1,1-2; a line of graph6; a file of edges, DOT or graph6; - for graph6 on
    /// standard input; or all `connected` graphs or `trees` of -n nodes
    #[arg(long)]
    graph: Vec<String>,

    /// The node that is machine 0
    #[arg(long, value_name = "NODE", requires = "graph")]
    root: Option<String>,

    /// Take the graph's numbering as it is `given`, or try `every` one that the rules can tell apart
    /// [default: every one, unless the graph's nodes are written as 0..n-1]
    #[arg(long, value_parser = named::<Numbering>(), requires = "graph")]
    numbering: Option<Numbering>,
}

impl Subject {
    /// The files that it names.
    pub fn files(&self) -> Vec<PathBuf> {
        let graphs = self.graph.iter().map(|text| if text == "-" { "/dev/stdin" } else { text });
        let paths = graphs.map(PathBuf::from).chain([self.algorithm.clone()]);
        paths.filter(|path| path.is_file()).collect()
    }

    /// Reads the algorithm and gathers its parameters.
    pub fn load(&self) -> Result<(Algorithm, Params), Failure> {
        let sizes = [("n", &self.n), ("l", &self.l), ("k", &self.k)];
        let mut given: Vec<(&str, &str)> =
            sizes.into_iter().filter_map(|(name, text)| Some((name, text.as_deref()?))).collect();
        for setting in &self.set {
            let Some((name, text)) = setting.split_once('=') else {
                return Err(Failure::input(format!("--set takes NAME=VALUE, not `{setting}`")));
            };
            let name = name.trim();
            if given.iter().any(|(earlier, _)| *earlier == name) {
                return Err(Failure::input(format!("the parameter {name} is given twice")));
            }
            given.push((name, text));
        }
        let params = given.into_iter().fold(Params::new(), |all, (name, text)| all.set(name, text));
        let algorithm = Algorithm::load(&self.algorithm)?;
        let params = self.graph.iter().try_fold(params, |params, text| {
            let graphs = if text == "-" {
                Graphs::from_graph6("standard input", std::io::stdin())
            } else {
                Graphs::load(text)
            };
            let graphs = self.numbering.into_iter().fold(graphs?, Graphs::numbering);
            self.root
                .iter()
                .try_fold(graphs, |graphs, root| graphs.rooted_at(root))
                .map(|graphs| params.graph(graphs))
        })?;
        Ok((algorithm, params))
    }
}

/// The sense of "stabilizes".
#[derive(clap::Args)]
pub struct Sense {
    /// Whether every run (strong) or some run (weak) must reach closed legal states, or every run be legal from some point on (pseudo)
    #[arg(long, default_value_t, value_parser = named::<Stabilization>())]
    pub stabilization: Stabilization,
}

/// How machines read their neighbours.
#[derive(clap::Args)]
pub struct Reading {
    /// Whether a move reads all neighbours and writes (composite), or either copies one neighbour or acts on the copies (read-write)
    #[arg(long, default_value_t, value_parser = named::<Atomicity>())]
    pub atomicity: Atomicity,
}

/// What machines can learn of their neighbours.
#[derive(clap::Args)]
pub struct Communication {
    #[command(flatten)]
    reading: Reading,

    /// Let at most F machines follow no rules, and show each neighbour whatever they like
    #[arg(long, value_name = "F", allow_negative_numbers = true)]
    byzantine: Option<usize>,
}

impl Communication {
    /// `options`, with these.
    pub fn apply(&self, options: Options) -> Options {
        self.byzantine
            .into_iter()
            .fold(options.atomicity(self.reading.atomicity), Options::byzantine)
    }
}

/// The demon, and which of its runs count.
#[derive(clap::Args)]
pub struct Model {
    /// Who moves in a step: one privileged machine, any of them, all, any but neighbours, or a random one
    #[arg(long, visible_alias = "daemon", default_value_t, value_parser = named::<Demon>())]
    pub demon: Demon,

    /// Whether a machine that stays (weak) or keeps becoming (strong) privileged must move, or a state that recurs takes every step (gouda)
    #[arg(long, default_value_t, value_parser = named::<Fairness>())]
    pub fairness: Fairness,

    /// Start only in states that differ from a legal one in at most F machines
    #[arg(long, value_name = "F", allow_negative_numbers = true)]
    faults: Option<usize>,

    #[command(flatten)]
    sense: Sense,

    #[command(flatten)]
    communication: Communication,
}

impl Model {
    /// `options`, with this model.
    pub fn apply(&self, options: Options) -> Options {
        let options =
            self.faults.into_iter().fold(self.communication.apply(options), Options::faults);
        options.demon(self.demon).fairness(self.fairness).stabilization(self.sense.stabilization)
    }
}

/// What is asked of the times of an algorithm that tosses coins.
#[derive(clap::Args)]

pub struct Odds {
    /// The relative width of an interval [default: 1e-6]
    #[arg(long, value_name = "WIDTH", allow_hyphen_values = true, help_heading = "Chance")]
    precision: Option<f64>,

    /// Find each value as a fraction too
    #[arg(long, help_heading = "Chance")]
    exact: bool,

    /// Also find the least chance of being legal within T steps
    #[arg(long, value_name = "T", allow_negative_numbers = true, help_heading = "Chance")]
    within: Option<u64>,
}

impl Odds {
    /// `options`, with these.
    pub fn apply(&self, options: Options) -> Options {
        let options = self.precision.into_iter().fold(options, Options::precision);
        self.within.into_iter().fold(options, Options::within).exact(self.exact)
    }
}

/// The search for long runs.
#[derive(clap::Args)]
pub struct LongRuns {
    /// Decide nothing, and search for long runs until the timeout [default: 10s]; it serves any size
    #[arg(long, help_heading = "Search")]
    lower_bound: bool,

    /// The seed of that search
    #[arg(long, default_value_t, allow_negative_numbers = true, help_heading = "Search")]
    seed: u64,
}

impl LongRuns {
    /// `options`, with these.
    pub fn apply(&self, options: Options) -> Options {
        options.lower_bound(self.lower_bound).seed(self.seed)
    }
}

/// Further columns of a trace.
#[derive(clap::Args)]
pub struct Watch {
    /// Show this expression in each state of a run; a `let` of one argument is shown for every machine; may be repeated
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true, help_heading = "Output")]
    watch: Vec<String>,
}

impl Watch {
    /// `options`, with these columns.
    pub fn apply(&self, options: Options) -> Options {
        self.watch.iter().fold(options, Options::watch)
    }
}

/// How to search.
#[derive(clap::Args)]
pub struct Method {
    /// How to search; window serves only alg2 and alg3
    #[arg(long, default_value_t, value_parser = named::<Engine>(), help_heading = "Search")]
    pub engine: Engine,

    /// Search every state, not one of each orbit of a proved symmetry
    #[arg(long, help_heading = "Search")]
    pub no_symmetry: bool,
}

impl Method {
    /// `options`, with this method.
    pub fn apply(&self, options: Options) -> Options {
        options.engine(self.engine).symmetry(!self.no_symmetry)
    }
}

/// What the whole command may use.
#[derive(clap::Args)]
pub struct Resources {
    /// Use at most N threads [default: every core open to the process]
    #[arg(long, value_name = "N", value_parser = threads)]
    #[arg(allow_hyphen_values = true, help_heading = "Limits")]
    threads: Option<usize>,

    /// Hold at most this much memory, such as 4G [default: what is free]
    #[arg(long, value_name = "SIZE", value_parser = selfstab::parse_memory)]
    #[arg(allow_hyphen_values = true, help_heading = "Limits")]
    memory: Option<u64>,

    /// Stop after this long, such as 90s or 6h, and print what is proved
    #[arg(long, value_name = "TIME", value_parser = selfstab::parse_duration)]
    #[arg(allow_hyphen_values = true, help_heading = "Limits")]
    timeout: Option<Duration>,

    #[arg(skip = Instant::now())]
    started: Instant,
}

impl Resources {
    /// These limits, which also stop at a signal and show their progress. The timeout is for the
    /// whole command, so the time since the arguments were read is taken off.
    pub fn limits(&self, console: &Console) -> Limits {
        let limits = self.threads.into_iter().fold(console.limits(), Limits::threads);
        let limits = self.memory.into_iter().fold(limits, Limits::memory);
        let spent = self.started.elapsed();
        self.timeout
            .map(|timeout| timeout.saturating_sub(spent))
            .into_iter()
            .fold(limits, Limits::timeout)
    }
}

/// The flags of every command that computes a result.
#[derive(clap::Args)]
pub struct Common {
    #[command(flatten)]
    resources: Resources,

    #[command(flatten)]
    output: Output,
}

impl Common {
    /// What is left of the limits.
    pub fn limits(&self, console: &Console) -> Limits {
        self.resources.limits(console)
    }

    /// The default options, within those limits.
    pub fn options(&self, console: &Console) -> Options {
        Options::new().limits(self.limits(console))
    }

    /// How to write the result.
    pub fn format(&self) -> Format {
        self.output.format
    }
}

/// Everything that a search takes.
#[derive(clap::Args)]
pub struct Search {
    #[command(flatten)]
    model: Model,

    #[command(flatten)]
    method: Method,

    #[command(flatten)]
    pub common: Common,
}

impl Search {
    /// The options that these flags stand for, but for the limits.
    pub fn options(&self) -> Options {
        self.method.apply(self.model.apply(Options::new()))
    }
}

/// How the result is written.
#[derive(clap::Args)]
pub struct Output {
    /// How to write the result
    #[arg(long, default_value_t, value_parser = named::<Format>(), help_heading = "Output")]
    pub format: Format,
}

/// Keeps these shared flags out of the help of a command that has no use for them. If they are given
/// anyway, the library says why they do not apply.
pub fn hiding(flags: &'static [&'static str]) -> impl FnMut(clap::Arg) -> clap::Arg {
    |flag| if flags.contains(&flag.get_id().as_str()) { flag.hide(true) } else { flag }
}

/// The parser of a setting that is chosen by name. It lists the names in the help.
pub fn named<T: Named + Send + Sync>() -> impl TypedValueParser<Value = T> {
    ByName(PhantomData)
}

#[derive(Clone)]
struct ByName<T>(PhantomData<T>);

impl<T: Named + Send + Sync> TypedValueParser for ByName<T> {
    type Value = T;

    fn parse_ref(
        &self,
        _: &clap::Command,
        _: Option<&clap::Arg>,
        value: &OsStr,
    ) -> Result<T, clap::Error> {
        T::parse(&value.to_string_lossy())
            .map_err(|cause| clap::Error::raw(ErrorKind::InvalidValue, cause))
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(T::CHOICES.iter().map(|choice| PossibleValue::new(choice.name()))))
    }
}

fn threads(text: &str) -> Result<usize, String> {
    let threads = text.parse().ok().filter(|count| (1..=Limits::MAX_THREADS).contains(count));
    threads.ok_or_else(|| format!("give a number from 1 to {}", Limits::MAX_THREADS))
}

#[test]
fn the_time_before_a_search_counts_against_the_timeout() {
    use clap::{Args, Command, FromArgMatches};
    use selfstab::{Limit, tokens};

    let command = Resources::augment_args(Command::new("selfstab"));
    let matches = command.get_matches_from(["selfstab", "--timeout", "50ms"]);
    let resources = Resources::from_arg_matches(&matches).unwrap();
    std::thread::sleep(Duration::from_millis(50));
    let problem = tokens::Problem::new(2, &[vec![0, 1]]).unwrap();
    let result = tokens::threshold(&problem, &resources.limits(&Console::default())).unwrap();
    assert_eq!(result.limit(), Some(Limit::Timeout));
}
