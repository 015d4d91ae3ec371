//! `deploy/three-nodes/`, installed as `docs/three-nodes.md` says, on loopback.

use std::{collections::HashMap, fs, path::PathBuf, process::Command};

use super::read;
use crate::support::{Installation, Node, Process, ask, free_port, program, until};

const REDIS_PASSWORD: &str = "for-redis";
const SENTINEL_PASSWORD: &str = "for-sentinel";
const MACHINES: [&str; 3] = ["127.0.1.1", "127.0.1.2", "127.0.1.3"];

pub struct Recipe<'a> {
    /// Supplies the secrets and PostgreSQL.
    shop: &'a Installation,
    /// Each of the recipe's, and the one that stands in for it.
    ports: HashMap<&'static str, u16>,
}

/// Dropping it ends all that runs there, without warning.
pub struct Machine {
    pub node: Node,
    pub address: &'static str,
    _redis: [Process; 2],
}

impl<'a> Recipe<'a> {
    pub fn new(shop: &'a Installation) -> Self {
        let ports = ["80", "6379", "8080", "9090", "26379"].map(|port| (port, free_port()));
        Self { shop, ports: ports.into() }
    }

    /// The file with its secrets filled in, and with addresses and ports of the test's own.
    pub fn text(&self, name: &str) -> String {
        let text = read(&format!("three-nodes/{name}"));
        let words = text.split_inclusive(|c: char| !c.is_ascii_digit()).map(|word| {
            let number = word.trim_end_matches(|c: char| !c.is_ascii_digit());
            self.ports
                .get(number)
                .map_or(word.into(), |port| word.replace(number, &port.to_string()))
        });
        let (shop, written) = (self.shop, self.shop.written_settings());
        [
            // On loopback, nginx's connections come from the first address.
            ("10.0.0.4", "127.0.0.1"),
            ("10.0.0.", "127.0.1."),
            ("@SIGNING_KEY@", written["signing_keys"][0].as_str().unwrap()),
            ("@JWT_SECRET@", written["buyers"]["jwt_secret"].as_str().unwrap()),
            ("@OPS_TOKEN@", &shop.admin_token("ops")),
            ("@SHOP_TOKEN@", &shop.admin_token("shop")),
            ("@REDIS_PASSWORD@", REDIS_PASSWORD),
            ("@SENTINEL_PASSWORD@", SENTINEL_PASSWORD),
            ("@DATABASE_URL@", &shop.database_url()),
        ]
        .iter()
        .fold(String::from_iter(words), |text, (from, to)| text.replace(from, to))
    }

    /// Writes the file, and then `more`, into a directory that stands in for all that it names.
    fn install(&self, name: &str, machine: &str, more: &str) -> PathBuf {
        let dir = self.shop.dir.path().join(machine);
        let text = ["/var/lib/redis", "/var/lib/nginx", "/var/log/nginx", "/run"]
            .iter()
            .fold(self.text(name), |text, path| text.replace(&format!(" {path}"), " @DIR@"))
            .replace("@DIR@", dir.to_str().unwrap())
            .replace("THIS_MACHINE", machine);
        fs::create_dir_all(&dir).unwrap();
        fs::write(dir.join(name), text + more).unwrap();
        dir.join(name)
    }

    fn spawn(&self, command: &mut Command) -> Process {
        Process::spawn(command, self.shop.scratch("log"))
    }

    /// Returns once the Sentinels could replace the master.
    pub async fn start_machines(&self) -> Vec<Machine> {
        let server = |config| {
            let mut command = Process::command(program("redis-server"));
            command.arg(config);
            command
        };
        let mut stores = Vec::new();
        for address in MACHINES {
            let replica = format!("replicaof {} {}\n", MACHINES[0], self.ports["6379"]);
            let role = if address == MACHINES[0] { "" } else { &replica };
            stores.push(self.spawn(&mut server(self.install("redis.conf", address, role))));
        }
        let master = format!("redis://:{REDIS_PASSWORD}@{}:{}", MACHINES[0], self.ports["6379"]);
        until("both replicas are in step", async || {
            let info = ask::<String>(&master, &["INFO", "replication"]).await;
            info.is_ok_and(|info| info.matches("state=online").count() == 2)
        })
        .await;

        let mut machines = Vec::new();
        for (address, store) in MACHINES.into_iter().zip(stores) {
            let sentinel =
                self.spawn(server(self.install("sentinel.conf", address, "")).arg("--sentinel"));
            machines.push(Machine {
                node: self.serve(address).await,
                address,
                _redis: [store, sentinel],
            });
        }
        for address in MACHINES {
            until("the Sentinel knows all the others", async || {
                let view = self.view_from(address).await;
                ["num-slaves", "num-other-sentinels"]
                    .iter()
                    .all(|count| view.get(*count).is_some_and(|count| count == "2"))
            })
            .await;
        }
        machines
    }

    async fn serve(&self, machine: &str) -> Node {
        let mut command = Installation::command(&self.install("flashgate.toml", machine, ""));
        let environment = self.text("flashgate.env");
        for line in environment.lines().filter(|line| !line.starts_with('#')) {
            let (name, value) = line.split_once('=').unwrap();
            command.env(name, value.trim_matches('\''));
        }
        command.arg("serve");
        Node::start(self.shop, command).await
    }

    /// The process and its URL. It forks no workers, which would outlive it when it is killed.
    pub fn start_nginx(&self) -> (Process, String) {
        let mut command = Process::command(program("nginx"));
        command.args(["-e", "stderr", "-g", "daemon off; master_process off;", "-c"]);
        command.arg(self.install("nginx.conf", "balancer", ""));
        (self.spawn(&mut command), format!("http://127.0.0.1:{}", self.ports["80"]))
    }

    /// What a machine's Sentinel says of the master. Empty if it does not answer.
    pub async fn view_from(&self, machine: &str) -> HashMap<String, String> {
        let url = format!("redis://:{SENTINEL_PASSWORD}@{machine}:{}", self.ports["26379"]);
        ask(&url, &["SENTINEL", "MASTER", "flashgate"]).await.unwrap_or_default()
    }
}
