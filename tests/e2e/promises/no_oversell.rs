//! No more units are taken than exist, and no buyer passes the limit, under any fault.

use std::time::Duration;

use futures_util::{StreamExt, future::join_all};
use rustix::process::Signal;
use tokio::{join, time::sleep};

use super::{
    crowd::{OFFER, await_available, open, orders_in, replies, rush, sell},
    faults::{LedgerLock, tamper_with_ledger, tamper_with_redis},
    records::{await_rebuild, count_rows, held, recorded},
};
use crate::support::{Database, Installation};

on_each_database!(
    two_cancels_and_an_expiry_return_one_unit,
    a_buyer_racing_on_two_nodes_stops_at_the_limit,
    the_ledger_rejects_what_a_miscounting_redis_oversold,
    the_ledger_rejects_what_a_forgetful_redis_sold_past_the_limit,
);

/// Both databases at once, so as to wait only once.
#[tokio::test]
async fn a_node_that_is_stopped_mid_sale_and_continued_sells_nothing_twice() {
    join_all([Database::Sqlite, Database::Postgres].map(stop_a_node_mid_sale)).await;
}

async fn stop_a_node_mid_sale(database: Database) {
    const PAST_EVERY_TIMEOUT: Duration = Duration::from_secs(15);
    let shop = Installation::new(database).await;
    let steady = open(&shop, "all", "stock = 100").await;
    let sleeper = shop.serve("all").await;
    let paths = steady.paths(OFFER, 400);
    let mut crowd = Box::pin(replies(&sleeper, &paths[..200]));
    let before = orders_in(crowd.by_ref().take(20).collect::<Vec<_>>().await);

    sleeper.process.signal(Signal::STOP);
    let (meanwhile, after, ()) =
        join!(rush(&steady, &paths[200..]), crowd.collect::<Vec<_>>(), async {
            sleep(PAST_EVERY_TIMEOUT).await;
            sleeper.process.signal(Signal::CONT);
        });

    assert!(before.len() == 20 && !meanwhile.is_empty(), "both nodes sold");
    let won = &(&before | &meanwhile) | &orders_in(after);
    assert_eq!(won.len(), 100);
    assert_eq!(held(&sleeper).await, won);
    sleeper.audit().await;
}

async fn two_cancels_and_an_expiry_return_one_unit(database: Database) {
    const SEVERAL_TICKS: Duration = Duration::from_millis(300);
    let shop = Installation::new(database).await;
    let (a, b) = (open(&shop, "all", "stock = 3").await, shop.serve("all").await);
    let buyer = shop.buyer("undecided");
    let order = buyer.win(&a, OFFER).await;
    sell(&a, 2).await;
    assert_eq!(held(&a).await.len(), 3);

    // Both cancels, and both workers' expiries, pile up behind the lock.
    tamper_with_ledger(&shop, "UPDATE orders SET pay_by = 0 WHERE buyer = 'undecided'").await;
    let lock = LedgerLock::take(&shop).await;
    let (first, second, ()) = join!(buyer.cancel(&a, &order), buyer.cancel(&b, &order), async {
        sleep(SEVERAL_TICKS).await;
        lock.release().await;
    });

    assert_eq!(first.outcome(), second.outcome());
    assert!(matches!(first.outcome(), (200, _) | (409, "wrong_state")), "{first:?}");
    await_available(&b, 1).await;
    assert_eq!(sell(&b, 10).await.len(), 1);
    assert_eq!(held(&b).await.len(), 3);
    assert_eq!(count_rows(&shop, "SELECT COUNT(*) FROM events").await, 1);
    b.audit().await;
}

async fn a_buyer_racing_on_two_nodes_stops_at_the_limit(database: Database) {
    let shop = Installation::new(database).await;
    let nodes = [open(&shop, "all", "stock = 50\nper_buyer = 3").await, shop.serve("edge").await];
    let buyer = shop.buyer("greedy");
    let paths = join_all((0..12).map(|_| buyer.path(&nodes[0], OFFER))).await;

    let racing = paths.iter().zip(nodes.iter().cycle()).map(|(path, node)| node.buy(path));
    let replies = join_all(racing).await;

    let refused = replies.iter().filter(|reply| reply.outcome() == (409, "limit_reached"));
    assert_eq!(refused.count(), 9);
    assert_eq!(held(&nodes[0]).await.len(), 3);
    nodes[0].audit().await;
}

async fn the_ledger_rejects_what_a_miscounting_redis_oversold(database: Database) {
    let shop = Installation::new(database).await;
    let edge = open(&shop, "edge", "stock = 3").await;
    tamper_with_redis(&shop, OFFER, "state.left[1] = 8").await;
    let acknowledged = sell(&edge, 5).await;
    assert_eq!(acknowledged.len(), 5);

    let worker = shop.serve("worker").await;
    await_rebuild(&worker).await;

    let (held, rejected) = (held(&worker).await, recorded(&worker, "rejected").await);
    assert_eq!((held.len(), rejected.len()), (3, 2));
    assert_eq!(&held | &rejected, acknowledged);
    assert_eq!(sell(&edge, 5).await.len(), 0, "the three made-up units that were left are gone");
    worker.audit().await;
}

async fn the_ledger_rejects_what_a_forgetful_redis_sold_past_the_limit(database: Database) {
    let shop = Installation::new(database).await;
    let edge = open(&shop, "edge", "stock = 3").await;
    let buyer = shop.buyer("twice");
    buyer.win(&edge, OFFER).await;
    sell(&edge, 1).await;
    tamper_with_redis(&shop, OFFER, "redis.call('HDEL', BUYERS, 'twice')").await;
    let second = buyer.win(&edge, OFFER).await;

    let worker = shop.serve("worker").await;
    await_rebuild(&worker).await;

    assert_eq!(buyer.order(&edge, &second).await["state"], "rejected");
    await_available(&edge, 1).await;
    worker.audit().await;
}
