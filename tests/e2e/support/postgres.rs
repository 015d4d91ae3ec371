use std::{
    fs::{self, Permissions},
    os::unix::fs::PermissionsExt,
    path::Path,
    process::Command,
};

use rustix::process::{Pid, Signal, geteuid, kill_process};
use sqlx::{AnyConnection, AssertSqlSafe, Connection, Executor};
use tempfile::TempDir;

use super::{Certificates, Process, free_port, program, until};

/// A server of the test's own.
pub struct Postgres {
    pub process: Option<Process>,
    pub port: u16,
    dir: TempDir,
}

impl Postgres {
    pub async fn start() -> Self {
        let dir =
            tempfile::Builder::new().permissions(Permissions::from_mode(0o700)).tempdir().unwrap();
        hand_over(dir.path());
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

    /// From then on it takes no connection without TLS and `password`.
    pub async fn require_tls(&mut self, certificates: &Certificates, password: &str) {
        let alter = format!("ALTER USER flashgate PASSWORD '{password}'");
        AnyConnection::connect(&self.url())
            .await
            .unwrap()
            .execute(AssertSqlSafe(alter))
            .await
            .unwrap();
        let data = self.dir.path().join("data");
        for (from, to) in [("server.pem", "server.crt"), ("server.key", "server.key")] {
            fs::copy(certificates.dir().join(from), data.join(to)).unwrap();
            hand_over(&data.join(to));
        }
        fs::write(data.join("postgresql.auto.conf"), "ssl = on\n").unwrap();
        fs::write(data.join("pg_hba.conf"), "hostssl all all 127.0.0.1/32 scram-sha-256\n")
            .unwrap();
        self.process.as_ref().unwrap().signal(Signal::HUP);
        until("PostgreSQL wants a password", async || {
            AnyConnection::connect(&self.url()).await.is_err()
        })
        .await;
    }

    /// As a crash would: with no checkpoint, and no goodbye to its clients.
    pub async fn crash(&mut self) {
        self.process.take().unwrap().end_with(Signal::QUIT).await;
    }

    /// Stops the server and each of its backends, and returns them all.
    pub fn freeze(&self) -> Vec<Pid> {
        let server = self.process.as_ref().unwrap();
        server.signal(Signal::STOP);
        let mut family = server.children();
        family.iter().for_each(|&backend| _ = kill_process(backend, Signal::STOP));
        family.push(server.pid());
        family
    }

    /// `kill -9` of the server and each of its backends.
    pub async fn kill(&mut self) {
        let family = self.freeze();
        family.iter().for_each(|&pid| _ = kill_process(pid, Signal::KILL));
        self.process = None;
        // A new server refuses to start while any of them has the old one's shared memory.
        let has_memory = |pid: &Pid| {
            fs::read(format!("/proc/{}/maps", pid.as_raw_pid())).is_ok_and(|maps| !maps.is_empty())
        };
        until("the backends are gone", async || !family.iter().any(has_memory)).await;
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

fn hand_over(path: &Path) {
    if geteuid().is_root() {
        std::os::unix::fs::chown(path, Some(NOBODY), Some(NOBODY)).unwrap();
    }
}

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
