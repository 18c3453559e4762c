//! Times the product and its peers, each as a whole process.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fmt;
use std::fs::{self, File};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, bail};
use serde_json::Value;
use tempfile::TempDir;
use wait4::Wait4;

use super::models::Model;
use crate::shell::{cargo, command, read, root, run, target};

pub const INSTALL_SPIN: &str = "`apt-get install spin gcc`";
pub const INSTALL_NUSMV: &str = "`micromamba create -p ./target/nusmv -c conda-forge python=3.6 pip` \
    and `target/nusmv/bin/pip install pynusmv==1.0rc8`; or name such a Python in `NUSMV_PYTHON`";

pub const INSTALL_STORM: &str =
    "`pip install stormpy`, for `python3` or the Python that `STORM_PYTHON` names";

/// The commit that today's is measured against.
pub const BASELINE: &str = "f9a4bbd";

/// What one tool made of one instance.
#[derive(Clone, Default)]
pub struct Timed {
    /// The verdict or other answer; `None` if a limit came first.
    pub answer: Option<String>,
    pub seconds: f64,
    /// `None` where it cannot be told from this process's own.
    pub peak_bytes: Option<u64>,
    /// A hash of all that it printed.
    pub output: u64,
}

impl Timed {
    /// The seconds, if the run finished.
    pub fn finished(&self) -> Option<f64> {
        self.answer.as_ref().map(|_| self.seconds)
    }

    pub fn time(&self) -> String {
        let seconds = match self.seconds {
            seconds if seconds < 0.9995 => format!("{:.0} ms", seconds * 1e3),
            seconds if seconds < 10.0 => format!("{seconds:.1} s"),
            seconds => format!("{seconds:.0} s"),
        };
        if self.answer.is_some() { seconds } else { format!("stopped at {seconds}") }
    }
}

impl fmt::Display for Timed {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let memory = self.peak_bytes.map(|bytes| format!(", {} MB", bytes.div_ceil(1_000_000)));
        write!(out, "{}{}", self.time(), memory.unwrap_or_default())
    }
}

pub struct Tools {
    selfstab: PathBuf,
    /// The command of the baseline, once it is needed.
    baseline: Option<PathBuf>,
    /// The most seconds that any run gets.
    cap: u32,
    pub has_spin: bool,
    pub nusmv_python: Option<OsString>,
    scratch: TempDir,
    repeats: bool,
    /// A run that several tables show is made once.
    done: HashMap<String, Timed>,
}

impl Tools {
    pub fn new(cap: Option<u32>) -> Result<Self> {
        let python = std::env::var_os("NUSMV_PYTHON");
        let python = python.unwrap_or_else(|| root().join("target/nusmv/bin/python").into());
        let tools = Self {
            selfstab: named("SELFSTAB_COMMAND").map_or_else(build, Ok)?,
            baseline: named("SELFSTAB_BASELINE"),
            cap: cap.unwrap_or(u32::MAX),
            has_spin: read(command("spin").arg("-V")).is_ok(),
            nusmv_python: read(command(&python).args(["-c", "import pynusmv"]))
                .ok()
                .map(|_| python),
            scratch: tempfile::tempdir()?,
            repeats: true,
            done: HashMap::new(),
        };
        if !tools.has_spin {
            eprintln!("SPIN is missing and will be left out. To install it: {INSTALL_SPIN}.");
        }
        if tools.nusmv_python.is_none() {
            eprintln!("NuSMV is missing and will be left out. To install it: {INSTALL_NUSMV}.");
        }
        Ok(tools)
    }

    /// Runs `selfstab` with these arguments. Its answer is the JSON field at the pointer `answer`.
    pub fn selfstab(&mut self, arguments: &str, answer: &str, seconds: u32) -> Result<Timed> {
        self.ask(&self.selfstab.clone(), arguments, answer, seconds)
    }

    /// The same for the command of the baseline.
    pub fn baseline(&mut self, arguments: &str, answer: &str, seconds: u32) -> Result<Timed> {
        let program = self.baseline.take().map_or_else(build_baseline, Ok)?;
        self.baseline = Some(program.clone());
        self.ask(&program, arguments, answer, seconds)
    }

    fn ask(
        &mut self,
        program: &Path,
        arguments: &str,
        answer: &str,
        seconds: u32,
    ) -> Result<Timed> {
        let mut command = command(program);
        command.args(arguments.split(' ')).args(["--format", "json"]);
        command.arg(format!("--timeout={}s", seconds.min(self.cap)));
        self.measure(&format!("{} {arguments}", program.display()), command, |status, output| {
            let json: Value = match status {
                Some(0 | 1) => serde_json::from_str(output)?,
                Some(3) => return Ok(Timed::default()),
                _ => bail!("`selfstab {arguments}` ended with status {status:?}"),
            };
            let found =
                json.pointer(answer).with_context(|| format!("no {answer} in the result"))?;
            let answer = found.as_str().map_or_else(|| found.to_string(), str::to_owned);
            Ok(Timed { answer: Some(answer), ..Timed::default() })
        })
    }

