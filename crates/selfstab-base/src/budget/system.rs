//! How much memory the system leaves this process.
//!
//! Some limits count the memory that is in use: the computer's own, those of control groups, and
//! `ulimit -m`. `ulimit -v` and `ulimit -d` count all that is mapped, even if it is never touched.

use std::cell::Cell;
use std::fs::read_to_string;
use std::path::Path;
use std::time::{Duration, Instant};

/// What a thread maps under `ulimit -d`: its stack.
pub(super) const STACK: u64 = 8 << 20;

/// What it maps under `ulimit -v`, where the arena that glibc's allocator gives it counts too.
const STACK_AND_ARENA: u64 = STACK + (64 << 20);

/// What a search may take.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Room {
    pub memory: u64,
    pub threads: usize,
}

impl Room {
    pub(crate) fn now() -> Self {
        Self::within(free_memory(), &Ulimits::now())
    }

    /// Nine tenths of the least that is left. Half of what can be mapped is set aside for threads, and
    /// each that is allowed may be two: one that leads a search, and one of its pool.
    fn within(free: Option<u64>, ulimits: &Ulimits) -> Self {
        let least = [free, ulimits.resident, ulimits.mappable().map(|bytes| bytes / 2)];
        let threads = [(ulimits.address_space, STACK_AND_ARENA), (ulimits.data, STACK)]
            .into_iter()
            .filter_map(|(left, each)| usize::try_from(left? / 2 / (2 * each)).ok());
        Self {
            memory: least.into_iter().flatten().min().map_or(u64::MAX / 2, |bytes| bytes / 10 * 9),
            threads: threads.min().unwrap_or(usize::MAX).max(1),
        }
    }
}

/// What the computer and the control groups have left. Asking takes as long as a small check, so
/// calls that follow each other closely share one answer.
fn free_memory() -> Option<u64> {
    const FRESH: Duration = Duration::from_millis(20);
    thread_local!(static LATEST: Cell<Option<(Instant, Option<u64>)>> = const { Cell::new(None) });
    if let Some((_, free)) = LATEST.get().filter(|(asked, _)| asked.elapsed() < FRESH) {
        return free;
    }
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    let in_computer = Some(system.available_memory()).filter(|&bytes| bytes > 0);
    let in_groups = left_in_groups(Path::new("/sys/fs/cgroup"), &own("cgroup"));
    let free = in_computer.into_iter().chain(in_groups).min();
    LATEST.set(Some((Instant::now(), free)));
    free
}

/// How many more bytes `ulimit -v` and `ulimit -d` let this process map, if either is set.
pub fn mappable_memory() -> Option<u64> {
    Ulimits::now().mappable()
}

/// What is left under each of the process's own limits, where that is set.
struct Ulimits {
    address_space: Option<u64>,
    data: Option<u64>,
    resident: Option<u64>,
}

impl Ulimits {
    fn now() -> Self {
        Self::parse(&own("limits"), || own("status"))
    }

    fn parse(limits: &str, status: impl Fn() -> String) -> Self {
        let left = |limit, usage| {
            let limit = field(limits, limit)?;
            Some(limit.saturating_sub(1024 * field(&status(), usage).unwrap_or(0)))
        };
        Self {
            address_space: left("Max address space", "VmSize:"),
            data: left("Max data size", "VmData:"),
            resident: left("Max resident set", "VmRSS:"),
        }
    }

    fn mappable(&self) -> Option<u64> {
        self.address_space.into_iter().chain(self.data).min()
    }
}

