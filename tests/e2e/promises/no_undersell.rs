//! Whatever nobody holds is on sale, on every node.

use flashgate_core::stock::LEASE;
use futures_util::future::join_all;
use tokio::time::Instant;

use super::{
    crowd::{OFFER, SOLD_OUT, await_available, open, orders_in, persist, rush, sell},
    faults::{fail_over, freeze_redis, replicate, roll_back},
    records::{count_rows, held, record_queue},
};
use crate::support::{Database, Installation, eventually, until};

on_each_database!(
    twenty_clicks_with_no_worker_take_one_unit,
    a_unit_cancelled_through_one_node_sells_on_another_within_a_lease,
    an_edge_sells_again_the_wins_that_a_failover_dropped,
    a_restock_lost_before_it_was_recorded_still_sells,
    a_restock_lost_after_it_was_recorded_still_sells,
);

async fn twenty_clicks_with_no_worker_take_one_unit(database: Database) {
    let shop = Installation::new(database).await;
    let edge = open(&shop, "edge", "stock = 10").await;
    let path = shop.buyer("impatient").path(&edge, OFFER).await;

    let own = orders_in(join_all((0..20).map(|_| edge.buy(&path))).await);

    assert_eq!(own.len(), 1);
    await_available(&edge, 9).await;
    let others = sell(&edge, 20).await;
    assert_eq!(others.len(), 9);
    record_queue(&shop).await;
    assert_eq!(held(&edge).await, &own | &others);
}

async fn a_unit_cancelled_through_one_node_sells_on_another_within_a_lease(database: Database) {
    let shop = Installation::new(database).await;
    let (a, b) = (open(&shop, "all", "stock = 1").await, shop.serve("edge").await);
    let (first, waiting) = (shop.buyer("first"), &a.paths(OFFER, 1)[0]);
    let order = first.win(&a, OFFER).await;
    a.recorded(OFFER).await;
    assert_eq!(b.buy(waiting).await.outcome(), SOLD_OUT);

    assert_eq!(first.cancel(&a, &order).await["state"], "cancelled");
    let summary = format!("offers/{OFFER}");
    until("Redis has the unit", async || a.admin_get(&summary).await["available"] == 1).await;
    let returned = Instant::now();

    // A request is judged by when it was sent, which no slowness of the machine can make too late.
    let sold = eventually("the other node sells it", async || {
        let (sent, reply) = (Instant::now(), b.click(waiting).await);
        assert!(reply.outcome() != SOLD_OUT || sent < returned + LEASE, "sold out past the lease");
        (reply.status < 300).then(|| reply.field("order_id"))
    });
    assert_eq!([sold.await], *Vec::from_iter(held(&a).await));
}

#[tokio::test]
async fn permits_in_flight_are_busy_and_come_back_when_their_calls_time_out() {
    let mut shop = Installation::with_outside_redis(Database::Sqlite).await;
    let edge = open(&shop, "edge", "stock = 2").await;
    let paths = edge.paths(OFFER, 6);
    replicate(&shop).await;

    // If the lease runs out before the purchases arrive, none takes a permit, and this goes again.
    until("purchases have found every permit in flight", async || {
        await_available(&edge, 2).await;
        freeze_redis(&shop);
        let replies = join_all(paths.iter().map(|path| edge.click(path))).await;
        fail_over(&mut shop).await;

        let count = |outcome| replies.iter().filter(|reply| reply.outcome() == outcome).count();
        let (busy, timed_out) = (count((429, "busy")), count((503, "unavailable")));
        assert!(busy + timed_out == 6 && timed_out >= 2, "{replies:?}");
        busy > 0
    })
    .await;

    assert_eq!(rush(&edge, &paths).await.len(), 2);
}

async fn an_edge_sells_again_the_wins_that_a_failover_dropped(database: Database) {
    let mut shop = Installation::with_outside_redis(database).await;
    let edge = open(&shop, "edge", "stock = 3").await;
    let [kept, resent, dropped, late] = edge.paths(OFFER, 4).try_into().unwrap();
    let kept = persist(&edge, &kept).await;
    replicate(&shop).await;
    let resent_order = persist(&edge, &resent).await;
    persist(&edge, &dropped).await;
    assert_eq!(edge.buy(&late).await.outcome(), SOLD_OUT);

    fail_over(&mut shop).await;

    let late = persist(&edge, &late).await;
    assert_eq!(edge.buy(&resent).await.field("order_id"), resent_order);
    assert_eq!(edge.buy(&dropped).await.outcome(), SOLD_OUT, "the edge has unlearnt this win");
    record_queue(&shop).await;
    assert_eq!(held(&edge).await, [kept, resent_order, late].into());
    edge.audit().await;
}

async fn a_restock_lost_before_it_was_recorded_still_sells(database: Database) {
    lose_a_restock(database, async |_| {}).await;
}

async fn a_restock_lost_after_it_was_recorded_still_sells(database: Database) {
    lose_a_restock(database, async |shop| {
        let _worker = shop.serve("worker").await;
        let outbox = "SELECT COUNT(*) FROM releases";
        until("the restock is recorded", async || count_rows(shop, outbox).await == 0).await;
    })
    .await;
}

async fn lose_a_restock(database: Database, before_failover: impl AsyncFnOnce(&Installation)) {
    let shop = Installation::with_outside_redis(database).await;
    let edge = open(&shop, "edge", "stock = 1").await;
    let first = shop.buyer("first");
    let order = first.win(&edge, OFFER).await;
    record_queue(&shop).await;
    replicate(&shop).await;
    assert_eq!(first.cancel(&edge, &order).await["state"], "cancelled");
    before_failover(&shop).await;

    roll_back(&shop).await;
    await_available(&edge, 0).await;

    let worker = shop.serve("worker").await;
    await_available(&edge, 1).await;
    let won = sell(&edge, 5).await;
    assert_eq!(won.len(), 1);
    assert_eq!(held(&worker).await, won);
    worker.audit().await;
}
