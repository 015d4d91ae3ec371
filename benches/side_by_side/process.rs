//! Child processes, none of which outlives the runner.

use std::ffi::OsStr;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use rustix::process::{Pid, Signal, kill_process};

use crate::procfs;

const START_WITHIN: Duration = Duration::from_secs(30);
const STOP_WITHIN: Duration = Duration::from_secs(30);

/// Where a process and its children may run.
#[derive(Clone, Copy)]
pub enum Cores {
    First,
    Second,
    /// Free to move between the two, and kept off the rest of a larger machine.
    Both,
}

impl Cores {
    /// A command that the kernel also ends if the runner is killed.
    pub fn command(self, program: impl AsRef<OsStr>) -> Command {
        let list = match self {
            Self::First => "0",
            Self::Second => "1",
            Self::Both => "0,1",
        };
        let mut command = Command::new("setpriv");
        command.args(["--pdeathsig", "TERM", "taskset", "-c", list]).arg(program);
        command.stdin(Stdio::null());
        command
    }
}

/// A running child. Dropping it ends it.
pub struct Process {
    pub child: Child,
}

impl Process {
    pub fn spawn(command: &mut Command) -> Result<Self> {
        Ok(Self { child: command.spawn().with_context(|| format!("cannot start {command:?}"))? })
    }

    /// Starts a server and waits until it is `ready`.
    pub fn serve(command: &mut Command, ready: impl Fn() -> bool) -> Result<Self> {
        let mut server = Self::spawn(command.stdout(Stdio::null()))?;
        wait_until(START_WITHIN, || match server.child.try_wait()? {
            Some(status) => bail!("it ended with {status}"),
            None => Ok(ready()),
        })
        .with_context(|| format!("{command:?} did not become ready"))?;
        Ok(server)
    }

    pub fn pid(&self) -> Pid {
        Pid::from_child(&self.child)
    }

    fn has_ended(&mut self) -> bool {
        !matches!(self.child.try_wait(), Ok(None))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Once a child is reaped, its id may be someone else's.
        if self.has_ended() {
            return;
        }
        let _ = kill_process(self.pid(), Signal::TERM);
        if wait_until(STOP_WITHIN, || Ok(self.has_ended())).is_err() {
            for pid in procfs::family(self.pid()) {
                let _ = kill_process(pid, Signal::KILL);
            }
            let _ = self.child.wait();
        }
    }
}

/// Runs a command that must succeed, and returns what it printed.
pub fn run(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot start {command:?}"))?;
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|out| String::from_utf8_lossy(out));
    ensure!(output.status.success(), "{command:?} ended with {}\n{stdout}{stderr}", output.status);
    Ok(stdout.trim().to_owned())
}

pub fn wait_until(limit: Duration, mut done: impl FnMut() -> Result<bool>) -> Result<()> {
    let start = now();
    while !done()? {
        ensure!(start.elapsed() < limit, "gave up after {limit:?}");
        sleep(Duration::from_millis(100));
    }
    Ok(())
}

#[expect(clippy::disallowed_methods, reason = "other processes run on the real clock")]
pub fn now() -> Instant {
    Instant::now()
}
