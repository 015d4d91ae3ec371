//! Cancelling, refunding and expiry, and where the units go.

use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use super::till::Till;
use crate::{
    selling::set_up::{assert_says, try_to_buy, win_soon},
    support::{Database, sale},
};

on_each_database!(
    only_its_buyer_or_the_shop_cancels_a_hold_and_its_unit_sells_again,
    a_refund_restocks_or_withdraws,
    an_unpaid_hold_expires,
    an_extended_hold_outlives_its_first_deadline,
    three_lapses_allow_no_fourth_hold_until_the_setting_is_raised,
);

async fn only_its_buyer_or_the_shop_cancels_a_hold_and_its_unit_sells_again(database: Database) {
    let till = Till::open(database, "stock = 1\nmax_lapses = 1").await;
    let (node, ann, bob) = (&till.node, till.shop.buyer("ann"), till.shop.buyer("bob"));
    let first = till.hold("ann").await;

    assert_eq!(bob.order(node, &first).await.outcome(), (404, "not_found"));
    assert_eq!(bob.cancel(node, &first).await.outcome(), (404, "not_found"));
    for _ in 0..2 {
        assert_eq!(ann.cancel(node, &first).await["state"], "cancelled");
    }
    assert_eq!(till.events(&first).await, ["order.cancelled"]);

    let second = win_soon(&ann, node).await;
    node.recorded("phone").await;
    assert_says(&node.run(&["order", "cancel", &second]).success(), &["cancelled", "by ops"]);

    let third = win_soon(&bob, node).await;
    till.pay(&third, "tx-1").await;
    assert_eq!(bob.cancel(node, &third).await.outcome(), (409, "wrong_state"));
    till.await_stock([0, 0, 1, 0]).await;
}

async fn a_refund_restocks_or_withdraws(database: Database) {
    let till = Till::open(database, "stock = 2").await;
    let (returned, kept) = (till.hold("ann").await, till.hold("bob").await);
    let refund = |words: &[&str]| till.node.run(&[&["order", "mark-refunded"], words].concat());
    assert_says(&refund(&[&kept]).failure(), &["awaiting_payment", "cannot be refunded"]);
    till.pay(&returned, "tx-1").await;
    till.pay(&kept, "tx-2").await;

    for _ in 0..2 {
        refund(&[&returned, "--restock"]).success();
        refund(&[&kept]).success();
    }

    assert_says(&refund(&[&kept, "--restock"]).failure(), &["already refunded without restock"]);
    assert_eq!(till.events(&kept).await, ["order.paid", "order.refunded"]);
    till.await_stock([1, 0, 0, 1]).await;
    win_soon(&till.shop.buyer("bob"), &till.node).await;
    till.await_stock([0, 1, 0, 1]).await;
}

async fn an_unpaid_hold_expires(database: Database) {
    let till = Till::open(database, "stock = 1\npay_within = '1s'").await;
    let order = till.hold("ann").await;

    till.await_state(&order, "expired").await;

    let expired = till.order(&order).await;
    let time = |name| expired.field(name).parse::<Timestamp>().unwrap();
    assert!(time("created_at") + SignedDuration::from_secs(1) <= time("pay_by"));
    assert!(time("pay_by") <= time("ended_at"));
    assert_eq!(till.events(&order).await, ["order.expired"]);
    till.await_stock([1, 0, 0, 0]).await;
}

async fn an_extended_hold_outlives_its_first_deadline(database: Database) {
    let till = Till::in_role(database, "edge", "stock = 2").await;
    let worker = till.shop.serve("worker").await;
    let (extended, other) = (till.hold("ann").await, till.hold("bob").await);
    drop(worker);
    till.make_overdue(&extended).await;
    till.make_overdue(&other).await;
    let extend = |order: &str, by: &str| till.node.run(&["order", "extend", order, "--by", by]);

    extend(&extended, "10m").success();

    let _worker = till.shop.serve("worker").await;
    till.await_state(&other, "expired").await;
    assert_says(&extend(&other, "10m").failure(), &["expired"]);
    assert_says(&extend(&extended, "31 days").failure(), &["30 days"]);
    till.pay(&extended, "tx-1").await;
    assert_eq!(till.events(&extended).await, ["order.extended", "order.paid"]);
}

async fn three_lapses_allow_no_fourth_hold_until_the_setting_is_raised(database: Database) {
    let till = Till::open(database, "stock = 5").await;
    let ann = till.shop.buyer("ann");
    for _ in 0..3 {
        till.lapse(&win_soon(&ann, &till.node).await).await;
    }
    till.await_stock([5, 0, 0, 0]).await;

    assert_eq!(try_to_buy(&ann, &till.node, json!({})).await.outcome(), (403, "not_eligible"));
    till.hold("bob").await;

    till.node.apply(&sale("phone", "stock = 5\nmax_lapses = 4"));
    win_soon(&ann, &till.node).await;
}