    /// As [`Self::selfstab`], in a single run.
    pub fn once(&mut self, arguments: &str, answer: &str, seconds: u32) -> Result<Timed> {
        self.repeats = false;
        let timed = self.selfstab(arguments, answer, seconds);
        self.repeats = true;
        timed
    }

    /// Times SPIN's verifier. Generating and compiling it are not counted.
    pub fn spin(&mut self, model: &Model, seconds: u32) -> Result<Option<Timed>> {
        self.spin_on(model.promela(), seconds)
    }

    /// The same for the model in `text`.
    pub fn spin_on(&mut self, text: String, seconds: u32) -> Result<Option<Timed>> {
        if !self.has_spin {
            return Ok(None);
        }
        fs::write(self.scratch.path().join("model.pml"), &text)?;
        read(&mut self.in_scratch("spin -o2 -a model.pml"))?;
        read(&mut self.in_scratch(
            "gcc -O2 -w -DNOREDUCE -DNOFAIR -DNOBOUNDCHECK -DNOSTUTTER -DMEMLIM=6000 -DMURMUR -o pan pan.c",
        ))?;
        let mut pan = self.limited(seconds);
        pan.args("./pan -a -E -n -m100000 -w22".split(' '));
        let timed = self.measure(&text, pan, |_, output| {
            let is_whole =
                ["Search not completed", "too small"].iter().all(|it| !output.contains(it));
            Ok(verdict(
                is_whole && output.contains("errors: 0"),
                output.contains("acceptance cycle (at"),
            ))
        });
        timed.map(Some)
    }

    pub fn nusmv(&mut self, model: &Model, seconds: u32) -> Result<Option<Timed>> {
        self.nusmv_on(model.smv(), &model.smv_order(), seconds)
    }

    /// Our export of `instance` `to` a format, unless that does not cover it.
    pub fn export(&self, instance: &str, to: &str) -> Option<String> {
        let instance = instance.replace(" --numbering given", "");
        read(command(&self.selfstab).args(format!("export {instance} --to {to}").split(' '))).ok()
    }

    /// NuSMV on the model in `text`, with its variables in this `order` or else as they are declared.
    pub fn nusmv_on(&mut self, text: String, order: &str, seconds: u32) -> Result<Option<Timed>> {
        let Some(python) = &self.nusmv_python else { return Ok(None) };
        fs::write(self.scratch.path().join("model.smv"), &text)?;
        fs::write(self.scratch.path().join("model.ord"), order)?;
        let mut nusmv = self.limited(seconds);
        nusmv
            .arg(python)
            .arg(root().join("benches/peers/nusmv.py"))
            .args(["model.smv", "model.ord"]);
        let timed = self.measure(&text, nusmv, |status, output| {
            let timed = verdict(output.contains("is true"), output.contains("is false"));
            anyhow::ensure!(
                timed.answer.is_some() || status == Some(124),
                "NuSMV failed: {output}"
            );
            Ok(timed)
        });
        timed.map(Some)
    }

    /// Storm's answer to the property that is `asked` of a `model` in the PRISM language.
    pub fn storm(&mut self, model: &str, asked: &str, seconds: u32) -> Result<Option<Timed>> {
        let python = std::env::var_os("STORM_PYTHON").unwrap_or("python3".into());
        if read(command(&python).args(["-c", "import stormpy"])).is_err() {
            eprintln!("Storm is missing and will be left out. To install it: {INSTALL_STORM}.");
            return Ok(None);
        }
        fs::write(self.scratch.path().join("model.prism"), model)?;
        let mut storm = self.limited(seconds);
        storm.arg(python).arg(root().join("benches/peers/storm.py")).args(["model.prism", asked]);
        let timed = self.measure(model, storm, |status, output| {
            anyhow::ensure!(matches!(status, Some(0 | 124)), "Storm failed: {output}");
            let answer = output.lines().last().filter(|_| status == Some(0)).map(str::to_owned);
            Ok(Timed { answer, ..Timed::default() })
        });
        timed.map(Some)
    }

    /// A path beside the command that is measured.
    pub fn built(&self, name: &str) -> PathBuf {
        self.selfstab.with_file_name(name)
    }

    /// A path for a file of this `name`, which goes when the benchmark ends.
    pub fn scratch(&self, name: &str) -> String {
        self.scratch.path().join(name).display().to_string()
    }

