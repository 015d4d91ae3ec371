//! One solved challenge makes at most one order, wherever and whenever it is sent.

use futures_util::future::join_all;
use serde_json::json;

use super::{
    crowd::{OFFER, await_available, open, orders_in, sell},
    faults::wipe_redis,
    records::{await_rebuild, held, recorded},
};
use crate::support::{Database, Installation, solve, until};

on_each_database!(
    a_solved_challenge_sent_to_two_nodes_makes_one_order,
    the_token_of_an_expired_order_takes_nothing_after_a_rebuild,
);

async fn a_solved_challenge_sent_to_two_nodes_makes_one_order(database: Database) {
    // The limit has room for both purchases, so only the challenge can make them one.
    let keys = r#"
        captcha = "altcha"
        per_buyer = 5
        variants = [{ id = "red", stock = 5 }, { id = "blue", stock = 5 }]
    "#;
    let shop = Installation::new(database).await;
    let (a, b) = (open(&shop, "all", keys).await, shop.serve("edge").await);
    let buyer = shop.buyer("bot");
    let challenge = buyer.challenge(&a, OFFER).await;
    let answer = solve(&challenge);
    let mut paths = Vec::new();
    for (node, variant) in [(&a, "red"), (&b, "blue")] {
        let choice = json!({ "answer": answer, "variant": variant });
        paths.push(buyer.token(node, OFFER, &challenge, choice).await.field("purchase_path"));
    }

    let racing = paths.iter().flat_map(|path| [a.buy(path), b.buy(path)]);
    let replies = join_all(racing).await;

    assert!(replies.iter().all(|reply| reply.status < 300), "{replies:?}");
    assert!(replies.iter().filter(|reply| reply.status == 202).count() <= 1);
    let won = orders_in(replies);
    assert_eq!(won.len(), 1);
    assert_eq!(held(&a).await, won);
    assert_eq!(a.recorded(OFFER).await["available"], 9);
}

async fn the_token_of_an_expired_order_takes_nothing_after_a_rebuild(database: Database) {
    let shop = Installation::new(database).await;
    let node = open(&shop, "all", "stock = 1\npay_within = '1s'").await;
    let buyer = shop.buyer("slow");
    let path = buyer.path(&node, OFFER).await;
    let order = node.buy(&path).await.field("order_id");
    until("the hold expires", async || recorded(&node, "expired").await.contains(&order)).await;

    wipe_redis(&shop).await;
    await_rebuild(&node).await;
    await_available(&node, 1).await;
    // A node that knows no winners has to put the replay to the rebuilt Redis.
    let shop = shop.set("LIMITS__WINNERS", 0);
    let forgetful = shop.serve("edge").await;

    for node in [&node, &forgetful] {
        let replay = node.buy(&path).await;
        assert_eq!((replay.status, replay.field("order_id")), (200, order.clone()));
    }
    assert_eq!(buyer.order(&node, &order).await["state"], "expired");
    assert_eq!(sell(&node, 1).await.len(), 1);
}
