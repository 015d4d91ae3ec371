use super::{Flavour, Redis, eventually, free_port, until};

const SHARDS: usize = 3;
const SLOTS: usize = 16_384;

/// Three masters, each with a replica.
pub struct Cluster {
    pub nodes: Vec<Redis>,
    flavour: Flavour,
}

impl Cluster {
    pub async fn start(flavour: &Flavour) -> Self {
        let (mut nodes, mut buses) = (Vec::new(), Vec::new());
        for _ in 0..2 * SHARDS {
            let bus = free_port();
            let config = format!(
                "cluster-enabled yes\ncluster-port {bus}\ncluster-node-timeout 1000\n\
                 cluster-require-full-coverage no\ncluster-replica-validity-factor 0\n\
                 cluster-allow-replica-migration no\nrepl-ping-replica-period 1\n"
            );
            nodes.push(Redis::with(flavour, &config).await);
            buses.push(bus.to_string());
        }
        for (shard, master) in nodes[..SHARDS].iter().enumerate() {
            let [first, last] = [shard * SLOTS / SHARDS, (shard + 1) * SLOTS / SHARDS - 1]
                .map(|slot| slot.to_string());
            master.ask::<()>(&["CLUSTER", "SET-CONFIG-EPOCH", &(shard + 1).to_string()]).await;
            master.ask::<()>(&["CLUSTER", "ADDSLOTSRANGE", &first, &last]).await;
        }
        for (node, bus) in nodes.iter().zip(&buses).skip(1) {
            nodes[0]
                .ask::<()>(&["CLUSTER", "MEET", "127.0.0.1", &node.served_port().to_string(), bus])
                .await;
        }
        for (master, replica) in nodes.iter().zip(&nodes[SHARDS..]) {
            let (id, url) = (id(master).await, replica.url());
            until("a replica meets its master", async || {
                super::redis::ask::<()>(&url, &["CLUSTER", "REPLICATE", &id]).await.is_ok()
            })
            .await;
        }
        let this = Self { nodes, flavour: flavour.clone() };
        this.settle().await;
        this
    }

    pub fn url(&self) -> String {
        self.flavour.url("+cluster", &self.nodes)
    }

    /// Waits until every node is ready for a failover. All must be running.
    pub async fn settle(&self) {
        for node in &self.nodes {
            let is_settled = async || {
                let view: String = node.ask(&["CLUSTER", "NODES"]).await;
                let state: String = node.ask(&["CLUSTER", "INFO"]).await;
                let in_step =
                    node.has("role", "master").await || node.has("master_link_status", "up").await;
                let replicas = view.lines().filter(|line| line.contains("slave")).count();
                in_step
                    && replicas == SHARDS
                    && !view.contains("fail")
                    && state.contains("cluster_state:ok")
            };
            until("the Cluster settles", is_settled).await;
        }
    }

    /// The slot of an offer's keys.
    async fn slot(&self, offer: &str) -> String {
        self.nodes[0].ask::<u16>(&["CLUSTER", "KEYSLOT", offer]).await.to_string()
    }

    pub async fn masters(&self) -> Vec<usize> {
        let mut masters = Vec::new();
        for (index, node) in self.nodes.iter().enumerate() {
            masters.extend(node.has("role", "master").await.then_some(index));
        }
        masters
    }

    /// The index of the master that serves an offer.
    pub async fn master_of(&self, offer: &str) -> usize {
        let serves = async || {
            for index in self.masters().await {
                if super::redis::ask::<()>(&self.nodes[index].url(), &["EXISTS", offer])
                    .await
                    .is_ok()
                {
                    return Some(index);
                }
            }
            None
        };
        eventually("a master serves the offer", serves).await
    }

    /// Moves an offer's slot to another master as `redis-cli --cluster reshard` does, but a key at
    /// a time. Returns that master's index.
    pub async fn reshard(&self, offer: &str) -> usize {
        let (slot, source, masters) =
            (self.slot(offer).await, self.master_of(offer).await, self.masters().await);
        let target = *masters.iter().find(|&&index| index > source).unwrap_or(&masters[0]);
        let (from, to) = (&self.nodes[source], &self.nodes[target]);
        to.ask::<()>(&["CLUSTER", "SETSLOT", &slot, "IMPORTING", &id(from).await]).await;
        from.ask::<()>(&["CLUSTER", "SETSLOT", &slot, "MIGRATING", &id(to).await]).await;
        let port = to.served_port().to_string();
        while let Some(key) =
            from.ask::<Vec<String>>(&["CLUSTER", "GETKEYSINSLOT", &slot, "1"]).await.pop()
        {
            let mut migrate = vec!["MIGRATE", "127.0.0.1", &port, &key, "0", "30000", "REPLACE"];
            migrate.extend(
                ["AUTH", super::redis::PASSWORD].into_iter().filter(|_| self.flavour.password),
            );
            from.ask::<()>(&migrate).await;
        }
        for node in [to, from] {
            node.ask::<()>(&["CLUSTER", "SETSLOT", &slot, "NODE", &id(to).await]).await;
        }
        target
    }
}

async fn id(node: &Redis) -> String {
    node.ask(&["CLUSTER", "MYID"]).await
}
