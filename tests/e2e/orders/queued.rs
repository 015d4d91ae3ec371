//! Orders that Redis has taken and no worker has recorded.

use reqwest::Method;
use serde_json::json;

use super::till::{PRICE, Till, notice};
use crate::{
    selling::set_up::column,
    support::{Database, Reply, sale},
};

on_each_database!(
    a_queued_order_is_seen_by_its_buyer_and_cannot_be_paid_yet,
    a_queued_order_is_recorded_at_the_price_it_was_bought_at,
);

async fn with_a_queued_order(database: Database) -> (Till, String) {
    let till = Till::in_role(database, "edge", "stock = 2").await;
    let order = till.shop.buyer("ann").win(&till.node, "phone").await;
    (till, order)
}

async fn a_queued_order_is_seen_by_its_buyer_and_cannot_be_paid_yet(database: Database) {
    let (till, order) = with_a_queued_order(database).await;
    let (node, ann) = (&till.node, till.shop.buyer("ann"));

    assert_eq!(ann.order(node, &order).await["state"], "queued");
    assert_eq!(column(&ann.get(node, "/v1/orders").await["items"], "state"), ["queued"]);
    assert_eq!(till.shop.buyer("bob").order(node, &order).await.status, 404);
    let early = node.as_operator(Method::POST, "payments").json(&notice(&[&order], "tx-1", PRICE));
    assert_eq!(Reply::to(early).await.outcome(), (503, "unavailable"));

    let _worker = till.shop.serve("worker").await;
    node.recorded("phone").await;
    assert_eq!(till.state(&order).await, "awaiting_payment");
    assert_eq!(till.pay(&order, "tx-1").await["paid"], json!([order]));
}

async fn a_queued_order_is_recorded_at_the_price_it_was_bought_at(database: Database) {
    let (till, before) = with_a_queued_order(database).await;
    till.node.apply(&sale("phone", "stock = 2\nprice = '150'\ncurrency = 'USD'"));
    let after = till.shop.buyer("bob").win(&till.node, "phone").await;

    let _worker = till.shop.serve("worker").await;

    for (id, amount, currency) in [(before, PRICE, "CNY"), (after, 15_000, "USD")] {
        let order = till.order(&id).await;
        assert_eq!(
            (&order["amount_minor"], &order["currency"]),
            (&json!(amount), &json!(currency))
        );
    }
}

#[tokio::test]
async fn a_queued_order_never_shows_a_price_that_came_after_it() {
    let (till, order) = with_a_queued_order(Database::Sqlite).await;

    till.node.apply(&sale("phone", "stock = 2\nprice = '150'"));

    let seen = till.shop.buyer("ann").order(&till.node, &order).await;
    assert_eq!(seen["state"], "queued");
    assert!(seen["amount_minor"] == PRICE || seen["amount_minor"].is_null(), "{}", seen.json);
}

#[tokio::test]
async fn a_queued_order_is_listed_by_a_node_that_did_not_sell_it() {
    let (till, order) = with_a_queued_order(Database::Sqlite).await;

    let other = till.shop.serve("edge").await;

    let list = till.shop.buyer("ann").get(&other, "/v1/orders").await;
    assert_eq!(column(&list["items"], "id"), [order]);
}

#[tokio::test]
async fn among_very_many_offers_a_list_owns_up_to_gaps_and_one_offers_has_none() {
    let (till, order) = with_a_queued_order(Database::Sqlite).await;
    till.node.apply(&String::from_iter((0..40).map(|id| sale(&id.to_string(), "stock = 1"))));
    let (other, ann) = (till.shop.serve("edge").await, till.shop.buyer("ann"));

    assert_eq!(ann.get(&other, "/v1/orders").await["complete"], false);

    let list = ann.get(&other, "/v1/orders?offer=phone").await;
    assert_eq!((column(&list["items"], "id"), &list["complete"]), (vec![order], &json!(true)));
}

#[tokio::test]
async fn a_list_is_not_called_complete_while_the_offer_awaits_its_rebuild() {
    let (till, order) = with_a_queued_order(Database::Sqlite).await;
    let buyers: Vec<String> = till.shop.ask_redis(&["KEYS", "*:buyers"]).await;
    till.shop.ask_redis::<()>(&["DEL", &buyers[0]]).await;
    let ann = till.shop.buyer("ann");

    assert_eq!(ann.get(&till.node, "/v1/orders").await["complete"], false);
    let one = ann.request(&till.node, Method::GET, &format!("/v1/orders/{order}"));
    assert_eq!(Reply::to(one).await.outcome(), (503, "unavailable"));
}
