//! The instances of other people's algorithms. Their files are in `benches/corpus`, or are built in.

use anyhow::Result;

use super::tools::{Timed, Tools};
use crate::shell::root;

/// An algorithm with its flags, and the measure that is asked for. Without one, the verdict is.
#[derive(Clone, Copy)]
pub struct Instance(pub &'static str, pub &'static str);

/// Algorithms as papers have them: several variables a machine, identifiers, large domains, dense graphs.
pub const TWELVE: &[Instance] = &[
    Instance("dijkstra-copies -n 6 -k 11", ""),
    Instance("election --graph path -n 4 --demon distributed", ""),
    Instance("election --graph path -n 3 --demon distributed", "rounds"),
    Instance("dfs-tree --graph cycle -n 5 --demon distributed --numbering given", ""),
    Instance("reset-unison --graph cycle -n 5 --demon distributed", "rounds"),
    Instance("centers --graph binary-tree -n 8", "moves"),
    Instance("ranking --graph complete -n 11", ""),
    Instance("hsu-huang --graph complete -n 9", "moves"),
    Instance("grundy --graph petersen", "rounds"),
    Instance("matching-ids --graph connected -n 5 --demon distributed", "moves"),
    Instance("two-layers -n 6 --demon distributed", "rounds"),
    Instance("random-colouring --graph petersen -k 4 --demon distributed", "steps"),
];

/// Further algorithms, which also played a part in tuning.
pub const FURTHER: &[Instance] = &[
    Instance("reset-tree --graph path -n 6 --demon distributed --numbering given", ""),
    Instance("error-tree --graph cycle -n 8", "moves"),
    Instance("dominating --graph complete -n 12", "moves"),
    Instance("two-colouring --graph cycle -n 10 --demon distributed", "rounds"),
    Instance("cooperative-reset --graph path -n 5 --demon distributed", "rounds"),
    Instance("prime-election -n 13", ""),
    Instance("clustering --graph binary-tree -n 10 --demon distributed --numbering given", "steps"),
    Instance("widest-path --graph cycle -n 9 --demon distributed --numbering given", ""),
    Instance("total-dominating --graph complete -n 7 --numbering given", "moves"),
    Instance("register-tree --graph cycle -n 9 --demon distributed --numbering given", ""),
    Instance("medians --graph binary-tree -n 14 --demon distributed", "rounds"),
    Instance("oriented-colouring --graph star -n 10 --numbering given", "moves"),
    Instance("colouring-ids --graph cycle -n 7 --demon distributed", "steps"),
    Instance("shortest-paths --graph cycle -n 9 --demon distributed --numbering given", ""),
    Instance("uniform-token -n 7", ""),
    Instance(
        "weighted-matching --graph path -n 28 --demon distributed --numbering given",
        "rounds",
    ),
    Instance("level-tree --graph cycle -n 7 --demon distributed --numbering given", "rounds"),
    Instance("tail-unison --graph cycle -n 10 --demon distributed", ""),
    Instance("two-packing --graph cycle -n 14 --numbering given", "moves"),
    Instance("tree-sizes --graph binary-tree -n 7", "moves"),
    Instance("sync-dominating --graph grid:3x4 --demon synchronous --numbering given", "steps"),
    Instance("unfriendly --graph grid:4x5", "rounds"),
    Instance("link-colouring --graph binary-tree -n 63 --demon distributed --numbering given", ""),
    Instance("alternator --graph cycle -n 14 --demon distributed --numbering given", ""),
];

/// Algorithms that were written down after the engines, and played no part in choosing their methods. Each has the least size
/// of those tried at which the baseline took about two seconds or more.
pub const UNSEEN: &[Instance] = &[
    Instance("aggregate --graph binary-tree -n 8 --demon distributed --numbering given", "moves"),
    Instance("sync-matching --graph grid:4x4 --demon synchronous --numbering given", "steps"),
    Instance("two-dominating --graph grid:6x6", ""),
    Instance("capped-tree --graph cycle -n 14 --demon distributed --numbering given", "rounds"),
    Instance("tree-waves --graph binary-tree -n 80 --numbering given", ""),
    Instance("largest-first --graph grid:5x5 --demon distributed --numbering given", "rounds"),
    Instance("tree-election --graph binary-tree -n 8", "moves"),
    Instance("min-unison --graph cycle -n 6 --demon distributed", ""),
];

/// Larger instances of the twelve, each with the seconds in which it ought to be decided.
pub const SIZES: &[(Instance, u32)] = &[
    (Instance("dijkstra-copies -n 12 -k 23", ""), 10),
    (Instance("ranking --graph complete -n 12", ""), 10),
    (Instance("election --graph path -n 5 --demon distributed", ""), 60),
];

/// Rings and chains with few variables.
pub const TEXTBOOK: &[Instance] = &[
    Instance("six-state -n 20", ""),
    Instance("five-state -n 20", ""),
    Instance("three-state-csz -n 120", ""),
    Instance("dijkstra-k -n 33 -k 33", ""),
    Instance("bfs-chain -n 9 --demon distributed", ""),
    Instance("least-id -n 5 --demon distributed", ""),
    Instance("wide-views -n 3", ""),
    Instance("one-at-a-time -n 11 -l 3 -k 62", ""),
    Instance("one-at-a-time -n 13 -l 3 -k 40", ""),
    Instance("match-three -n 28", "steps"),
    Instance("bfs-chain -n 7 --demon distributed", "moves"),
    Instance("matching -n 12", "rounds"),
    Instance("pif-chain -n 40", "rounds"),
];

/// The limit on a run of the twelve, and on any run of ours that has no other.
pub const SECONDS: u32 = 25;

/// `instance`, with a path for its first word if that is a file of the corpus.
pub fn arguments(instance: &str) -> String {
    let (name, rest) = instance.split_once(' ').unwrap_or((instance, ""));
    let path = format!("benches/corpus/{name}.stab");
    format!("{} {rest}", if root().join(&path).exists() { &path } else { name })
        .trim_end()
        .to_owned()
}

/// The command that asks for `measure`, or else for the verdict, and the field with the answer.
pub fn question(instance: &str, measure: &str) -> (String, String) {
    match measure {
        "" => (format!("check {}", arguments(instance)), "/verdict".into()),
        _ => (format!("time {} --measure {measure}", arguments(instance)), format!("/{measure}")),
    }
}

impl Instance {
    /// How a table shows it.
    pub fn name(self) -> String {
        format!("`{}`{}{}", self.0, if self.1.is_empty() { "" } else { ", " }, self.1)
    }

    /// The question of its verdict alone.
    pub fn verdict(self) -> Self {
        Self(self.0, "")
    }

    /// Runs it with so many `threads`, in 4 GB.
    pub fn run(self, tools: &mut Tools, threads: u32, seconds: u32) -> Result<Timed> {
        let (command, field) = question(self.0, self.1);
        tools.selfstab(&format!("{command} --threads {threads} --memory 4G"), &field, seconds)
    }

    /// The same for the baseline, with one thread and any memory.
    pub fn run_baseline(self, tools: &mut Tools, seconds: u32) -> Result<Timed> {
        let (command, field) = question(&self.0.replace(" --numbering given", ""), self.1);
        tools.baseline(&format!("{command} --threads 1"), &field, seconds)
    }
}
