//! Prints the median seconds of one call from Rust: `commands COMMAND SUBJECT [N K]`. `commands.py` is its twin.

#![allow(clippy::print_stdout)]

use std::time::{Duration, Instant};

use selfstab::{Algorithm, Error, Limits, Options, Params, Scenario, Sweep, TimeUnit};

const MOST_CALLS: usize = 101;
const ENOUGH: Duration = Duration::from_millis(500);

fn call(command: &str, subject: &str, sizes: &[String]) -> Result<(), Error> {
    if command == "verify" {
        return selfstab::verify_file(subject, &Limits::new()).map(drop);
    }
    let (algorithm, options) = (&Algorithm::builtin(subject)?, &Options::new());
    let named = ["n", "k"].into_iter().zip(sizes);
    let params = &named.fold(Params::new(), |all, (name, values)| all.set(name, values.as_str()));
    match command {
        "check" => selfstab::check(algorithm, params, options).map(drop),
        "time" => selfstab::time(algorithm, params, TimeUnit::ALL, options).map(drop),
        "min-k" => selfstab::min_k(algorithm, params, options).map(drop),
        "table" => selfstab::table(algorithm, params, &Sweep::new(), options).map(drop),
        "prove" => selfstab::prove(algorithm, params, options).map(drop),
        "simulate" => selfstab::simulate(algorithm, params, &Scenario::new(), options).map(drop),
        _ => panic!("there is no command `{command}`"),
    }
}

fn main() -> Result<(), Error> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [command, subject, sizes @ ..] = &arguments[..] else {
        panic!("give a command and its subject")
    };
    let mut times = Vec::new();
    while times.len() < MOST_CALLS && times.iter().sum::<Duration>() < ENOUGH {
        let started = Instant::now();
        call(command, subject, sizes)?;
        times.push(started.elapsed());
    }
    times.sort_unstable();
    println!("{}", times[times.len() / 2].as_secs_f64());
    Ok(())
}
