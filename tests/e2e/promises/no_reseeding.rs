//! A restart, a second `apply` or an empty Redis cannot sell a unit twice.

use futures_util::StreamExt;

use super::{
    crowd::{OFFER, await_available, offer, open, orders_in, replies, rush, sell},
    faults::wipe_redis,
    records::{await_rebuild, held, record_queue},
};
use crate::support::{Database, Installation, until};

on_each_database!(
    a_restart_and_a_second_apply_leave_queued_orders_their_stock,
    a_wiped_redis_pauses_selling_until_it_is_filled_from_the_ledger,
    an_apply_to_a_wiped_redis_counts_what_the_ledger_has,
    a_wipe_in_mid_crowd_ends_with_exactly_the_stock_sold,
);

async fn a_restart_and_a_second_apply_leave_queued_orders_their_stock(database: Database) {
    let shop = Installation::new(database).await;
    let edge = open(&shop, "edge", "stock = 10").await;
    let queued = sell(&edge, 6).await;

    drop(edge);
    let edge = open(&shop, "edge", "stock = 10").await;
    edge.apply(&offer("stock = 10\ntitle = 'The same phone'"));

    let summary = edge.admin_get(&format!("offers/{OFFER}")).await;
    assert_eq!([&summary["queued"], &summary["available"]], [6, 4]);
    let rest = sell(&edge, 20).await;
    assert_eq!(rest.len(), 4);
    record_queue(&shop).await;
    assert_eq!(held(&edge).await, &queued | &rest);
}

async fn a_wiped_redis_pauses_selling_until_it_is_filled_from_the_ledger(database: Database) {
    let shop = Installation::new(database).await;
    let edge = open(&shop, "edge", "stock = 10").await;
    let paths = edge.paths(OFFER, 20);
    let before = rush(&edge, &paths[..6]).await;
    record_queue(&shop).await;

    wipe_redis(&shop).await;
    assert_eq!(edge.click(&paths[6]).await.outcome(), (503, "unavailable"));

    let worker = shop.serve("worker").await;
    let all = rush(&edge, &paths).await;
    assert!(all.len() == 10 && all.is_superset(&before), "{all:?}");
    assert_eq!(held(&worker).await, all);
    worker.audit().await;
}

async fn an_apply_to_a_wiped_redis_counts_what_the_ledger_has(database: Database) {
    let shop = Installation::new(database).await;
    let edge = open(&shop, "edge", "stock = 10").await;
    sell(&edge, 6).await;
    record_queue(&shop).await;

    wipe_redis(&shop).await;
    edge.apply(&offer("stock = 11"));

    assert_eq!(sell(&edge, 20).await.len(), 5);
}

async fn a_wipe_in_mid_crowd_ends_with_exactly_the_stock_sold(database: Database) {
    let shop = Installation::new(database).await;
    let node = open(&shop, "all", "stock = 100").await;
    let paths = node.paths(OFFER, 200);
    let mut crowd = Box::pin(replies(&node, &paths));
    assert_eq!(orders_in(crowd.by_ref().take(40).collect::<Vec<_>>().await).len(), 40);

    wipe_redis(&shop).await;
    crowd.count().await;

    await_rebuild(&node).await;
    await_available(&node, 0).await;
    let held = held(&node).await;
    assert_eq!(held.len(), 100);
    until("just the recorded orders are winners", async || rush(&node, &paths).await == held).await;
    node.audit().await;
}