/// The least that is left in the process's own control group or any above it. Slurm and systemd
/// set their limits there, and sysinfo reads only the root.
fn left_in_groups(root: &Path, membership: &str) -> Option<u64> {
    let in_hierarchy = |line: &str| {
        let (controllers, path) = line.split_once(':')?.1.split_once(':')?;
        let is_version_2 = controllers.is_empty();
        if !is_version_2 && !controllers.split(',').any(|name| name == "memory") {
            return None;
        }
        let left = |group: &Path| {
            let group = root.join(controllers).join(group);
            let read = |file| read_to_string(group.join(file)).unwrap_or_default();
            let usage = read("memory.stat");
            let (limits, used) = if is_version_2 {
                // Past `memory.high` a process is not killed, but slowed almost to a halt.
                ([field(&read("memory.max"), ""), field(&read("memory.high"), "")], "anon ")
            } else {
                // The second covers the groups above, which a container does not show.
                let inherited = field(&usage, "hierarchical_memory_limit ");
                ([field(&read("memory.limit_in_bytes"), ""), inherited], "total_rss ")
            };
            // Without a limit, version 1 has a number near 2⁶³, and version 2 a word.
            let limit = limits.into_iter().flatten().min().filter(|&bytes| bytes < 1 << 62)?;
            Some(limit.saturating_sub(field(&usage, used).unwrap_or(0)))
        };
        Path::new(path.trim_start_matches('/')).ancestors().filter_map(left).min()
    };
    membership.lines().filter_map(in_hierarchy).min()
}

/// A file in which Linux describes this process. It is empty on other systems.
fn own(file: &str) -> String {
    read_to_string(Path::new("/proc/self").join(file)).unwrap_or_default()
}

/// The number after `name`, on the first line of `text` that starts with it.
fn field(text: &str, name: &str) -> Option<u64> {
    text.lines().find_map(|line| line.strip_prefix(name))?.split_whitespace().next()?.parse().ok()
}

#[test]
fn the_least_limit_counts_from_the_own_group_upward() {
    let root = tempfile::tempdir().unwrap();
    for (file, text) in [
        ("slurm/memory.max", "9000\n"),
        ("slurm/job/memory.max", "5000\n"),
        ("slurm/job/memory.high", "max\n"),
        ("slurm/job/memory.stat", "anon_thp 7\nanon 1000\nfile 3000\n"),
        ("slurm/job/step/memory.max", "max\n"),
        ("slurm/throttled/memory.max", "max\n"),
        ("slurm/throttled/memory.high", "3000\n"),
        ("other/memory.max", "10\n"),
        ("memory/memory.limit_in_bytes", "9223372036854771712\n"),
        ("memory/memory.stat", "hierarchical_memory_limit 9223372036854771712\n"),
        ("memory/unit/memory.limit_in_bytes", "700\n"),
        ("memory/unit/memory.stat", "rss 1\ntotal_rss 200\n"),
        ("memory/container/memory.limit_in_bytes", "9223372036854771712\n"),
        ("memory/container/memory.stat", "hierarchical_memory_limit 400\ntotal_rss 100\n"),
    ] {
        let file = root.path().join(file);
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(file, text).unwrap();
    }
    let left = |membership| left_in_groups(root.path(), membership);
    assert_eq!(left("0::/slurm/job/step\n"), Some(4000));
    assert_eq!(left("0::/slurm/throttled\n"), Some(3000));
    assert_eq!(left("5:cpu:/other\n4:memory:/unit/inner\n0::/\n"), Some(500));
    assert_eq!(left("4:memory:/container\n"), Some(300));
    assert_eq!(left("4:memory:/\n0::/\n"), None);
}

#[test]
fn each_ulimit_counts_beyond_what_is_taken() {
    let room = |name: &str, megabytes: u64| {
        let limits = format!("{name}  {}  unlimited  bytes\n", megabytes << 20);
        let status = || "VmSize:\t 102400 kB\nVmRSS:\t 10240 kB\nVmData:\t 20480 kB\n".to_owned();
        let Room { memory, threads } =
            Room::within(Some(1 << 40), &Ulimits::parse(&limits, status));
        (memory >> 20, threads)
    };
    assert_eq!(room("Max address space", 1100), (450, 3));
    assert_eq!(room("Max address space", 50), (0, 1));
    assert_eq!(room("Max data size", 220), (90, 6));
    assert_eq!(room("Max resident set", 110), (90, usize::MAX));
}
