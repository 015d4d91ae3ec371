//! A PostgreSQL of the runner's own, with every setting at its default.

use std::fs;
use std::os::unix::fs::chown;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use rustix::process::geteuid;
use tempfile::TempDir;

use crate::process::{self, Cores, Process};
use crate::{Settings, http};

const NOBODY: u32 = 65534;

pub struct Postgres {
    pub url: String,
    // Dropped in this order.
    _server: Process,
    _dir: TempDir,
}

impl Postgres {
    pub fn start(settings: &Settings) -> Result<Self> {
        let dir = settings.scratch()?;
        if geteuid().is_root() {
            chown(&dir, Some(NOBODY), Some(NOBODY))?;
        }
        let options = ["--auth=trust", "--username=flashgate", "--encoding=UTF8", "--no-locale"];
        process::run(command("initdb", dir.path()).args(["-D", "data"]).args(options))?;

        let [address, _] = http::free_addresses()?;
        let url = format!("postgres://flashgate@{address}/postgres");
        let mut serve = command("postgres", dir.path());
        serve.args(["-D", "data", "-h", "127.0.0.1", "-k", "", "-p", &address.port().to_string()]);
        let server = Process::serve(serve.arg("--log_min_messages=panic"), || {
            process::run(command("pg_isready", dir.path()).args(["-d", &url])).is_ok()
        })?;
        Ok(Self { url, _server: server, _dir: dir })
    }
}

/// PostgreSQL refuses to run as root, and a change of user clears the parent-death signal.
fn command(name: &str, dir: &Path) -> Command {
    let mut command = Cores::Both.command("setpriv");
    if geteuid().is_root() {
        command.args([
            &format!("--reuid={NOBODY}"),
            &format!("--regid={NOBODY}"),
            "--clear-groups",
        ]);
    }
    command.args(["--pdeathsig", "QUIT"]).arg(program(name)).current_dir(dir);
    command
}

/// Debian keeps the server's programs off `PATH`.
fn program(name: &str) -> PathBuf {
    let versions = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    let found = versions.map(|version| version.path().join("bin").join(name));
    found.filter(|path| path.is_file()).max().unwrap_or_else(|| name.into())
}
