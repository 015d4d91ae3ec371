use std::{collections::HashMap, fs, path::PathBuf};

use redis::{Client, FromRedisValue, RedisResult};
use rustix::process::Signal;
use tempfile::TempDir;

use super::{Process, free_port, program, until};

pub const PASSWORD: &str = "p@ss/word";
/// As it stands in a URL.
pub const LOGIN: &str = ":p%40ss%2Fword@";

/// How to run a server. The default is a plain Redis with no password.
#[derive(Clone, Default)]
pub struct Flavour {
    pub valkey: bool,
    pub password: bool,
    /// The directory of [`super::Certificates`], to serve TLS on a second port.
    pub tls: Option<PathBuf>,
}

/// An outside Redis, as an operator would bring. It keeps nothing on disk unless told to `SAVE`.
pub struct Redis {
    pub process: Process,
    pub port: u16,
    pub tls_port: u16,
    flavour: Flavour,
    sentinel: bool,
    dir: TempDir,
}

impl Redis {
    pub async fn start() -> Self {
        Self::with(&Flavour::default(), "").await
    }

    /// `more` is added to its configuration file. With a `sentinel` line there, it is a Sentinel.
    pub async fn with(flavour: &Flavour, more: &str) -> Self {
        let (dir, port, tls_port) = (tempfile::tempdir().unwrap(), free_port(), free_port());
        let sentinel = more.contains("sentinel monitor");
        let mut config = format!("bind 127.0.0.1\nport {port}\n");
        if !sentinel {
            config += "save \"\"\nrepl-diskless-sync-delay 0\nenable-debug-command local\n";
        }
        if flavour.password {
            config += &format!("requirepass {PASSWORD}\n");
            config += &if sentinel { String::new() } else { format!("masterauth {PASSWORD}\n") };
        }
        if let Some(tls) = flavour.tls.as_deref().map(std::path::Path::display) {
            config += &format!(
                "tls-port {tls_port}\ntls-cert-file {tls}/server.pem\ntls-key-file {tls}/server.key\n\
                 tls-ca-cert-file {tls}/ca.pem\ntls-auth-clients no\ntls-replication yes\ntls-cluster yes\n"
            );
        }
        fs::write(dir.path().join("redis.conf"), config + more).unwrap();
        let process = spawn(&dir, flavour, sentinel);
        let this = Self { process, port, tls_port, flavour: flavour.clone(), sentinel, dir };
        this.await_answer().await;
        this
    }

    /// Kills it, and starts it again from its last `SAVE`: a failover that loses later writes.
    pub async fn restart(&mut self) {
        if self.process.status().is_none() {
            self.process.end_with(Signal::KILL).await;
        }
        self.process = spawn(&self.dir, &self.flavour, self.sentinel);
        self.await_answer().await;
    }

    /// Makes the next [`Self::restart`] come back empty.
    pub fn discard_save(&self) {
        let _ = fs::remove_file(self.dir.path().join("dump.rdb"));
    }

    /// Without TLS.
    pub fn url(&self) -> String {
        format!("redis://{}127.0.0.1:{}", self.flavour.login(), self.port)
    }

    /// The port that the product and other servers use.
    pub fn served_port(&self) -> u16 {
        if self.flavour.tls.is_some() { self.tls_port } else { self.port }
    }

    pub async fn ask<T: FromRedisValue>(&self, words: &[&str]) -> T {
        ask(&self.url(), words).await.unwrap()
    }

    /// Empty if it does not answer.
    pub async fn info(&self) -> HashMap<String, String> {
        let text: String = ask(&self.url(), &["INFO"]).await.unwrap_or_default();
        text.lines()
            .filter_map(|line| line.split_once(':'))
            .map(|(key, value)| (key.into(), value.into()))
            .collect()
    }

    pub async fn has(&self, field: &str, value: &str) -> bool {
        self.info().await.get(field).is_some_and(|found| found == value)
    }

    async fn await_answer(&self) {
        until("Redis answers", async || ask::<()>(&self.url(), &["PING"]).await.is_ok()).await;
    }
}

impl Flavour {
    fn login(&self) -> &'static str {
        if self.password { LOGIN } else { "" }
    }

    /// The product's URL for these servers. `kind` is empty, `+sentinel` or `+cluster`.
    pub fn url<'a>(&self, kind: &str, servers: impl IntoIterator<Item = &'a Redis>) -> String {
        let hosts = Vec::from_iter(
            servers.into_iter().map(|server| format!("127.0.0.1:{}", server.served_port())),
        );
        let scheme = if self.tls.is_some() { "rediss" } else { "redis" };
        format!("{scheme}{kind}://{}{}", self.login(), hosts.join(","))
    }
}

fn spawn(dir: &TempDir, flavour: &Flavour, sentinel: bool) -> Process {
    let mut command =
        Process::command(program(if flavour.valkey { "valkey-server" } else { "redis-server" }));
    command
        .current_dir(dir)
        .arg(dir.path().join("redis.conf"))
        .args(sentinel.then_some("--sentinel"));
    Process::spawn(&mut command, dir.path().join("log"))
}

pub async fn ask<T: FromRedisValue>(url: &str, words: &[&str]) -> RedisResult<T> {
    let config = redis::AsyncConnectionConfig::new().set_response_timeout(Some(super::PATIENCE));
    let mut connection =
        Client::open(url)?.get_multiplexed_async_connection_with_config(&config).await?;
    redis::cmd(words[0]).arg(&words[1..]).query_async(&mut connection).await
}
