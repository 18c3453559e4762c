//! The terminal, the pipes and the signals of one command.
//!
//! Invariant: the progress line shows only on a terminal, and never mixes with other output. The
//! first SIGINT or SIGTERM cancels the search, so that the command can print what it has.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use selfstab::{Cancel, Format, Limit, Limits, Progress, Warning};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag::{register_conditional_shutdown, register_usize};

use crate::status::{Failure, Status};

/// How often the progress line is redrawn and signals are looked for.
const TICK: Duration = Duration::from_millis(50);

/// A command that ends sooner than this shows no progress.
const QUIET: Duration = Duration::from_millis(300);

/// How long a command may take to wind up after a signal, before a further one ends it.
const GRACE: Duration = Duration::from_secs(1);

/// Where a command's output goes.
#[derive(Default)]
pub struct Console {
    /// The number of the signal last received, or 0.
    signal: Arc<AtomicUsize>,
    cancel: OnceLock<Cancel>,
    meter: Arc<Meter>,
    write_error: OnceLock<io::Error>,
}

impl Console {
    /// Limits that stop at a signal and show their progress. Until some are asked for, there is
    /// no work to keep, and a signal ends the process as usual.
    pub fn limits(&self) -> Limits {
        let limits = Limits::new().cancel_with(self.cancel.get_or_init(|| self.start_watching()));
        let (meter, is_watched) = (Arc::clone(&self.meter), io::stderr().is_terminal());
        let has_waited = AtomicBool::new(false);
        limits.on_progress(move |progress| {
            if is_watched {
                meter.update(progress);
            } else if progress.is_waiting() && !has_waited.swap(true, Ordering::Relaxed) {
                writeln!(io::stderr(), "note: {progress}").ok();
            }
        })
    }

    /// Writes a result. If that fails the command goes on, since it may have files to write.
    pub fn print(&self, text: &str) {
        let _hidden = self.meter.hide();
        let mut out = io::stdout().lock();
        if let Err(error) = out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
            self.write_error.get_or_init(|| error);
        }
    }

    /// Writes a line for the user, apart from the result.
    pub fn note(&self, line: &str) {
        let _hidden = self.meter.hide();
        // If standard error is gone, there is nowhere left to say so.
        writeln!(io::stderr(), "{}", line.trim_end()).ok();
    }

    /// Writes a result, and notes the limit that it stopped at if it is not going to the terminal.
    pub fn print_result(&self, text: &str, limit: Option<Limit>) {
        self.print(text);
        if let Some(limit) = limit.filter(|_| !io::stdout().is_terminal()) {
            self.note(&format!("note: stopped because {limit}"));
        }
    }

    /// Writes `warnings` apart from a result whose format has no place for them.
    pub fn warn_beside(&self, format: Format, warnings: &[Warning]) {
        for warning in warnings.iter().filter(|_| format == Format::Csv) {
            self.note(&format!("warning: {}", warning.message()));
        }
    }

    /// Reports what went wrong, if anything did, and gives the exit status.
    pub fn finish(self, outcome: Result<Status, Failure>) -> ExitCode {
        drop(self.meter.hide());
        let outcome = match self.write_error.get() {
            Some(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                self.note("note: the output was cut short by a closed pipe");
                outcome
            }
            Some(error) => outcome.and(Err(Failure::input(format!("standard output: {error}")))),
            None => outcome,
        };
        let status = outcome
            .inspect_err(|failure| self.note(&failure.report))
            .unwrap_or_else(|failure| failure.status);
        match self.signal.load(Ordering::Relaxed) {
            signal @ 1.. if status != Status::Defect => (128 + signal as u8).into(),
            _ => (status as u8).into(),
        }
    }

    /// Starts the thread that passes signals on to the search and redraws the progress line.
    fn start_watching(&self) -> Cancel {
        let cancel = Cancel::new();
        let (switch, signal, meter) = (cancel.clone(), self.signal.clone(), self.meter.clone());
        let impatient = Arc::new(AtomicBool::new(false));
        let arm = Arc::clone(&impatient);
        let watch = move || {
            let started = Instant::now();
            while signal.load(Ordering::Relaxed) == 0 {
                std::thread::sleep(TICK);
                if started.elapsed() >= QUIET {
                    meter.draw(started.elapsed());
                }
            }
            switch.cancel();
            std::thread::sleep(GRACE);
            arm.store(true, Ordering::Relaxed);
        };
        // Without the thread or a handler, a signal ends the process as usual.
        if std::thread::Builder::new().spawn(watch).is_ok() {
            for signal in [SIGINT, SIGTERM] {
                register_conditional_shutdown(signal, 128 + signal, impatient.clone()).ok();
                register_usize(signal, self.signal.clone(), signal as usize).ok();
            }
        }
        cancel
    }
}

/// The progress line. Searches only leave their latest report here, so they never wait for it.
#[derive(Default)]
struct Meter(Mutex<Line>);

#[derive(Default)]
struct Line {
    latest: Option<(String, u64, Option<u64>)>,
    bar: Option<ProgressBar>,
}

impl Meter {
    fn update(&self, progress: &Progress<'_>) {
        if let Ok(mut line) = self.0.try_lock() {
            line.latest = Some((progress.to_string(), progress.done(), progress.total()));
        }
    }

    fn draw(&self, elapsed: Duration) {
        let Ok(mut line) = self.0.lock() else { return };
        let Line { latest: Some((message, done, total)), bar } = &mut *line else { return };
        let template = match (*done, *total) {
            (_, Some(_)) => "{spinner} {elapsed_precise} [{bar:20}] {percent:>3}% {wide_msg}",
            (0, None) => "{spinner} {elapsed_precise} {wide_msg}",
            (_, None) => "{spinner} {elapsed_precise} {human_pos} {wide_msg}",
        };
        let bar = bar.get_or_insert_with(|| {
            ProgressBar::with_draw_target(None, ProgressDrawTarget::stderr()).with_elapsed(elapsed)
        });
        if let Ok(style) = ProgressStyle::with_template(template) {
            bar.set_style(style.progress_chars("=> "));
        }
        bar.set_message(message.replace(char::is_control, " "));
        bar.update(|state| {
            state.set_len(total.unwrap_or(0));
            state.set_pos(*done);
        });
    }

    /// Clears the line. It stays away while the guard lives, and until the next report.
    fn hide(&self) -> impl Sized {
        self.0.lock().map(|mut line| {
            if let Some(bar) = std::mem::take(&mut *line).bar {
                bar.finish_and_clear();
            }
            line
        })
    }
}
