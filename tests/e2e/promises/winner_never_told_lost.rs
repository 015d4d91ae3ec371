//! Repeating a purchase that won returns its order, or says to send it again.

use rustix::process::Signal;
use serde_json::json;

use super::{
    crowd::{OFFER, SOLD_OUT, await_available, open, persist, rush, unthrottled},
    faults::{fail_over, replicate},
};
use crate::support::{Database, Installation, Node, eventually, sale, until};

on_each_database!(
    a_cold_node_knows_a_winner_after_sell_out_pause_and_close,
    a_node_with_a_lease_on_sold_out_never_says_so_to_the_winner_of_a_returned_unit,
    an_expired_token_points_to_the_order_list,
    the_order_list_of_a_cold_node_has_an_order_that_is_still_queued,
);

async fn assert_repeats(node: &Node, path: &str, order: &str) {
    let repeat = node.buy(path).await;
    assert_eq!((repeat.status, repeat["order_id"].as_str()), (200, Some(order)), "{repeat:?}");
}

async fn a_cold_node_knows_a_winner_after_sell_out_pause_and_close(database: Database) {
    let shop = Installation::new(database).await;
    let node = shop.serve("all").await;
    let mut cases = Vec::new();
    for (offer, stock, action, refusal) in [
        ("gone", 1, None, SOLD_OUT),
        ("paused", 5, Some("pause"), (409, "paused")),
        ("closed", 5, Some("close"), (410, "closed")),
    ] {
        node.apply(&sale(offer, &format!("stock = {stock}\nrehearsal = true")));
        let [winner, loser] = node.paths(offer, 2).try_into().unwrap();
        let order = persist(&node, &winner).await;
        if let Some(action) = action {
            node.run(&["offer", action, offer]).success();
        }
        cases.push((winner, order, loser, refusal));
    }

    let with_room_for_winners = shop.serve("edge").await;
    let shop = shop.set("LIMITS__WINNERS", 0);
    for cold in [with_room_for_winners, shop.serve("edge").await] {
        for (winner, order, loser, refusal) in &cases {
            assert_repeats(&cold, winner, order).await;
            assert_eq!(cold.buy(loser).await.outcome(), *refusal);
            assert_repeats(&cold, winner, order).await;
        }
    }
}

#[tokio::test]
async fn a_cold_node_knows_more_winners_than_one_poll_brings() {
    let shop = Installation::with_outside_redis(Database::Sqlite).await;
    let edge = open(&shop, "edge", "stock = 300").await;
    let mut paths = edge.paths(OFFER, 300);
    // One at a time, so that each is a page of its own.
    for path in &paths {
        persist(&edge, path).await;
    }
    paths.reverse();

    let with_room_for_all = shop.serve("edge").await;
    let shop = shop.set("LIMITS__WINNERS", 200);
    for cold in [with_room_for_all, shop.serve("edge").await] {
        assert_eq!(rush(&cold, &paths).await.len(), 300);
    }
}

async fn a_node_with_a_lease_on_sold_out_never_says_so_to_the_winner_of_a_returned_unit(
    database: Database,
) {
    let shop = unthrottled(Installation::new(database).await);
    let (a, b) = (open(&shop, "all", "stock = 1").await, shop.serve("edge").await);
    let paths = a.paths(OFFER, 3);
    let mut order = persist(&a, &paths[0]).await;

    for path in &paths[1..] {
        a.recorded(OFFER).await;
        assert_eq!(b.buy(path).await.outcome(), SOLD_OUT);
        let cancelled = a.admin_post(&format!("orders/{order}/cancel"), &json!({})).await;
        assert_eq!(cancelled["state"], "cancelled");

        // Only a node with no lease sees the unit at the first moment that Redis would sell it.
        let cold = shop.serve("edge").await;
        order = persist(&cold, path).await;

        assert_repeats(&b, path, &order).await;
    }
}

async fn an_expired_token_points_to_the_order_list(database: Database) {
    let shop = Installation::new(database).await.set("LIMITS__TOKEN_LIFETIME", "1s");
    let node = open(&shop, "all", "stock = 1000\nper_buyer = 1000").await;
    let buyer = shop.buyer("returning");
    let (path, order) = eventually("a token is used in time", async || {
        let path = buyer.path(&node, OFFER).await;
        let reply = node.buy(&path).await;
        (reply.status < 300).then(|| (path, reply.field("order_id")))
    })
    .await;

    let refusal = async || Some(node.buy(&path).await).filter(|reply| reply.status != 200);
    let refusal = eventually("the token expires", refusal).await;

    assert_eq!(refusal.outcome(), (403, "token_expired"));
    assert!(refusal["detail"].as_str().unwrap().contains("/v1/orders"));
    assert_eq!(buyer.get(&node, "/v1/orders").await["items"][0]["id"], order);
}

/// The list is all that a winner with an expired token has, so an empty one says that they lost.
async fn the_order_list_of_a_cold_node_has_an_order_that_is_still_queued(database: Database) {
    let shop = Installation::new(database).await;
    let (a, b) = (open(&shop, "edge", "stock = 1").await, shop.serve("edge").await);
    let buyer = shop.buyer("winner");
    let order = buyer.win(&a, OFFER).await;

    for (name, node) in [("the node that sold it", &a), ("a cold node", &b)] {
        assert_eq!(buyer.get(node, "/v1/orders").await["items"][0]["id"], order, "on {name}");
    }
}

#[tokio::test]
async fn without_redis_purchases_are_unavailable_and_the_offer_still_answers() {
    let mut shop = Installation::with_outside_redis(Database::Sqlite).await;
    let edge = open(&shop, "edge", "stock = 1").await;
    let [winner, loser] = edge.paths(OFFER, 2).try_into().unwrap();
    let order = persist(&edge, &winner).await;
    assert_eq!(edge.buy(&loser).await.outcome(), SOLD_OUT);
    replicate(&shop).await;

    shop.redis.as_mut().unwrap().process.end_with(Signal::KILL).await;
    let status = format!("/v1/offers/{OFFER}");
    until("the lease runs out", async || edge.get(&status).await["available"].is_null()).await;

    for node in [&edge, &shop.serve("edge").await] {
        for path in [&winner, &loser] {
            let reply = node.click(path).await;
            assert_eq!(reply.outcome(), (503, "unavailable"));
            assert!(reply.headers.contains_key("retry-after"));
        }
        assert_eq!(node.get(&status).await.field("state"), "open");
        assert_eq!(node.get("/readyz").await.status, 200);
    }
    fail_over(&mut shop).await;
    await_available(&edge, 0).await;
    assert_repeats(&edge, &winner, &order).await;
}
