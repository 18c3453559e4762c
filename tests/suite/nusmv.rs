//! The SMV export, run through NuSMV: it must reach the verdict that the engines reach.
//!
//! It needs `NuSMV` on the path, or in `NUSMV_PYTHON` a Python that has pynusmv.

use std::io::Write;
use std::process::Command;

use selfstab::{Algorithm, Demon, ExportFormat, Fairness, Options, Params, Verdict};

const THROUGH_PYTHON: &str = "import sys, pynusmv
from pynusmv_lower_interface.nusmv.cmd import cmd
pynusmv.init.init_nusmv()
for it in ['set input_file ' + sys.argv[1], 'unset counter_examples', 'go', 'check_property']:
    cmd.Cmd_CommandExecute(it)";

/// What NuSMV prints.
fn nusmv(model: &str) -> String {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(model.as_bytes()).unwrap();
    let output = match std::env::var_os("NUSMV_PYTHON") {
        Some(python) => Command::new(python).args(["-c", THROUGH_PYTHON]).arg(file.path()).output(),
        None => Command::new("NuSMV").arg(file.path()).output(),
    };
    String::from_utf8_lossy(&output.unwrap().stdout).into_owned()
}

#[test]
#[ignore = "needs NuSMV"]
fn nusmv_agrees_under_every_demon_and_fairness() {
    let instances = [
        ("alg2", Params::new().n(4).l(2).k(5)),
        ("alg3", Params::new().n(3).l(2).k(5)),
        ("matching", Params::new().n(4)),
        ("dijkstra-4", Params::new().n(4)),
        ("hsu-huang", Params::new().graph(selfstab::Graphs::load("complete").unwrap()).n(3)),
        ("turau", Params::new().graph(selfstab::Graphs::load("star").unwrap()).n(4)),
        ("colouring", Params::new().n(4).k(3)),
    ];
    for (name, params) in instances {
        for (&demon, &fairness) in
            Demon::ALL.iter().flat_map(|it| Fairness::ALL.iter().map(move |fair| (it, fair)))
        {
            let (algorithm, options) =
                (Algorithm::builtin(name).unwrap(), Options::new().demon(demon).fairness(fairness));
            let output =
                nusmv(&selfstab::export(&algorithm, &params, ExportFormat::Smv, &options).unwrap());
            let verdict = selfstab::check(&algorithm, &params, &options).unwrap().verdict();
            let [holding, broken] = ["is true", "is false"].map(|it| output.matches(it).count());
            assert!(holding + broken >= 5, "{output}");
            assert_eq!(
                broken > 0,
                verdict == Verdict::Fails,
                "{name}, {demon}, {fairness}: {output}"
            );
        }
    }
}

#[test]
#[ignore = "needs NuSMV"]
fn nusmv_lets_neighbours_write_a_shared_variable() {
    for (value, broken) in [("x[i]", 0), ("0", 1)] {
        let text = format!(
            "chain 3\nshared var x in 0..2\nmachine 2 {{}}\nlegal x[0] <= x[1] and x[1] <= x[2]\n\
            machine i in 0..1 {{ x[i] > x[i+1] -> x[i+1] := {value} }}"
        );
        let algorithm = Algorithm::from_source("mine", &text).unwrap();
        let model =
            selfstab::export(&algorithm, &Params::new(), ExportFormat::Smv, &Options::new())
                .unwrap();
        let output = nusmv(&model);
        assert_eq!(
            ["is true", "is false"].map(|it| output.matches(it).count()),
            [5 - broken, broken],
            "{output}"
        );
    }
}
