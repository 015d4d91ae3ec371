//! What the kernel knows about a process and the machine.

use std::fs;
use std::ops::{Add, Sub};

use anyhow::{Context, Result};
use rustix::param::clock_ticks_per_second;
use rustix::process::Pid;

/// Processor time, in seconds.
#[derive(Clone, Copy, Default)]
pub struct Cpu {
    pub user: f64,
    pub total: f64,
}

impl Cpu {
    /// Spent so far by `root` and its descendants, such as nginx's worker or a private Redis.
    pub fn of_family(root: Pid) -> Result<Self> {
        family(root).into_iter().try_fold(Self::default(), |sum, pid| Ok(sum + stat(pid)?.cpu))
    }
}

impl Add for Cpu {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { user: self.user + other.user, total: self.total + other.total }
    }
}

impl Sub for Cpu {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { user: self.user - other.user, total: self.total - other.total }
    }
}

/// `root` and its living descendants.
pub fn family(root: Pid) -> Vec<Pid> {
    let processes = fs::read_dir("/proc").into_iter().flatten().flatten();
    let children = processes
        .filter_map(|entry| Pid::from_raw(entry.file_name().to_str()?.parse().ok()?))
        .filter(|&pid| stat(pid).is_ok_and(|stat| stat.parent == Some(root)));
    children.flat_map(family).chain([root]).collect()
}

pub fn resident_bytes(pid: Pid) -> Result<u64> {
    bytes(&format!("/proc/{pid}/status"), "VmRSS")
}

pub fn peak_resident_bytes(pid: Pid) -> Result<u64> {
    bytes(&format!("/proc/{pid}/status"), "VmHWM")
}

pub fn memory_bytes() -> Result<u64> {
    bytes("/proc/meminfo", "MemTotal")
}

pub fn processor() -> Result<String> {
    entry("/proc/cpuinfo", "model name")
}

struct Stat {
    parent: Option<Pid>,
    cpu: Cpu,
}

fn stat(pid: Pid) -> Result<Stat> {
    let line = fs::read_to_string(format!("/proc/{pid}/stat"))?;
    // Fields are numbered as in proc(5). The second, the name, may hold spaces and parentheses.
    let (_, from_third) = line.rsplit_once(") ").context("no name in stat")?;
    let field = |number: usize| -> Result<i32> {
        Ok(from_third.split(' ').nth(number - 3).context("stat is too short")?.parse()?)
    };
    let seconds = |ticks: i32| f64::from(ticks) / clock_ticks_per_second() as f64;
    // Reaped children count too: Redis rewrites its log in one.
    let user = seconds(field(14)? + field(16)?);
    let system = seconds(field(15)? + field(17)?);
    Ok(Stat { parent: Pid::from_raw(field(4)?), cpu: Cpu { user, total: user + system } })
}

fn bytes(file: &str, key: &str) -> Result<u64> {
    Ok(entry(file, key)?.trim_end_matches(" kB").parse::<u64>()? * 1024)
}

fn entry(file: &str, key: &str) -> Result<String> {
    fs::read_to_string(file)?
        .lines()
        .filter_map(|line| line.split_once(':'))
        .find_map(|(name, value)| (name.trim() == key).then(|| value.trim().to_owned()))
        .with_context(|| format!("no {key} in {file}"))
}
