//! Payments that buy something, and notices that are not payments.

use futures_util::future::join_all;
use reqwest::Method;
use rustix::process::Signal;
use serde_json::json;
use sqlx::Connection;

use super::till::{PRICE, Till, notice};
use crate::support::{Database, Node, Reply, sale, until};

on_each_database!(
    a_payment_settles_its_order_once_and_its_reference_no_other,
    one_payment_settles_several_orders_or_none,
    a_notice_needs_a_token_with_the_payments_scope,
    ten_notices_on_two_nodes_pay_once_even_if_one_node_is_killed,
    a_free_order_is_paid_when_recorded,
);

async fn a_payment_settles_its_order_once_and_its_reference_no_other(database: Database) {
    let till = Till::open(database, "stock = 3").await;
    let (order, other) = (till.hold("ann").await, till.hold("bob").await);

    let (receipt, repeat) = (till.pay(&order, "tx-1").await, till.pay(&order, "tx-1").await);

    assert_eq!(receipt.json, json!({ "reference": "tx-1", "paid": [order], "refunds_due": [] }));
    assert_eq!((repeat.status, repeat.json), (200, receipt.json));
    assert_eq!(till.events(&order).await, ["order.paid"]);
    assert_eq!(till.shop.buyer("ann").order(&till.node, &order).await["state"], "paid");
    for reused in [notice(&[&other], "tx-1", PRICE), notice(&[&order], "tx-1", 1)] {
        assert_eq!(till.notify(&reused).await.outcome(), (409, "reference_reused"));
    }
    till.await_stock([1, 1, 1, 0]).await;
}

async fn one_payment_settles_several_orders_or_none(database: Database) {
    let till = Till::open(database, "stock = 1").await;
    till.node.apply(&sale("case", "stock = 1\nprice = '0.50'"));
    let (phone, case) =
        (till.hold("ann").await, till.shop.buyer("ann").win(&till.node, "case").await);
    till.node.recorded("case").await;

    let unknown = notice(&[&phone, "00000000000000000000-case"], "tx-1", PRICE + 50);
    assert_eq!(till.notify(&unknown).await.outcome(), (404, "not_found"));
    let twice = notice(&[&phone, &phone], "tx-1", 2 * PRICE);
    assert_eq!(till.notify(&twice).await.outcome(), (422, "invalid"));
    assert_eq!(till.state(&phone).await, "awaiting_payment");

    till.node.run(&["order", "mark-paid", &case, &phone, "--reference", "tx-1"]).success();

    assert_eq!([till.state(&phone).await, till.state(&case).await], ["paid"; 2]);
    let reordered = till.notify(&notice(&[&phone, &case], "tx-1", PRICE + 50)).await;
    assert_eq!(reordered["paid"].as_array().unwrap().len(), 2);
    assert_eq!(till.refunds_due(), json!([]));
}

async fn a_notice_needs_a_token_with_the_payments_scope(database: Database) {
    const READER: &str = "5be1c09a7d34f862b0e7a1c94d3f58e26a7b0c1d";
    let mut till = Till::open(database, "stock = 1").await;
    let order = till.hold("ann").await;
    let cashier = till.shop.admin_token("shop");
    let tokens = format!(
        "[{{ name = 'shop', token = '{cashier}', scopes = ['payments'] }},
          {{ name = 'staff', token = '{READER}', scopes = ['read', 'operate'] }}]"
    );
    till.shop.settings.push(("ADMIN__TOKENS", tokens));
    let node = till.shop.serve("edge").await;
    let payment = || {
        node.admin_request(Method::POST, "/admin/v1/payments").json(&notice(
            &[&order],
            "tx-1",
            PRICE,
        ))
    };

    assert_eq!(Reply::to(payment()).await.outcome(), (401, "unauthenticated"));
    for wrong in [&cashier[1..], &till.shop.buyer("ann").jwt] {
        assert_eq!(Reply::to(payment().bearer_auth(wrong)).await.status, 401);
    }
    assert_eq!(Reply::to(payment().bearer_auth(READER)).await.outcome(), (403, "forbidden"));
    assert_eq!(till.state(&order).await, "awaiting_payment");

    assert_eq!(Reply::final_to(payment().bearer_auth(&cashier)).await.status, 200);
    assert_eq!(till.order(&order).await["events"][0]["actor"], "shop");
}

async fn ten_notices_on_two_nodes_pay_once_even_if_one_node_is_killed(database: Database) {
    let till = Till::open(database, "stock = 2").await;
    for (buyer, kill) in [("ann", false), ("bob", true)] {
        let (order, second) = (till.hold(buyer).await, till.shop.serve("all").await);
        let notice = notice(&[&order], buyer, PRICE);

        // While the test holds the offer, every notice has to wait, so that they surely race.
        let mut ledger = till.shop.ledger().await;
        let mut lock = ledger.begin().await.unwrap();
        sqlx::query("UPDATE offers SET seq = seq").execute(&mut *lock).await.unwrap();
        let send = |node: &Node| node.as_operator(Method::POST, "payments").json(&notice).send();
        let notices = join_all([&till.node, &second].repeat(5).into_iter().map(send));
        let release = async {
            for node in [&till.node, &second] {
                let open = async || node.metric("flashgate_connections", &[]).await >= 5.0;
                until("the notices have arrived", open).await;
            }
            lock.rollback().await.unwrap();
            if kill {
                second.process.signal(Signal::KILL);
            }
        };
        let (responses, ()) = tokio::join!(notices, release);

        for response in responses.into_iter().filter(|response| !kill || response.is_ok()) {
            assert!(matches!(response.unwrap().status().as_u16(), 200 | 503));
        }
        assert_eq!(till.notify(&notice).await["paid"], json!([order]));
        assert_eq!(till.events(&order).await, ["order.paid"]);
    }
    assert_eq!(till.refunds_due(), json!([]));
    till.await_stock([0, 0, 2, 0]).await;
}

async fn a_free_order_is_paid_when_recorded(database: Database) {
    let till = Till::open(database, "stock = 2\nprice = '0'").await;

    let order = till.order(&till.hold("ann").await).await;

    assert_eq!((&order["state"], &order["pay_by"]), (&json!("paid"), &json!(null)));
    till.await_stock([1, 0, 1, 0]).await;
}

#[tokio::test]
async fn a_free_order_among_those_of_a_payment_is_among_its_paid() {
    let till = Till::in_role(Database::Sqlite, "all", "stock = 1").await;
    till.node.apply(&crate::support::sale("gift", "stock = 1\nprice = '0'"));
    let (phone, gift) =
        (till.hold("ann").await, till.shop.buyer("ann").win(&till.node, "gift").await);

    let receipt = till.node.admin_post("payments", &notice(&[&phone, &gift], "tx-1", PRICE)).await;

    assert_eq!(receipt["paid"], json!([phone, gift]));
}
