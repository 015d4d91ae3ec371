//! The work of Redis and SQL grows with stock, nodes and time, and not with the crowd.

use flashgate_core::stock::LEASE;
use futures_util::{StreamExt, future::join_all, stream};
use serde_json::json;
use tokio::time::Instant;

use super::{
    crowd::{AT_ONCE, OFFER, SOLD_OUT, open, replies, rush, sell, unthrottled},
    faults::LedgerLock,
    records::{held, passed_to_redis},
};
use crate::support::{Database, Installation, Node};

on_each_database!(purchases_and_refusals_go_on_while_the_ledger_is_locked);

/// With no worker, whatever Redis does is the edge's doing.
async fn lone_edge(keys: &str) -> (Installation, Node) {
    let shop = unthrottled(Installation::with_outside_redis(Database::Sqlite).await);
    let edge = open(&shop, "edge", keys).await;
    (shop, edge)
}

/// Runs `crowd`, and holds the scripts that Redis itself counts to what the time taken explains.
async fn assert_costs_only_time(shop: &Installation, crowd: impl Future<Output = ()>) {
    const CALLS_PER_LEASE: f64 = 4.0;
    let start = Instant::now();
    shop.ask_redis::<()>(&["CONFIG", "RESETSTAT"]).await;
    crowd.await;

    let stats: String = shop.ask_redis(&["INFO", "commandstats"]).await;
    let calls = stats.lines().filter_map(|line| {
        let (command, rest) = line.strip_prefix("cmdstat_")?.split_once(":calls=")?;
        let calls = rest.split(',').next()?.parse::<f64>().ok();
        calls.filter(|_| command.starts_with("eval"))
    });
    let (calls, leases) = (calls.sum::<f64>(), start.elapsed().div_duration_f64(LEASE));
    assert!(calls > 0.0, "no script is counted in {stats}");
    assert!(calls <= CALLS_PER_LEASE * (leases + 2.0), "{calls} calls in {leases:.1} leases");
}

async fn assert_all_hear(edge: &Node, paths: &[String], refusal: (u16, &str)) {
    replies(edge, paths).for_each(async |reply| assert_eq!(reply.outcome(), refusal)).await;
}

#[tokio::test]
async fn only_as_many_purchases_reach_redis_as_there_is_stock() {
    let (shop, edge) = lone_edge("stock = 5").await;
    let paths = edge.paths(OFFER, 2000);

    assert_costs_only_time(&shop, async { assert_eq!(rush(&edge, &paths).await.len(), 5) }).await;

    assert_eq!(passed_to_redis(&edge).await, 5.0);
}

#[tokio::test]
async fn polling_a_sold_out_offer_and_asking_for_its_challenge_stay_at_the_edge() {
    let (shop, edge) = lone_edge("stock = 1").await;
    let (buyer, status) = (shop.buyer("late"), format!("/v1/offers/{OFFER}"));

    let crowd = stream::iter(0..500).for_each_concurrent(AT_ONCE, async |_| {
        assert_eq!(edge.get(&status).await.status, 200);
        assert_eq!(buyer.challenge(&edge, OFFER).await.outcome(), SOLD_OUT);
    });
    assert_costs_only_time(&shop, async {
        assert_eq!(sell(&edge, 2).await.len(), 1);
        crowd.await;
    })
    .await;
}

#[tokio::test]
async fn a_crowd_that_wants_two_of_the_last_one_stays_at_the_edge() {
    let (shop, edge) = lone_edge("stock = 2\nper_buyer = 2").await;
    let buyers = Vec::from_iter((0..50).map(|number| shop.buyer(number)));
    let two = buyers.iter().map(|buyer| buyer.path_for(&edge, OFFER, json!({ "quantity": 2 })));
    let paths = join_all(two).await;
    shop.buyer("modest").win(&edge, OFFER).await;
    let before = passed_to_redis(&edge).await;

    for _ in 0..10 {
        assert_all_hear(&edge, &paths, (409, "not_enough_stock")).await;
    }

    assert_eq!(passed_to_redis(&edge).await, before);
    assert_eq!(sell(&edge, 2).await.len(), 1, "the last unit is still on sale");
}

#[tokio::test]
async fn a_buyer_at_the_limit_who_keeps_trying_reaches_redis_once_a_lease() {
    let (shop, edge) = lone_edge("stock = 10").await;
    let buyer = shop.buyer("insistent");
    buyer.win(&edge, OFFER).await;
    let path = buyer.path(&edge, OFFER).await;
    let (before, start) = (passed_to_redis(&edge).await, Instant::now());

    for _ in 0..300 {
        assert_eq!(edge.buy(&path).await.outcome(), (409, "limit_reached"));
    }

    let leases = start.elapsed().div_duration_f64(LEASE);
    let passed = passed_to_redis(&edge).await - before;
    assert!((1.0..=leases + 1.0).contains(&passed), "{passed} calls in {leases:.1} leases");
}

async fn purchases_and_refusals_go_on_while_the_ledger_is_locked(database: Database) {
    let shop = Installation::new(database).await;
    let (a, b) = (open(&shop, "all", "stock = 10").await, shop.serve("edge").await);
    let paths = a.paths(OFFER, 200);
    let lock = LedgerLock::take(&shop).await;

    let first = shop.buyer("first").win(&b, OFFER).await;
    let mut won = rush(&a, &paths).await;
    assert_eq!(won.len(), 9);
    assert_eq!(rush(&b, &paths).await, won);
    assert_eq!(b.metric("flashgate_queued_orders", &[]).await, 10.0, "the lock held");

    lock.release().await;
    won.insert(first);
    assert_eq!(held(&a).await, won);
}
