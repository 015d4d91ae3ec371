use std::collections::HashMap;

use super::{
    Flavour, Redis, eventually,
    redis::{LOGIN, PASSWORD},
    until,
};

const NAME: &str = "sale";

/// A master, its replica and three Sentinels.
pub struct Sentinels {
    pub servers: Vec<Redis>,
    pub sentinels: Vec<Redis>,
    flavour: Flavour,
}

impl Sentinels {
    pub async fn start(flavour: &Flavour) -> Self {
        let master = Redis::with(flavour, "").await;
        let port = master.served_port();
        let replica = Redis::with(flavour, &format!("replicaof 127.0.0.1 {port}\n")).await;
        until("the replica is in step", async || replica.has("master_link_status", "up").await)
            .await;

        let mut config = format!(
            "sentinel monitor {NAME} 127.0.0.1 {port} 2\n\
             sentinel down-after-milliseconds {NAME} 1000\nsentinel failover-timeout {NAME} 3000\n"
        );
        if flavour.password {
            config += &format!("sentinel auth-pass {NAME} {PASSWORD}\n");
        }
        let mut this = Self {
            servers: vec![master, replica],
            sentinels: Vec::new(),
            flavour: flavour.clone(),
        };
        for _ in 0..3 {
            this.sentinels.push(Redis::with(flavour, &config).await);
        }
        this.master().await;
        this
    }

    pub fn url(&self) -> String {
        let password = LOGIN.trim_matches([':', '@']);
        let query = if self.flavour.password {
            format!("?sentinel_password={password}")
        } else {
            String::new()
        };
        format!("{}/{NAME}{query}", self.flavour.url("+sentinel", &self.sentinels))
    }

    /// The master's index, once all agree on it and could fail it over. Every server must be running.
    pub async fn master(&self) -> usize {
        let settled = async || {
            let mut ports = Vec::new();
            for sentinel in &self.sentinels {
                let view: HashMap<String, String> =
                    sentinel.ask(&["SENTINEL", "MASTER", NAME]).await;
                let whole =
                    [("flags", "master"), ("num-slaves", "1"), ("num-other-sentinels", "2")];
                whole.iter().all(|(field, value)| view[*field] == *value).then_some(())?;
                ports.push(view["port"].clone());
            }
            let is_named =
                |server: &Redis| ports.iter().all(|port| *port == server.served_port().to_string());
            let master = self.servers.iter().position(is_named)?;
            self.servers[1 - master].has("master_link_status", "up").await.then_some(master)
        };
        eventually("the Sentinels agree", settled).await
    }

    /// Promotes the replica while the master is alive and still takes writes.
    pub async fn force_failover(&self) {
        let url = self.sentinels[0].url();
        until("a failover starts", async || {
            super::redis::ask::<()>(&url, &["SENTINEL", "FAILOVER", NAME]).await.is_ok()
        })
        .await;
    }
}
