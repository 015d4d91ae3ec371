//! From the challenge to the order, as a buyer meets it.

use crate::support::{Database, Installation, sale};

on_each_database!(a_buyer_wins_the_last_unit);

async fn a_buyer_wins_the_last_unit(database: Database) {
    let shop = Installation::new(database).await;
    let node = shop.serve("all").await;
    node.apply(&sale("phone", "stock = 1"));
    let late = shop.buyer("late").path(&node, "phone").await;

    let order = shop.buyer("first").win(&node, "phone").await;

    assert_eq!(node.buy(&late).await.outcome(), (409, "sold_out"));
    assert_eq!(node.recorded("phone").await["held"], 1);
    assert_eq!(shop.buyer("first").order(&node, &order).await["state"], "awaiting_payment");
    node.audit().await;
}
