use std::{fs, path::PathBuf, process::Command};

use reqwest::{Client, Method, RequestBuilder};
use serde_json::Value;

use super::{Installation, Process, Reply, Run, client, eventually, until};

/// A running `flashgate serve`. Dropping it is `kill -9`.
pub struct Node {
    pub process: Process,
    /// `host:port`; the public one is empty on a worker.
    pub public: String,
    pub admin: String,
    config: PathBuf,
    admin_token: String,
    http: Client,
}

impl Node {
    pub async fn start(installation: &Installation, mut serve: Command) -> Self {
        let mut process = Process::spawn(&mut serve, installation.scratch("log"));
        let serving = eventually("the node serves", async || {
            assert_eq!(process.status(), None, "the node has ended");
            let log = process.log();
            let mut lines = log.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
            lines.find(|line| line["message"] == "serving")
        });
        let serving = serving.await;
        let address = |name: &str| serving[name].as_str().unwrap_or_default().to_owned();
        let (config, admin_token) = (installation.config(), installation.admin_token("ops"));
        Self {
            process,
            public: address("listen"),
            admin: address("admin"),
            config,
            admin_token,
            http: client(),
        }
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, format!("http://{}{path}", self.public))
    }

    /// To the admin listener, with no credential.
    pub fn admin_request(&self, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, format!("http://{}{path}", self.admin))
    }

    pub async fn get(&self, path: &str) -> Reply {
        Reply::to(self.request(Method::GET, path)).await
    }

    /// One try.
    pub async fn click(&self, path: &str) -> Reply {
        Reply::to(self.request(Method::POST, path)).await
    }

    /// Until the reply is final.
    pub async fn buy(&self, path: &str) -> Reply {
        Reply::final_to(self.request(Method::POST, path)).await
    }

    /// Below `/admin/v1/`, with every scope, until the reply is final.
    pub async fn admin_get(&self, path: &str) -> Reply {
        Reply::final_to(self.as_operator(Method::GET, path)).await
    }

    pub async fn admin_post(&self, path: &str, body: &Value) -> Reply {
        Reply::final_to(self.as_operator(Method::POST, path).json(body)).await
    }

    pub fn as_operator(&self, method: Method, path: &str) -> RequestBuilder {
        self.admin_request(method, &format!("/admin/v1/{path}")).bearer_auth(&self.admin_token)
    }

    /// Runs a `flashgate` command against this node.
    pub fn run(&self, args: &[&str]) -> Run {
        Run::of(
            Installation::command(&self.config)
                .env("FLASHGATE_ADMIN__LISTEN", &self.admin)
                .args(args),
        )
    }

    pub fn try_apply(&self, offers: &str) -> Run {
        let file = self.config.with_file_name("offers.toml");
        fs::write(&file, offers).unwrap();
        self.run(&["apply", file.to_str().unwrap()])
    }

    #[track_caller]
    pub fn apply(&self, offers: &str) {
        self.try_apply(offers).success();
    }

    /// Paths of new made-up buyers, for a rehearsal offer.
    pub fn paths(&self, offer: &str, buyers: usize) -> Vec<String> {
        self.run(&["tokens", offer, "--buyers", &buyers.to_string()])
            .success()
            .lines()
            .map(String::from)
            .collect()
    }

    /// The operator's figures for an offer, once nothing is queued.
    pub async fn recorded(&self, offer: &str) -> Reply {
        let summary = async || {
            Some(self.admin_get(&format!("offers/{offer}")).await).filter(|it| it["queued"] == 0)
        };
        eventually("the queue is recorded", summary).await
    }

    /// Waits for a clean audit, since one rightly finds fault during a rebuild.
    pub async fn audit(&self) {
        until("the audit passes", async || self.run(&["audit"]).code == Some(0)).await;
    }

    /// The sum of the series of that name whose labels include all of `labels`, as in `offer="a"`.
    pub async fn metric(&self, name: &str, labels: &[&str]) -> f64 {
        let scrape = Reply::to(self.admin_request(Method::GET, "/metrics")).await;
        let samples =
            scrape.json.as_str().unwrap().lines().filter_map(|line| line.rsplit_once(' '));
        samples
            .filter(|(series, _)| series.split('{').next() == Some(name))
            .filter(|(series, _)| labels.iter().all(|label| series.contains(label)))
            .map(|(_, value)| value.parse::<f64>().unwrap())
            .sum()
    }
}
