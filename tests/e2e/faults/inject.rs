//! Doing each kind of fault to a rig.

use std::{ops::Range, time::Duration};

use fastrand::Rng;
use jiff::Timestamp;
use rustix::process::{Pid, Signal, kill_process};
use tokio::time::{Instant, sleep};

use super::{
    crowd::AMPLE,
    plan::Kind::{self, *},
    rig::{EDGES, NODES, Rig, Storage, Surroundings, WORKERS},
};
use crate::support::{Link, Postgres, Proxy, Redis, ask, eventually, until};

pub struct Injection<'a> {
    pub rig: &'a mut Rig,
    pub dice: &'a mut Rng,
    pub length: Duration,
    /// The scarce offers that the crowd is after.
    pub offers: Vec<String>,
}

/// What a failover leaves behind. Selling has to resume without it being mended.
#[derive(Default)]
pub struct Aftermath {
    pub lost_writes: u64,
    deposed: Option<(usize, Signal)>,
}

impl Injection<'_> {
    /// Returns as the fault ends.
    pub async fn run(mut self, kind: Kind) -> Aftermath {
        let delayed = Link::Delayed(Duration::from_millis(self.dice.u64(20..700)));
        match kind {
            KillEdge => self.kill(EDGES).await,
            StopEdge => self.stop(EDGES).await,
            KillWorker => self.kill(WORKERS).await,
            StopWorker => self.stop(WORKERS).await,
            // The private Redis dies with the node that runs it.
            KillEverything => self.kill_each(&Vec::from_iter(0..NODES)).await,
            RollingRestart => self.roll().await,
            ClocksApart => self.skew_clocks().await,
            FullDisk => self.fill_disk().await,
            KillPrivateRedis => kill_process(self.redis_pid().await, Signal::KILL).unwrap(),
            StopRedis => {
                let pid = self.redis_pid().await;
                kill_process(pid, Signal::STOP).unwrap();
                self.thaw(&[pid]).await;
            }
            RedisBackEmpty | RedisBackBehind => self.restart_redis(kind == RedisBackBehind).await,
            WipeRedis => self.tell_redis(&["FLUSHALL"]).await,
            FullMemory => {
                self.tell_redis(&["CONFIG", "SET", "maxmemory", "1"]).await;
                sleep(self.length).await;
                self.tell_redis(&["CONFIG", "SET", "maxmemory", "0"]).await;
            }
            CutRedisLink => self.spoil(|node| &node.to_redis, Link::Cut).await,
            DelayRedisLink => self.spoil(|node| &node.to_redis, delayed).await,
            BlackHoleRedisLink => self.spoil(|node| &node.to_redis, Link::BlackHole).await,
            CutPostgresLink => self.spoil(|node| &node.to_postgres, Link::Cut).await,
            DelayPostgresLink => self.spoil(|node| &node.to_postgres, delayed).await,
            BlackHolePostgresLink => self.spoil(|node| &node.to_postgres, Link::BlackHole).await,
            SentinelFailover => return self.fail_sentinels_over().await,
            ClusterFailover => return self.fail_shard_over().await,
            ClusterReshard => self.reshard().await,
            StopPostgres => {
                let family = self.postgres().freeze();
                self.thaw(&family).await;
            }
            KillPostgres | DatabaseOutage => {
                match kind {
                    KillPostgres => self.postgres().kill().await,
                    _ => self.postgres().crash().await,
                }
                sleep(self.length).await;
                self.postgres().restart().await;
            }
        }
        Aftermath::default()
    }

    /// At least one, and now and then all.
    fn some_of(&mut self, nodes: Range<usize>) -> Vec<usize> {
        let mut nodes = Vec::from_iter(nodes);
        self.dice.shuffle(&mut nodes);
        nodes.truncate(self.dice.usize(1..=nodes.len()));
        nodes
    }

    async fn kill(&mut self, among: Range<usize>) {
        let nodes = self.some_of(among);
        self.kill_each(&nodes).await;
    }

    async fn kill_each(&mut self, nodes: &[usize]) {
        self.rig.signal(nodes, Signal::KILL);
        sleep(self.length).await;
        self.rig.revive(nodes).await;
    }

    async fn stop(&mut self, among: Range<usize>) {
        let nodes = self.some_of(among);
        self.rig.signal(&nodes, Signal::STOP);
        sleep(self.length).await;
        self.rig.signal(&nodes, Signal::CONT);
    }

    async fn thaw(&self, stopped: &[Pid]) {
        sleep(self.length).await;
        stopped.iter().for_each(|&pid| _ = kill_process(pid, Signal::CONT));
    }

    async fn roll(&mut self) {
        let mut nodes = Vec::from_iter(0..NODES);
        self.dice.shuffle(&mut nodes);
        for index in nodes {
            let status = self.rig.nodes[index].process.end_with(Signal::TERM).await;
            assert!(status.success(), "node {index} stopped with {status}");
            self.rig.revive(&[index]).await;
        }
    }

    async fn skew_clocks(&mut self) {
        let mut leads = [-7, -3, 0, 3, 7];
        self.dice.shuffle(&mut leads);
        self.set_clocks(leads).await;
        sleep(self.length).await;
        self.set_clocks([0; NODES]).await;
    }

    /// Returns once the edges tell the time that they were given.
    async fn set_clocks(&self, leads: [i64; NODES]) {
        self.surroundings().iter().zip(leads).for_each(|(node, lead)| node.clock.set_ahead(lead));
        for (edge, lead) in self.rig.nodes[EDGES].iter().zip(leads) {
            until("an edge's clock is set", async || {
                let told: Timestamp = edge.get("/v1/time").await.field("now").parse().unwrap();
                (told.duration_since(Timestamp::now()).as_secs_f64() - lead as f64).abs() < 1.0
            })
            .await;
        }
    }

    async fn fill_disk(&self) {
        let Storage::Default(disk) = &self.rig.storage else { unreachable!() };
        disk.fill().await;
        sleep(self.length).await;
        disk.free();
    }

    async fn redis_pid(&self) -> Pid {
        let url = &self.rig.redis_urls().await[0];
        let info: String =
            eventually("Redis answers", async || ask(url, &["INFO"]).await.ok()).await;
        let pid = info.lines().find_map(|line| line.strip_prefix("process_id:")).unwrap();
        Pid::from_raw(pid.parse().unwrap()).unwrap()
    }

    async fn tell_redis(&self, words: &[&str]) {
        ask::<()>(&self.rig.redis_urls().await[0], words).await.unwrap();
    }

    async fn restart_redis(&mut self, behind: bool) {
        let Storage::Single(redis, _) = &mut self.rig.storage else { unreachable!() };
        if behind {
            redis.ask::<()>(&["SAVE"]).await;
            sleep(self.length).await;
            redis.process.end_with(Signal::KILL).await;
        } else {
            redis.process.end_with(Signal::KILL).await;
            redis.discard_save();
            sleep(self.length).await;
        }
        redis.restart().await;
    }

    async fn spoil(&mut self, link: fn(&Surroundings) -> &Proxy, how: Link) {
        let nodes = self.some_of(0..NODES);
        let set = |how| nodes.iter().for_each(|&index| link(&self.surroundings()[index]).set(how));
        set(how);
        sleep(self.length).await;
        set(Link::Sound);
    }

    /// The master sells on without its replica, and then dies.
    async fn fail_sentinels_over(&self) -> Aftermath {
        let Storage::Sentinel(group) = &self.rig.storage else { unreachable!() };
        let index = group.master().await;
        let (master, replica) = (&group.servers[index], &group.servers[1 - index]);
        master.ask::<()>(&["ACL", "SETUSER", "default", "-psync", "-sync"]).await;
        master.ask::<()>(&["CLIENT", "KILL", "TYPE", "replica"]).await;
        // The Sentinels would not promote a replica that has been cut off for long.
        sleep(self.length.min(Duration::from_secs(1))).await;
        let lost_writes = eventually("the replica lacks orders", async || {
            let replicated = orders_in(replica).await;
            orders_in(master).await.checked_sub(replicated).filter(|&lacking| lacking > 0)
        })
        .await;
        master.process.signal(Signal::KILL);
        until("the replica is promoted", async || replica.has("role", "master").await).await;
        Aftermath { lost_writes, deposed: Some((index, Signal::KILL)) }
    }

    async fn fail_shard_over(&mut self) -> Aftermath {
        let Storage::Cluster(cluster) = &self.rig.storage else { unreachable!() };
        let index = cluster.master_of(AMPLE).await;
        let (port, mut replica) = (cluster.nodes[index].port.to_string(), None);
        for node in &cluster.nodes {
            replica = replica.or(node.has("master_port", &port).await.then_some(node));
        }
        let signal = if self.dice.bool() { Signal::KILL } else { Signal::STOP };
        cluster.nodes[index].process.signal(signal);
        until("the replica is promoted", async || replica.unwrap().has("role", "master").await)
            .await;
        Aftermath { lost_writes: 0, deposed: Some((index, signal)) }
    }

    async fn reshard(&self) {
        let Storage::Cluster(cluster) = &self.rig.storage else { unreachable!() };
        let end = Instant::now() + self.length;
        for offer in [AMPLE].into_iter().chain(self.offers.iter().map(String::as_str)).cycle() {
            cluster.reshard(offer).await;
            if end < Instant::now() {
                break;
            }
            sleep(Duration::from_millis(100)).await;
        }
    }

    fn surroundings(&self) -> &[Surroundings] {
        let Storage::Single(_, surroundings) = &self.rig.storage else { unreachable!() };
        surroundings
    }

    fn postgres(&mut self) -> &mut Postgres {
        self.rig.shop.postgres.as_mut().unwrap()
    }
}

impl Aftermath {
    /// Brings the deposed master back as a replica.
    pub async fn mend(&self, rig: &mut Rig) {
        let Some((index, signal)) = self.deposed else { return };
        match &mut rig.storage {
            Storage::Sentinel(group) => {
                let port = group.servers[1 - index].port.to_string();
                group.servers[index].restart().await;
                // The Sentinels would, but only after eight seconds.
                group.servers[index].ask::<()>(&["REPLICAOF", "127.0.0.1", &port]).await;
                group.master().await;
            }
            Storage::Cluster(cluster) => {
                match signal {
                    Signal::STOP => cluster.nodes[index].process.signal(Signal::CONT),
                    _ => cluster.nodes[index].restart().await,
                }
                cluster.settle().await;
            }
            _ => unreachable!(),
        }
    }
}

/// Over all offers.
async fn orders_in(redis: &Redis) -> u64 {
    let count = "local orders = 0
        for _, key in ipairs(redis.call('KEYS', '*:state')) do
            orders = orders + (cjson.decode(redis.call('GET', key)).orders or 0)
        end
        return orders";
    redis.ask(&["EVAL_RO", count, "0"]).await
}
