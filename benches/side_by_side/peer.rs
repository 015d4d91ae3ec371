//! The peer: nginx with LuaJIT, and its Redis.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use tempfile::TempDir;

use crate::http::Request;
use crate::process::{Cores, Process};
use crate::procfs::Cpu;
use crate::redis::Redis;
use crate::wrk::Paths;
use crate::{Settings, http};

pub fn file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/peer").join(name)
}

/// Valid for every peer, so one list serves all rounds.
pub fn paths(settings: &Settings, buyers: u64) -> Result<Paths> {
    Paths::printed_by(Command::new(file("paths")).arg(buyers.to_string()), settings)
}

pub struct Peer {
    pub url: String,
    // Dropped in this order: each before what it uses.
    nginx: Process,
    redis: Process,
    dir: TempDir,
}

impl Peer {
    /// Starts on fresh state, and passes the first `stock` requests to Redis.
    pub fn start(settings: &Settings, cores: Cores, stock: u64) -> Result<Self> {
        let dir = settings.scratch()?;
        let (store, stock) = (Redis::in_dir(dir.path()), stock.to_string());
        let redis = Process::serve(cores.command(file("redis")).arg(dir.path()), || {
            store.ask(&["SET", "stock", &stock]).is_ok_and(|reply| reply == "OK")
        })?;

        let [address, _] = http::free_addresses()?;
        let mut start = cores.command(file("start"));
        start.arg(address.port().to_string()).arg(&store.socket).arg(stock);
        let nginx = Process::serve(start.env("TMPDIR", dir.path()), || {
            Request::new("GET", "/fixed/").send(address).is_ok()
        })?;
        Ok(Self { url: format!("http://{address}"), nginx, redis, dir })
    }

    /// Where nginx answers the same paths with a constant, and checks nothing.
    pub fn constant_url(&self) -> String {
        format!("{}/fixed", self.url)
    }

    pub fn available(&self) -> Result<u64> {
        Ok(Redis::in_dir(self.dir.path()).ask(&["GET", "stock"])?.parse()?)
    }

    pub fn cpu(&self) -> Result<Cpu> {
        Ok(Cpu::of_family(self.nginx.pid())? + Cpu::of_family(self.redis.pid())?)
    }
}
