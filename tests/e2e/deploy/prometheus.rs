use std::fs;

use serde_json::Value;
use tempfile::TempDir;

use crate::support::{Process, client, eventually, free_port, program};

pub struct Prometheus {
    port: u16,
    _process: Process,
    _dir: TempDir,
}

impl Prometheus {
    /// `config` finds `rules` under the name `alerts.yml`.
    pub fn start(config: &str, rules: &str) -> Self {
        let (dir, port) = (tempfile::tempdir().unwrap(), free_port());
        fs::write(dir.path().join("prometheus.yml"), config).unwrap();
        fs::write(dir.path().join("alerts.yml"), rules).unwrap();
        let mut command = Process::command(program("prometheus"));
        command.current_dir(&dir).args([
            "--config.file=prometheus.yml",
            "--storage.tsdb.path=data",
            &format!("--web.listen-address=127.0.0.1:{port}"),
        ]);
        Self { port, _process: Process::spawn(&mut command, dir.path().join("log")), _dir: dir }
    }

    /// Waits until `query` finds any series, and returns them.
    pub async fn await_series(&self, query: &str) -> Vec<Value> {
        let (http, url) = (client(), format!("http://127.0.0.1:{}/api/v1/query", self.port));
        eventually(query, async || {
            let response = http.get(&url).query(&[("query", query)]).send().await.ok()?;
            let reply: Value = response.json().await.ok()?;
            reply["data"]["result"].as_array().filter(|series| !series.is_empty()).cloned()
        })
        .await
    }
}
