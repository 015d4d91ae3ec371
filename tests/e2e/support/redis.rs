use redis::{Client, FromRedisValue, RedisResult};
use tempfile::TempDir;

use super::{Process, free_port, program, until};

/// An outside Redis, as an operator would bring. It keeps nothing on disk unless told to `SAVE`.
pub struct Redis {
    pub process: Process,
    pub port: u16,
    dir: TempDir,
}

impl Redis {
    pub async fn start() -> Self {
        let (dir, port) = (tempfile::tempdir().unwrap(), free_port());
        let this = Self { process: spawn(&dir, port), port, dir };
        this.await_answer().await;
        this
    }

    /// Kills it, and starts it again from its last `SAVE`: a failover that loses later writes.
    pub async fn restart(&mut self) {
        if self.process.status().is_none() {
            self.process.end_with(rustix::process::Signal::KILL).await;
        }
        self.process = spawn(&self.dir, self.port);
        self.await_answer().await;
    }

    pub fn url(&self) -> String {
        format!("redis://127.0.0.1:{}", self.port)
    }

    async fn await_answer(&self) {
        until("Redis answers", async || ask::<()>(&self.url(), &["PING"]).await.is_ok()).await;
    }
}

fn spawn(dir: &TempDir, port: u16) -> Process {
    let mut command = Process::command(program("redis-server"));
    command.current_dir(dir).args([
        "--bind",
        "127.0.0.1",
        "--save",
        "",
        "--port",
        &port.to_string(),
    ]);
    Process::spawn(&mut command, dir.path().join("log"))
}

pub async fn ask<T: FromRedisValue>(url: &str, words: &[&str]) -> RedisResult<T> {
    let config = redis::AsyncConnectionConfig::new().set_response_timeout(Some(super::PATIENCE));
    let mut connection =
        Client::open(url)?.get_multiplexed_async_connection_with_config(&config).await?;
    redis::cmd(words[0]).arg(&words[1..]).query_async(&mut connection).await
}
