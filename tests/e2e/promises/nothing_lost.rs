//! What was acknowledged is recorded, once.

use futures_util::{StreamExt, stream};
use reqwest::Method;
use serde_json::Value;
use tokio::join;

use super::{
    crowd::{AT_ONCE, OFFER, Orders, await_available, open, persist, rush, sell},
    faults::{fail_over, redis_that_never_answers_for, replicate, roll_back},
    records::{await_rebuild, held, rebuilds, record_queue},
};
use crate::support::{Database, Installation, Node, until};

on_each_database!(
    recorded_orders_survive_a_crash_of_everything_and_an_empty_redis,
    an_order_whose_node_died_before_replying_is_returned_by_the_repeat,
    a_recorded_entry_whose_number_is_reused_after_a_failover_is_noticed,
    two_workers_record_each_order_once,
);

/// Differs with every start of the server.
async fn redis_run(shop: &Installation) -> String {
    let info: String = shop.ask_redis(&["INFO", "server"]).await;
    info.lines().find(|line| line.starts_with("run_id:")).unwrap().into()
}

/// A killed process leaves its unsynced writes to the kernel, so no kill can show this.
#[tokio::test]
async fn the_private_redis_syncs_before_it_answers() {
    let shop = Installation::new(Database::Sqlite).await;
    let _node = shop.serve("edge").await;
    for setting in [["appendonly", "yes"], ["appendfsync", "always"]] {
        assert_eq!(shop.ask_redis::<Vec<String>>(&["CONFIG", "GET", setting[0]]).await, setting);
    }
}

#[tokio::test]
async fn every_202_survives_kill_9_of_everything_on_the_default_storage() {
    let shop = Installation::new(Database::Sqlite).await;
    let edge = open(&shop, "edge", "stock = 1000").await;
    let mut acknowledged = sell(&edge, 20).await;
    record_queue(&shop).await;
    let (paths, redis) = (edge.paths(OFFER, 300), redis_run(&shop).await);
    let requests = Vec::from_iter(paths.iter().map(|path| edge.request(Method::POST, path)));
    let mut crowd = stream::iter(requests)
        .map(async |request| request.send().await.ok()?.json::<Value>().await.ok())
        .buffer_unordered(AT_ONCE);

    let mut edge = Some(edge);
    while let Some(reply) = crowd.next().await {
        acknowledged.extend(reply.and_then(|reply| Some(reply["order_id"].as_str()?.into())));
        // The private Redis is killed with its node.
        edge.take_if(|_| acknowledged.len() >= 120);
    }
    assert!((120..320).contains(&acknowledged.len()), "the node died in mid-crowd");

    let node = shop.serve("all").await;
    assert_ne!(redis_run(&shop).await, redis, "Redis died too");
    assert_eq!(&acknowledged - &held(&node).await, Orders::new());
    rush(&node, &paths).await;
    assert_eq!(held(&node).await.len(), 320, "those who heard nothing have one order each");
    node.audit().await;
}

async fn recorded_orders_survive_a_crash_of_everything_and_an_empty_redis(database: Database) {
    let mut shop = Installation::with_outside_redis(database).await;
    let node = open(&shop, "all", "stock = 10").await;
    let paths = node.paths(OFFER, 10);
    let won = rush(&node, &paths).await;
    node.recorded(OFFER).await;

    drop(node);
    fail_over(&mut shop).await;
    if let Some(postgres) = &mut shop.postgres {
        postgres.crash().await;
        postgres.restart().await;
    }

    let node = shop.serve("all").await;
    await_available(&node, 0).await;
    assert_eq!(held(&node).await, won);
    assert_eq!(rush(&node, &paths).await, won);
}

async fn an_order_whose_node_died_before_replying_is_returned_by_the_repeat(database: Database) {
    let shop = Installation::with_outside_redis(database).await;
    let survivor = open(&shop, "all", "stock = 5").await;
    // This also has Redis load the script, which takes a reply.
    let earlier = shop.buyer("earlier").win(&survivor, OFFER).await;
    let path = shop.buyer("unlucky").path(&survivor, OFFER).await;
    let url = redis_that_never_answers_for(&shop, "unlucky").await;
    let shop = shop.set("REDIS__URL", url);
    let doomed = shop.serve("edge").await;
    await_available(&doomed, 4).await;

    let (reply, ()) = join!(doomed.request(Method::POST, &path).send(), async {
        await_available(&survivor, 3).await;
        drop(doomed);
    });
    assert!(!reply.is_ok_and(|reply| reply.status().is_success()));

    let repeat = survivor.buy(&path).await;
    assert_eq!(repeat.status, 200);
    assert_eq!(held(&survivor).await, [earlier, repeat.field("order_id")].into());
}

async fn a_recorded_entry_whose_number_is_reused_after_a_failover_is_noticed(database: Database) {
    let shop = Installation::with_outside_redis(database).await;
    let edge = open(&shop, "edge", "stock = 10").await;
    let paths = edge.paths(OFFER, 8);
    let mut won = rush(&edge, &paths[..6]).await;
    replicate(&shop).await;
    won.insert(persist(&edge, &paths[6]).await);
    record_queue(&shop).await;
    roll_back(&shop).await;
    won.insert(persist(&edge, &paths[7]).await);
    assert_eq!(edge.admin_get(&format!("offers/{OFFER}")).await["available"], 3);

    let worker = shop.serve("worker").await;
    await_rebuild(&worker).await;

    assert_eq!(held(&worker).await, won);
    assert_eq!(rush(&edge, &paths).await, won);
    assert_eq!(sell(&edge, 10).await.len(), 2);
    worker.audit().await;
}

async fn two_workers_record_each_order_once(database: Database) {
    let shop = Installation::new(database).await;
    let edge = open(&shop, "edge", "stock = 1000000").await;
    let (a, b) = join!(shop.serve("worker"), shop.serve("worker"));
    let share = async |worker: &Node| worker.metric("flashgate_record_batch_size_sum", &[]).await;

    let mut won = Orders::new();
    until("each worker has recorded orders", async || {
        won.extend(sell(&edge, 300).await);
        share(&a).await > 0.0 && share(&b).await > 0.0
    })
    .await;

    assert_eq!(edge.recorded(OFFER).await["held"], won.len());
    until("the shares add up", async || share(&a).await + share(&b).await == won.len() as f64)
        .await;
    assert_eq!(rebuilds(&a).await + rebuilds(&b).await, 0.0, "neither took the other for a fault");
    edge.audit().await;
}
