//! Opening connections, and refusing a Redis that cannot keep our promises.

use std::{collections::BTreeSet, time::Duration};

use futures_util::future::join_all;
use redis::{
    AsyncConnectionConfig, Client, Cmd, ConnectionAddr, ConnectionInfo, FromRedisValue, InfoDict,
    RedisResult, TlsCertificates, Value,
    aio::{ConnectionLike, MultiplexedConnection, PubSub},
    cluster::ClusterClient,
    cluster_async::ClusterConnection,
    cluster_routing::{Route, RoutingInfo, SingleNodeRoutingInfo, SlotAddr},
};
use tokio::{sync::watch, time::timeout};

use super::{
    Settings,
    address::{Topology, tcp_settings},
    link::Link,
    sentinel,
};
use crate::{Error, Result};

/// The longest wait for a connection, and for a reply.
pub(super) const PATIENCE: Duration = Duration::from_secs(2);
/// For each node of a Cluster, which must be usable while some are not.
const NODE_PATIENCE: Duration = Duration::from_millis(500);

#[derive(Clone)]
pub(super) enum Server {
    /// Empty until the Sentinels have answered.
    Master(watch::Receiver<Option<ConnectionInfo>>),
    Sentinel(Box<ConnectionInfo>),
    Cluster(Box<ClusterClient>, Vec<ConnectionInfo>),
}

#[derive(Clone)]
pub(super) enum Connection {
    One(MultiplexedConnection, ConnectionAddr),
    Cluster(ClusterConnection),
}

impl Connection {
    /// In a Cluster, to the master of `key`, and over the same connection as every command for it.
    pub async fn send(&mut self, key: &str, command: &Cmd) -> RedisResult<Value> {
        match self {
            Self::One(connection, _) => connection.req_packed_command(command).await,
            Self::Cluster(cluster) => {
                let node =
                    SingleNodeRoutingInfo::SpecificNode(Route::with_key(key, SlotAddr::Master));
                cluster.route_command(command.clone(), RoutingInfo::SingleNode(node)).await
            }
        }?
        .extract_error()
    }
}

impl Server {
    pub fn new(settings: &Settings) -> Result<Self> {
        let certificates =
            settings.ca.clone().map(|ca| TlsCertificates { client_tls: None, root_cert: Some(ca) });
        let trusting = |server: &ConnectionInfo| match &certificates {
            Some(ca) => Ok(Client::build_with_tls(server.clone(), ca.clone())?
                .get_connection_info()
                .clone()),
            None => Result::Ok(server.clone()),
        };
        let all =
            |servers: &[ConnectionInfo]| servers.iter().map(trusting).collect::<Result<Vec<_>>>();
        Ok(match &settings.address.0 {
            Topology::Single(server) => Self::Master(watch::channel(Some(trusting(server)?)).1),
            Topology::Sentinel { sentinels, name, master } => {
                let sentinels = all(sentinels)?
                    .into_iter()
                    .map(|each| Link::new(Self::Sentinel(Box::new(each))));
                let (sender, receiver) = watch::channel(None);
                tokio::spawn(sentinel::follow(
                    sentinels.collect(),
                    name.clone(),
                    trusting(master)?,
                    sender,
                ));
                Self::Master(receiver)
            }
            Topology::Cluster(seeds) => {
                let mut builder = ClusterClient::builder(seeds.clone())
                    .tcp_settings(tcp_settings())
                    .connection_timeout(NODE_PATIENCE)
                    .response_timeout(PATIENCE)
                    .retries(5)
                    .min_retry_wait(10)
                    .max_retry_wait(50);
                if let Some(ca) = &certificates {
                    builder = builder.certs(ca.clone());
                }
                Self::Cluster(Box::new(builder.build()?), all(seeds)?)
            }
        })
    }

    /// Whether `connection` still leads to the master.
    pub fn is_current(&self, connection: &Connection) -> bool {
        match (self, connection) {
            (Self::Master(master), Connection::One(_, address)) => {
                master.borrow().as_ref().is_some_and(|master| master.addr() == address)
            }
            _ => true,
        }
    }

