//! What the ledger and the metrics say has happened.

use super::crowd::{OFFER, Orders};
use crate::support::{Installation, Node, until};

/// The ids of the recorded orders in one state, once nothing is queued.
pub async fn recorded(node: &Node, state: &str) -> Orders {
    node.recorded(OFFER).await;
    let page = node.admin_get(&format!("orders?offer={OFFER}&state={state}&limit=10000")).await;
    let orders = page["items"].as_array().unwrap().iter();
    orders.map(|order| order["id"].as_str().unwrap().into()).collect()
}

pub async fn held(node: &Node) -> Orders {
    recorded(node, "awaiting_payment").await
}

/// Runs a worker just until the queue is recorded, so that none is there to mend what follows.
pub async fn record_queue(shop: &Installation) {
    shop.serve("worker").await.recorded(OFFER).await;
}

pub async fn count_rows(shop: &Installation, select: &'static str) -> i64 {
    sqlx::query_scalar(select).fetch_one(&mut shop.ledger().await).await.unwrap()
}

pub async fn rebuilds(worker: &Node) -> f64 {
    worker.metric("flashgate_rebuilds_total", &[]).await
}

pub async fn await_rebuild(worker: &Node) {
    until("the worker has rebuilt Redis", async || rebuilds(worker).await > 0.0).await;
}

/// How many purchases the node has passed on to Redis.
pub async fn passed_to_redis(node: &Node) -> f64 {
    node.metric("flashgate_reserve_batch_size_sum", &[]).await
}
