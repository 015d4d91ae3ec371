use std::{fs::Permissions, os::unix::fs::PermissionsExt, process::Command};

use rustix::process::{Signal, geteuid};
use sqlx::{AnyConnection, Connection};
use tempfile::TempDir;

use super::{Process, free_port, program, until};

/// A server of the test's own.
pub struct Postgres {
    process: Option<Process>,
    dir: TempDir,
    port: u16,
}

impl Postgres {
    pub async fn start() -> Self {
        let dir =
            tempfile::Builder::new().permissions(Permissions::from_mode(0o700)).tempdir().unwrap();
        if geteuid().is_root() {
            std::os::unix::fs::chown(&dir, Some(NOBODY), Some(NOBODY)).unwrap();
        }
        let mut this = Self { process: None, dir, port: free_port() };
        let options =
            ["--no-sync", "--auth=trust", "--username=flashgate", "--encoding=UTF8", "--no-locale"];
        let made = this.command("initdb").args(options).output().unwrap();
        assert!(made.status.success(), "{}", String::from_utf8_lossy(&made.stderr));
        this.restart().await;
        this
    }

    /// PostgreSQL refuses to run as root.
    fn command(&self, name: &str) -> Command {
        let mut command = Command::new("setpriv");
        if geteuid().is_root() {
            command.args([
                format!("--reuid={NOBODY}"),
                format!("--regid={NOBODY}"),
                "--clear-groups".into(),
            ]);
        }
        command.args(["--pdeathsig", "QUIT"]).arg(program(name));
        command.current_dir(&self.dir).args(["-D", "data"]);
        command
    }

    pub fn url(&self) -> String {
        format!("postgres://flashgate@127.0.0.1:{}/postgres", self.port)
    }

    /// As a crash would: with no checkpoint, and no goodbye to its clients.
    pub async fn crash(&mut self) {
        self.process.take().unwrap().end_with(Signal::QUIT).await;
    }

    pub async fn restart(&mut self) {
        let mut command = self.command("postgres");
        command.args(["-p", &self.port.to_string(), "-h", "127.0.0.1", "-k", ""]);
        self.process = Some(Process::spawn(&mut command, self.dir.path().join("log")));
        until("PostgreSQL answers", async || AnyConnection::connect(&self.url()).await.is_ok())
            .await;
    }
}

const NOBODY: u32 = 65534;

impl Drop for Postgres {
    /// Killing it outright would leave its shared memory behind.
    fn drop(&mut self) {
        if let Some(process) = &mut self.process {
            process.signal(Signal::QUIT);
            while process.status().is_none() {
                std::thread::sleep(std::time::Duration::from_millis(5));
            }
        }
    }
}