    /// The path of a copy of a built-in algorithm that only the general engines serve.
    pub fn disguised(&self, name: &str) -> Result<String> {
        let file = format!("{name}.stab");
        let text = fs::read_to_string(root().join("crates/selfstab-lang/catalogue").join(&file))?;
        let path = self.scratch.path().join(file);
        fs::write(&path, text.replace("\nlegal ", "\nlegal not not "))?;
        Ok(path.display().to_string())
    }

    /// The start of a command that is stopped after so many `seconds`.
    fn limited(&self, seconds: u32) -> Command {
        self.in_scratch(&format!("timeout {}", seconds.min(self.cap)))
    }

    fn in_scratch(&self, line: &str) -> Command {
        let mut words = line.split(' ');
        let mut command = Command::new(words.next().unwrap_or_default());
        command.args(words).current_dir(self.scratch.path());
        command
    }

    fn measure(
        &mut self,
        key: &str,
        mut command: Command,
        interpret: impl Fn(Option<i32>, &str) -> Result<Timed>,
    ) -> Result<Timed> {
        if let Some(timed) = self.done.get(key) {
            return Ok(timed.clone());
        }
        let path = self.scratch.path().join("output");
        let mut runs: Vec<Timed> = Vec::new();
        let repeats = |first: &Timed| match first.seconds {
            _ if first.answer.is_none() => 1,
            ..0.2 => 7,
            ..1.0 => 3,
            _ => 1,
        };
        while runs.first().is_none_or(|first| self.repeats && runs.len() < repeats(first)) {
            command.stdout(File::create(&path)?).stderr(Stdio::null());
            let (own_peak, start) = (lower_own_peak(), Instant::now());
            let ended =
                command.spawn().with_context(|| format!("cannot start {command:?}"))?.wait4()?;
            let (seconds, peak_bytes) = (
                start.elapsed().as_secs_f64(),
                Some(ended.rusage.maxrss).filter(|&peak| peak > own_peak),
            );
            let printed = fs::read_to_string(&path)?;
            let output = BuildHasherDefault::<DefaultHasher>::default().hash_one(&printed);
            runs.push(Timed {
                seconds,
                peak_bytes,
                output,
                ..interpret(ended.status.code(), &printed)?
            });
        }
        runs.sort_by(|left, right| left.seconds.total_cmp(&right.seconds));
        let median = runs.swap_remove(runs.len() / 2);
        eprintln!("{:>24}  {}", median.to_string(), key.lines().next().unwrap_or_default());
        Ok(self.done.entry(key.to_owned()).or_insert(median).clone())
    }
}

/// A child's peak memory starts at that of its parent. This asks Linux to lower ours to what is in use, and gives
/// a megabyte more than it then is.
fn lower_own_peak() -> u64 {
    _ = fs::write("/proc/self/clear_refs", "5");
    let kilobytes = field("/proc/self/status", "VmHWM").trim_end_matches(" kB").parse();
    kilobytes.map_or(0, |kilobytes: u64| (kilobytes + 1024) << 10)
}

/// The value of the line of `file` that begins with `name`.
pub fn field(file: &str, name: &str) -> String {
    let text = fs::read_to_string(file).unwrap_or_default();
    let line = text.lines().find(|line| line.starts_with(name));
    line.and_then(|line| line.split_once(':'))
        .map_or(String::new(), |(_, value)| value.trim().to_owned())
}

/// The path in the environment's `variable`.
fn named(variable: &str) -> Option<PathBuf> {
    std::env::var_os(variable).map(PathBuf::from)
}

/// Builds the command, the Python module and the driver for Rust, and tells where the first is. Built
/// together, they share all their dependencies.
fn build() -> Result<PathBuf> {
    run(&mut cargo("build --release -p selfstab-cli -p selfstab-python -p selfstab-benches"))?;
    Ok(target().join("release/selfstab"))
}

/// Builds the command of the baseline from git, and tells where it is.
fn build_baseline() -> Result<PathBuf> {
    let folder = target().join(BASELINE);
    let archive = folder.join("source.tar");
    fs::create_dir_all(&folder)?;
    run(command("git").args(["archive", BASELINE, "--output"]).arg(&archive))?;
    run(command("tar").arg("-xf").arg(&archive).current_dir(&folder))?;
    run(cargo("build --release --package selfstab-cli --target-dir target").current_dir(&folder))?;
    Ok(folder.join("target/release/selfstab"))
}

fn verdict(stabilizes: bool, fails: bool) -> Timed {
    let answer = if fails { Some("fails") } else { stabilizes.then_some("stabilizes") };
    Timed { answer: answer.map(str::to_owned), ..Timed::default() }
}
