//! A blocked buyer gets no new order and keeps the old ones.

use super::till::Till;
use crate::support::{Database, until};

on_each_database!(a_blocked_buyer_gets_nothing_new_on_any_node_until_unblocked);

async fn a_blocked_buyer_gets_nothing_new_on_any_node_until_unblocked(database: Database) {
    let till = Till::open(database, "stock = 5\nper_buyer = 5").await;
    let (edge, ann) = (till.shop.serve("edge").await, till.shop.buyer("ann"));
    let (won, unused) = (ann.path(&edge, "phone").await, ann.path(&edge, "phone").await);
    let order = edge.buy(&won).await.field("order_id");

    till.node.run(&["buyer", "block", "ann", "ann", "nobody"]).success();

    let blocked = async || ann.challenge(&edge, "phone").await.outcome() == (403, "not_eligible");
    until("the other node has heard", blocked).await;
    assert_eq!(edge.buy(&unused).await.outcome(), (403, "not_eligible"));
    assert_eq!(edge.buy(&won).await.field("order_id"), order);
    assert_eq!(ann.order(&edge, &order).await.status, 200);
    till.hold("bob").await;

    till.node.run(&["buyer", "unblock", "ann"]).success();
    until("the same path buys", async || edge.buy(&unused).await.status < 300).await;
}
