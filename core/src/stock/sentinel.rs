//! Following the master that the Sentinels name.

use std::{collections::HashMap, time::Duration};

use futures_util::future::join_all;
use redis::{ConnectionAddr, ConnectionInfo};
use tokio::{
    sync::watch,
    time::{sleep, timeout},
};

use super::link::Link;
use crate::{Error, Result, Trouble};

const ASK_EVERY: Duration = Duration::from_millis(250);
const PATIENCE: Duration = Duration::from_secs(1);

/// Runs until nobody listens. A deposed master that is cut off from the Sentinels goes on taking
/// writes, so waiting for it to fail is not enough.
pub(super) async fn follow(
    sentinels: Vec<Link>,
    name: String,
    template: ConnectionInfo,
    master: watch::Sender<Option<ConnectionInfo>>,
) {
    let trouble = Trouble::new("learn the master from any Sentinel");
    while !master.is_closed() {
        let answers = join_all(sentinels.iter().map(|sentinel| ask(sentinel, &name))).await;
        // One that has missed a failover has a lower epoch.
        let newest =
            answers.into_iter().max_by_key(|answer| answer.as_ref().ok().map(|(epoch, ..)| *epoch));
        if let Some((_, host, port)) = newest.and_then(|answer| trouble.check(answer)) {
            let address = match template.addr().clone() {
                ConnectionAddr::TcpTls { insecure, tls_params, .. } => {
                    ConnectionAddr::TcpTls { host, port, insecure, tls_params }
                }
                _ => ConnectionAddr::Tcp(host, port),
            };
            if master.borrow().as_ref().is_none_or(|known| *known.addr() != address) {
                tracing::info!(master = %address, "following the Sentinels");
                master.send_replace(Some(template.clone().set_addr(address)));
            }
        }
        sleep(ASK_EVERY).await;
    }
}

/// The epoch of its configuration, and the master's host and port.
async fn ask(sentinel: &Link, name: &str) -> Result<(u64, String, u16)> {
    let mut status = redis::cmd("SENTINEL");
    status.arg("MASTER").arg(name);
    // Only this command names the new master as soon as it is promoted.
    let mut address = redis::cmd("SENTINEL");
    address.arg("GET-MASTER-ADDR-BY-NAME").arg(name);
    let asking = async {
        let status: HashMap<String, String> = sentinel.send("", &status).await?;
        let (host, port) = sentinel.send("", &address).await?;
        Ok((
            status.get("config-epoch").and_then(|epoch| epoch.parse().ok()).unwrap_or(0),
            host,
            port,
        ))
    };
    timeout(PATIENCE, asking).await.map_err(Error::redis)?
}
