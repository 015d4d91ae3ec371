//! Three edges and two workers on one kind of storage, with handles by which to hurt them.

use std::ops::Range;

use futures_util::future::join_all;
use rustix::process::Signal;

use super::plan::Menu;
use crate::support::{
    Clock, Cluster, Database, Disk, Flavour, Installation, Node, Proxy, Redis, Sentinels,
    eventually, free_port,
};

pub const EDGES: Range<usize> = 0..3;
pub const WORKERS: Range<usize> = 3..NODES;
pub const NODES: usize = 5;

pub struct Rig {
    pub nodes: Vec<Node>,
    /// A node comes back where it was.
    pub addresses: Vec<Address>,
    pub storage: Storage,
    pub shop: Installation,
}

#[derive(Clone)]
pub struct Address {
    pub public: String,
    pub admin: String,
}

pub enum Storage {
    /// The private Redis and SQLite. All the others have PostgreSQL.
    Default(Disk),
    Single(Redis, Vec<Surroundings>),
    Sentinel(Sentinels),
    Cluster(Cluster),
}

/// What one node has to itself, so that a fault can single it out.
pub struct Surroundings {
    pub to_redis: Proxy,
    pub to_postgres: Proxy,
    pub clock: Clock,
}

impl Rig {
    pub async fn start(menu: Menu) -> Self {
        let database = if menu == Menu::Default { Database::Sqlite } else { Database::Postgres };
        let shop = Installation::new(database).await.set("LIMITS__TOKEN_LIFETIME", "1h");
        let storage = match menu {
            Menu::Default => Storage::Default(Disk::mount(shop.dir.path().join("data"), 160).await),
            Menu::Outside | Menu::Forgetful => {
                let redis = Redis::start().await;
                let surroundings = |_| Surroundings {
                    to_redis: Proxy::to(redis.port),
                    to_postgres: Proxy::to(shop.postgres.as_ref().unwrap().port),
                    clock: Clock::new(shop.scratch("clock")),
                };
                let surroundings = (0..NODES).map(surroundings).collect();
                Storage::Single(redis, surroundings)
            }
            Menu::Sentinel => Storage::Sentinel(Sentinels::start(&Flavour::default()).await),
            Menu::Cluster => Storage::Cluster(Cluster::start(&Flavour::default()).await),
        };
        let local = || format!("127.0.0.1:{}", free_port());
        let addresses = (0..NODES).map(|_| Address { public: local(), admin: local() }).collect();
        let mut this = Self { nodes: Vec::new(), addresses, storage, shop };
        for index in 0..NODES {
            let node = this.serve(index).await;
            this.nodes.push(node);
        }
        this
    }

    async fn serve(&self, index: usize) -> Node {
        let role = if EDGES.contains(&index) { "edge" } else { "worker" };
        let (mut command, address) = (self.shop.serve_command(role), &self.addresses[index]);
        command.env("FLASHGATE_LISTEN", &address.public);
        command.env("FLASHGATE_ADMIN__LISTEN", &address.admin);
        match &self.storage {
            Storage::Default(disk) => command = disk.enter(&command),
            Storage::Single(_, surroundings) => {
                let Surroundings { to_redis, to_postgres, clock } = &surroundings[index];
                let redis = format!("redis://127.0.0.1:{}", to_redis.port);
                let postgres =
                    format!("postgres://flashgate@127.0.0.1:{}/postgres", to_postgres.port);
                command.env("FLASHGATE_REDIS__URL", redis).env("FLASHGATE_DATABASE__URL", postgres);
                clock.govern(&mut command);
            }
            Storage::Sentinel(group) => _ = command.env("FLASHGATE_REDIS__URL", group.url()),
            Storage::Cluster(cluster) => _ = command.env("FLASHGATE_REDIS__URL", cluster.url()),
        }
        let node = Node::start(&self.shop, command).await;
        Clock::tidy_after(&node.process);
        node
    }

    pub fn signal(&self, nodes: &[usize], signal: Signal) {
        nodes.iter().for_each(|&index| self.nodes[index].process.signal(signal));
    }

    /// Starts nodes again, all at once, when they have ended.
    pub async fn revive(&mut self, nodes: &[usize]) {
        for &index in nodes {
            let process = &mut self.nodes[index].process;
            eventually("the node ends", async || process.status()).await;
        }
        let revived = join_all(nodes.iter().map(|&index| self.serve(index))).await;
        nodes.iter().zip(revived).for_each(|(&index, node)| self.nodes[index] = node);
    }

    /// Those of the masters, by no proxy.
    pub async fn redis_urls(&self) -> Vec<String> {
        match &self.storage {
            Storage::Default(disk) => {
                vec![format!("redis+unix://{}", disk.path("redis/redis.sock"))]
            }
            Storage::Single(redis, _) => vec![redis.url()],
            Storage::Sentinel(group) => vec![group.servers[group.master().await].url()],
            Storage::Cluster(cluster) => cluster
                .masters()
                .await
                .into_iter()
                .map(|index| cluster.nodes[index].url())
                .collect(),
        }
    }
}