    /// One server to talk to. Any node of a Cluster will do for what this is used for.
    async fn one(&self) -> Result<ConnectionInfo> {
        match self {
            Self::Master(master) => {
                let known =
                    master.clone().wait_for(Option::is_some).await.map(|master| master.clone());
                known.ok().flatten().ok_or_else(|| Error::redis("no Sentinel has named a master"))
            }
            Self::Sentinel(server) => Ok(*server.clone()),
            Self::Cluster(_, seeds) => Ok(seeds[rand::random_range(..seeds.len())].clone()),
        }
    }

    pub async fn connect(&self) -> Result<Connection> {
        if let Self::Cluster(client, _) = self {
            let cluster = client.get_async_connection().await?;
            check_every_node(&cluster).await?;
            return Ok(Connection::Cluster(cluster));
        }
        let server = self.one().await?;
        let config = AsyncConnectionConfig::new()
            .set_connection_timeout(Some(PATIENCE))
            .set_response_timeout(Some(PATIENCE));
        let address = server.addr().clone();
        let mut connection =
            Client::open(server)?.get_multiplexed_async_connection_with_config(&config).await?;
        if let Self::Master(_) = self {
            check(connection.req_packed_command(&redis::cmd("INFO")).await?, false)?;
        }
        Ok(Connection::One(connection, address))
    }

    pub async fn subscribe(&self, channel: &str) -> Result<PubSub> {
        let subscribe = async {
            let mut subscription = Client::open(self.one().await?)?.get_async_pubsub().await?;
            subscription.subscribe(channel).await?;
            Ok(subscription)
        };
        timeout(PATIENCE, subscribe).await.map_err(Error::redis)?
    }
}

/// A node that is down cannot be checked, and must not keep us from the others.
async fn check_every_node(cluster: &ClusterConnection) -> Result<()> {
    let ask = async |command: Cmd, node| {
        timeout(
            NODE_PATIENCE,
            cluster.clone().route_command(command, RoutingInfo::SingleNode(node)),
        )
        .await
        .ok()?
        .ok()
    };
    let slots =
        ask(redis::cmd("CLUSTER").arg("SLOTS").clone(), SingleNodeRoutingInfo::Random).await;
    let slots = slots.ok_or_else(|| Error::redis("the Cluster did not list its nodes"))?;
    // Each range is its first slot, its last, and then its nodes.
    let ranges = slots.as_sequence().unwrap_or_default().iter().filter_map(Value::as_sequence);
    let nodes = ranges.flatten().filter_map(|node| match node.as_sequence()? {
        [host, port, ..] => {
            Some((String::from_redis_value_ref(host).ok()?, u16::from_redis_value_ref(port).ok()?))
        }
        _ => None,
    });
    let asking = BTreeSet::from_iter(nodes).into_iter().map(|(host, port)| {
        ask(redis::cmd("INFO"), SingleNodeRoutingInfo::ByAddress { host, port })
    });
    join_all(asking).await.into_iter().flatten().try_for_each(|info| check(info, true))
}

/// Reads `INFO`, since managed services block `CONFIG`. Our keys have no expiry, so the
/// `volatile-` policies cannot touch them.
fn check(info: Value, cluster: bool) -> Result<()> {
    let info: InfoDict = redis::from_redis_value(info.extract_error()?).map_err(Error::redis)?;
    let field = |name| info.get::<String>(name).unwrap_or_default();
    let (version, policy) = (field("redis_version"), field("maxmemory_policy"));
    let fault = if version.split('.').next().and_then(|major| major.parse().ok()) < Some(7) {
        format!("it is version {version}, and 7.0 is the oldest that works")
    } else if policy.starts_with("allkeys-") {
        format!("its maxmemory-policy is {policy}, so it may evict orders; set it to noeviction")
    } else if field("cluster_enabled") == "1" && !cluster {
        "it is part of a Cluster; start `redis.url` with redis+cluster://".into()
    } else if policy.is_empty() {
        "it shows no maxmemory_policy; if it is a Sentinel, start `redis.url` with redis+sentinel://".into()
    } else {
        return Ok(());
    };
    Err(Error::UnfitRedis(fault))
}
