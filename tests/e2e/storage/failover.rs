//! Replicas, and following the master when it changes.

use rustix::process::Signal;

use super::{buy_all, rehearsal};
use crate::support::{Cluster, Database, Flavour, Installation, Node, Redis, Sentinels, until};

async fn sale_on(url: String) -> (Installation, Node, Vec<String>) {
    let shop = Installation::new(Database::Postgres).await.set("REDIS__URL", url);
    let node = shop.serve("all").await;
    node.apply(&rehearsal("phone", 60));
    let paths = node.paths("phone", 100);
    assert_eq!(buy_all(&node, &paths[..20]).await, 20);
    node.recorded("phone").await;
    (shop, node, paths)
}

/// Every buyer keeps trying, as a 202 that Redis forgot is safe to send again.
async fn sells_exactly_the_rest(node: &Node, paths: &[String]) {
    until("the stock is sold", async || {
        buy_all(node, paths).await;
        node.recorded("phone").await["held"] == 60
    })
    .await;
    node.audit().await;
}

#[tokio::test]
async fn a_sale_goes_on_when_the_sentinels_replace_a_dead_master() {
    let mut group = Sentinels::start(&Flavour::default()).await;
    let (_shop, node, paths) = sale_on(group.url()).await;
    let master = group.master().await;

    group.servers[master].process.end_with(Signal::KILL).await;

    sells_exactly_the_rest(&node, &paths).await;
}

#[tokio::test]
async fn a_node_leaves_a_deposed_master_that_still_takes_writes() {
    let group = Sentinels::start(&Flavour::default()).await;
    let (_shop, node, paths) = sale_on(group.url()).await;
    let master = group.master().await;
    // The Sentinels cannot demote it.
    group.servers[master].ask::<()>(&["ACL", "SETUSER", "default", "-replicaof", "-slaveof"]).await;

    group.force_failover().await;

    let promoted = group.servers[1 - master].port;
    until("the node follows", async || node.process.log().contains(&format!(":{promoted}\"")))
        .await;
    sells_exactly_the_rest(&node, &paths).await;
    let key: Vec<String> = group.servers[1 - master].ask(&["KEYS", "*:buyers"]).await;
    assert!(group.servers[1 - master].ask::<u32>(&["HLEN", &key[0]]).await >= 60);
    assert!(group.servers[master].has("role", "master").await);
}

#[tokio::test]
async fn a_sale_goes_on_when_its_shard_freezes_and_is_failed_over() {
    let cluster = Cluster::start(&Flavour::default()).await;
    let (_shop, node, paths) = sale_on(cluster.url()).await;

    cluster.nodes[cluster.master_of("phone").await].process.signal(Signal::STOP);

    sells_exactly_the_rest(&node, &paths).await;
}

#[tokio::test]
async fn a_sale_goes_on_while_its_slot_moves() {
    let cluster = Cluster::start(&Flavour::default()).await;
    let (_shop, node, paths) = sale_on(cluster.url()).await;

    let (target, ()) =
        tokio::join!(cluster.reshard("phone"), sells_exactly_the_rest(&node, &paths));

    assert_eq!(cluster.master_of("phone").await, target);
}

#[tokio::test]
async fn a_batch_waits_for_a_replica_but_not_for_one_that_has_fallen_silent() {
    let shop = Installation::with_outside_redis(Database::Sqlite).await;
    let master = shop.redis.as_ref().unwrap();
    let replica =
        Redis::with(&Flavour::default(), &format!("replicaof 127.0.0.1 {}\n", master.port)).await;
    let node = shop.serve("edge").await;
    node.apply(&rehearsal("phone", 10_000));
    let mut paths = node.paths("phone", 10_000).into_iter();
    let mut click = async || node.click(&paths.next().unwrap()).await.status;
    let waits =
        async || master.ask::<String>(&["INFO", "commandstats"]).await.contains("cmdstat_wait:");

    until("a purchase has waited for the replica", async || click().await == 202 && waits().await)
        .await;
    replica.process.signal(Signal::STOP);

    // Asking the master for its own count keeps this true however slow the test runs.
    let is_lagging = async || {
        !master.info().await["slave0"].split("lag=").any(|lag| ["0", "1", "2"].contains(&lag))
    };
    let status = click().await;
    assert!(status == 503 || is_lagging().await, "{status} with no replica's word");
    until("purchases stop waiting for it", async || click().await == 202).await;
}

