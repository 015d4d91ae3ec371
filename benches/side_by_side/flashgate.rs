//! Flashgate, driven as an operator would: by its commands and its metrics.

use std::net::SocketAddr;
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use tempfile::TempDir;

use crate::process::{self, Cores, Process};
use crate::procfs::{self, Cpu};
use crate::wrk::Paths;
use crate::{Settings, http};

const OFFER: &str = "bench";
const DRAIN_WITHIN: Duration = Duration::from_secs(300);

/// A fresh configuration and `data_dir`, shared by the nodes started from it.
pub struct Installation<'a> {
    settings: &'a Settings,
    dir: TempDir,
    backlog: Option<u64>,
}

impl<'a> Installation<'a> {
    pub fn init(settings: &'a Settings) -> Result<Self> {
        let installation = Self { settings, dir: settings.scratch()?, backlog: None };
        process::run(installation.program(Cores::Both).arg("init").arg(installation.dir.path()))?;
        Ok(installation)
    }

    /// Lets so many orders wait for a worker before purchases are refused.
    pub fn with_backlog(self, orders: u64) -> Self {
        Self { backlog: Some(orders), ..self }
    }

    /// The first node owns the private Redis, so it must be the last to be dropped.
    pub fn serve(&self, cores: Cores, options: &[&str]) -> Result<Node<'_>> {
        let [public, admin] = http::free_addresses()?;
        let mut serve = self.command(cores, admin, &["serve"]);
        serve.args(options).env("FLASHGATE_LISTEN", public.to_string());
        serve.envs(self.backlog.map(|orders| ("FLASHGATE_LIMITS__BACKLOG", orders.to_string())));
        let process = Process::serve(&mut serve, || {
            http::request(admin, "GET", "/readyz").is_ok_and(|reply| reply.status == 200)
        })?;
        Ok(Node { url: format!("http://{public}"), installation: self, process, public, admin })
    }

    fn command(&self, cores: Cores, admin: SocketAddr, args: &[&str]) -> Command {
        let mut command = self.program(cores);
        command.args(args).arg("--config").arg(self.dir.path().join("flashgate.toml"));
        command.env("FLASHGATE_ADMIN__LISTEN", admin.to_string());
        command
    }

    fn program(&self, cores: Cores) -> Command {
        let mut command = cores.command(&self.settings.flashgate);
        // A setting from the caller's shell could point the load at real storage.
        for (name, _) in env::vars_os() {
            if name.to_string_lossy().starts_with("FLASHGATE_") {
                command.env_remove(name);
            }
        }
        command.env("FLASHGATE_LOG__LEVEL", "warn");
        command
    }
}

pub struct Node<'a> {
    pub url: String,
    installation: &'a Installation<'a>,
    process: Process,
    public: SocketAddr,
    admin: SocketAddr,
}

#[derive(Deserialize)]
pub struct Offer {
    /// Units in Redis.
    pub available: u64,
    /// Orders in Redis that the ledger has yet to record.
    pub queued: u64,
    /// Rows in the ledger.
    pub orders: u64,
}

impl Node<'_> {
    /// Puts the one offer on sale.
    pub fn open_sale(&self, stock: u64) -> Result<()> {
        let file = self.installation.dir.path().join("offers.toml");
        fs::write(&file, format!(include_str!("offer.toml.in"), id = OFFER, stock = stock))?;
        process::run(self.command(&["apply"]).arg(file)).map(drop)
    }

    /// Paths for buyers that have not been seen before.
    pub fn paths(&self, buyers: u64) -> Result<Paths> {
        Paths::printed_by(&mut self.tokens(buyers), self.installation.settings)
    }

    /// Sends a new buyer's purchase, and returns the status of the reply.
    pub fn buy(&self) -> Result<u16> {
        let path = process::run(&mut self.tokens(1))?;
        Ok(http::request(self.public, "POST", &path)?.status)
    }

    pub fn offer(&self) -> Result<Offer> {
        let json = process::run(&mut self.command(&["offer", "show", OFFER, "--json"]))?;
        serde_json::from_str(&json).with_context(|| format!("`offer show` printed {json}"))
    }

    /// The offer once the ledger has recorded the whole queue, and `audit` has found no fault.
    pub fn audited_offer(&self) -> Result<Offer> {
        process::wait_until(DRAIN_WITHIN, || Ok(self.offer()?.queued == 0))
            .context("the queue did not drain")?;
        process::run(&mut self.command(&["audit"]))?;
        self.offer()
    }

    pub fn metrics(&self) -> Result<Metrics> {
        let reply = http::request(self.admin, "GET", "/metrics")?;
        ensure!(reply.status == 200, "/metrics answered {}", reply.status);
        Ok(Metrics(reply.body))
    }

    /// Includes the private Redis, if this node owns it.
    pub fn cpu(&self) -> Result<Cpu> {
        Cpu::of_family(self.process.pid())
    }

    pub fn peak_resident_bytes(&self) -> Result<u64> {
        procfs::peak_resident_bytes(self.process.pid())
    }

    fn tokens(&self, buyers: u64) -> Command {
        self.command(&["tokens", OFFER, "--buyers", &buyers.to_string()])
    }

    fn command(&self, args: &[&str]) -> Command {
        self.installation.command(Cores::Both, self.admin, args)
    }
}

/// One scrape, in Prometheus's text format.
pub struct Metrics(String);

impl Metrics {
    pub fn purchases(&self, outcome: &str) -> u64 {
        let labels = [r#"step="purchase""#, &format!(r#"outcome="{outcome}""#)];
        self.sum("flashgate_requests_total", &labels)
    }

    pub fn passed_to_redis(&self) -> u64 {
        self.sum("flashgate_reserve_batch_size_sum", &[])
    }

    pub fn mean_batch(&self) -> f64 {
        self.passed_to_redis() as f64 / self.sum("flashgate_reserve_batch_size_count", &[]) as f64
    }

    /// A series that is absent counts as zero, as it does before its first event.
    fn sum(&self, name: &str, labels: &[&str]) -> u64 {
        let samples = self.0.lines().filter_map(|line| line.rsplit_once(' '));
        samples
            .filter(|(series, _)| series.split('{').next() == Some(name))
            .filter(|(series, _)| labels.iter().all(|label| series.contains(label)))
            .filter_map(|(_, value)| value.parse::<f64>().ok())
            .sum::<f64>() as u64
    }
}
