//! A Redis on a Unix socket, asked through `redis-cli`.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use rustix::process::Pid;

use crate::process;
use crate::procfs::Cpu;

pub struct Redis {
    pub socket: PathBuf,
}

impl Redis {
    pub fn in_dir(dir: &Path) -> Self {
        Self { socket: dir.join("redis.sock") }
    }

    pub fn ask(&self, command: &[&str]) -> Result<String> {
        process::run(Command::new("redis-cli").arg("-s").arg(&self.socket).args(command))
    }

    pub fn used_bytes(&self) -> Result<u64> {
        self.info("used_memory")
    }

    pub fn cpu(&self) -> Result<Cpu> {
        let pid = Pid::from_raw(self.info("process_id")?.try_into()?);
        Cpu::of_family(pid.context("Redis has no process id")?)
    }

    fn info(&self, field: &str) -> Result<u64> {
        let info = self.ask(&["INFO"])?;
        let value = info.lines().find_map(|line| line.strip_prefix(field)?.strip_prefix(':'));
        Ok(value.with_context(|| format!("no {field} in INFO"))?.parse()?)
    }
}