#[tokio::test]
async fn waiting_for_a_replica_can_be_turned_off() {
    let shop = Installation::with_outside_redis(Database::Sqlite)
        .await
        .set("REDIS__WAIT_FOR_REPLICA", false);
    let master = shop.redis.as_ref().unwrap();
    let _replica =
        Redis::with(&Flavour::default(), &format!("replicaof 127.0.0.1 {}\n", master.port)).await;
    until("the replica is online", async || {
        master.info().await.get("slave0").is_some_and(|it| it.contains("online"))
    })
    .await;
    let node = shop.serve("edge").await;
    node.apply(&rehearsal("phone", 10));

    assert_eq!(buy_all(&node, &node.paths("phone", 10)).await, 10);

    assert!(!master.ask::<String>(&["INFO", "commandstats"]).await.contains("cmdstat_wait:"));
}

/// Two units, two winners, and a Redis that restarts knowing the first `kept` of them.
async fn restarted_knowing(kept: usize) -> (Installation, Node, Vec<String>) {
    let mut shop = Installation::with_outside_redis(Database::Sqlite).await;
    let (edge, worker) = (shop.serve("edge").await, shop.serve("worker").await);
    edge.apply(&rehearsal("phone", 2));
    let paths = edge.paths("phone", 3);
    buy_all(&edge, &paths[..kept]).await;
    shop.ask_redis::<()>(&["SAVE"]).await;
    buy_all(&edge, &paths[kept..2]).await;
    edge.recorded("phone").await;
    drop(worker);
    shop.redis.as_mut().unwrap().restart().await;
    (shop, edge, paths)
}

#[tokio::test]
async fn a_redis_that_has_lost_a_recorded_win_sells_nothing_until_it_is_rebuilt() {
    let (shop, _, paths) = restarted_knowing(1).await;
    let edge = shop.serve("edge").await;

    assert_eq!(edge.click(&paths[2]).await.outcome(), (503, "unavailable"));

    let worker = shop.serve("worker").await;
    assert_eq!(edge.buy(&paths[2]).await.outcome(), (409, "sold_out"));
    assert_eq!(edge.buy(&paths[1]).await.status, 200);
    assert_eq!(edge.recorded("phone").await["orders"], 2);
    until("the rebuild is counted", async || {
        worker.metric("flashgate_rebuilds_total", &[]).await == 1.0
    })
    .await;
}

#[tokio::test]
async fn a_redis_that_has_lost_nothing_sells_again_without_a_rebuild() {
    let (shop, edge, paths) = restarted_knowing(2).await;

    let worker = shop.serve("worker").await;

    edge.audit().await;
    assert_eq!(edge.buy(&paths[2]).await.outcome(), (409, "sold_out"));
    assert_eq!(worker.metric("flashgate_rebuilds_total", &[]).await, 0.0);
}

#[tokio::test]
async fn a_rebuild_cannot_be_finished_on_a_server_that_may_have_lost_its_pages() {
    let mut redis = Redis::start().await;
    let run = async |redis: &Redis, script: &str, arg: &str| {
        redis
            .ask::<Option<u8>>(&[
                "EVAL", script, "4", "state", "buyers", "queue", "winners", "me", arg,
            ])
            .await
    };
    let state = r#"{"epoch": 2, "terms": {}, "left": [1], "orders": 0, "server": true}"#;
    assert_eq!(run(&redis, flashgate_lua::FENCE, "0").await, Some(1));
    redis.ask::<()>(&["SAVE"]).await;

    redis.restart().await;

    assert_eq!(run(&redis, flashgate_lua::REOPEN, state).await, None);
    assert_eq!(run(&redis, flashgate_lua::FENCE, "0").await, Some(1));
    assert_eq!(run(&redis, flashgate_lua::REOPEN, state).await, Some(1));
}
