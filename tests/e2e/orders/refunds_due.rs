//! Money that bought nothing is never dropped.

use serde_json::json;

use super::till::{PRICE, Till, notice};
use crate::{
    selling::set_up::{assert_says, column, win_soon},
    support::Database,
};

on_each_database!(
    a_wrong_amount_or_currency_is_due_until_a_notice_corrects_it,
    a_late_payment_is_due_and_the_next_buyer_keeps_the_unit,
    a_second_payment_is_due_until_marked_settled,
);

async fn a_wrong_amount_or_currency_is_due_until_a_notice_corrects_it(database: Database) {
    let till = Till::open(database, "stock = 1").await;
    let order = till.hold("ann").await;
    let (short, mut dollars) = (notice(&[&order], "tx-1", 99), notice(&[&order], "tx-2", PRICE));
    dollars["currency"] = "USD".into();

    for wrong in [&short, &short, &dollars] {
        assert_eq!(till.notify(wrong).await.outcome(), (409, "amount_mismatch"));
    }
    assert_eq!(till.state(&order).await, "awaiting_payment");
    let due = till.refunds_due();
    assert_eq!(column(&due, "reason"), ["amount_mismatch"; 2]);
    assert_eq!((&due[0]["amount_minor"], &due[1]["currency"]), (&json!(99), &json!("USD")));

    assert_eq!(till.pay(&order, "tx-1").await["paid"], json!([order]));
    assert_eq!(till.notify(&short).await.status, 409);
    assert_eq!(column(&till.refunds_due(), "reference"), ["tx-2"]);
    let settle = till.node.run(&["order", "mark-settled", &column(&due, "id")[0]]);
    assert_says(&settle.failure(), &["corrected"]);
}

async fn a_late_payment_is_due_and_the_next_buyer_keeps_the_unit(database: Database) {
    let till = Till::open(database, "stock = 1").await;
    let late = till.hold("ann").await;
    till.lapse(&late).await;
    let next = win_soon(&till.shop.buyer("bob"), &till.node).await;

    let (receipt, repeat) = (till.pay(&late, "tx-1").await, till.pay(&late, "tx-1").await);

    assert_eq!((receipt.status, &receipt["paid"]), (200, &json!([])));
    assert_eq!(repeat.json, receipt.json);
    assert_eq!(till.refunds_due(), receipt["refunds_due"]);
    assert_eq!(column(&receipt["refunds_due"], "reason"), ["too_late"]);
    assert_eq!([till.state(&late).await, till.state(&next).await], ["expired", "awaiting_payment"]);
    till.await_stock([0, 1, 0, 0]).await;
}

async fn a_second_payment_is_due_until_marked_settled(database: Database) {
    let till = Till::open(database, "stock = 1").await;
    let order = till.hold("ann").await;
    till.pay(&order, "tx-1").await;

    let due = &till.pay(&order, "tx-2").await["refunds_due"];

    assert_eq!(column(due, "reason"), ["already_paid"]);
    assert_eq!(due[0]["amount_minor"], PRICE);
    assert_eq!(till.order(&order).await["payment"], "tx-1");
    assert_eq!(till.node.metric("flashgate_refunds_due", &[]).await, 1.0);

    for _ in 0..2 {
        till.node.run(&["order", "mark-settled", &column(due, "id")[0]]).success();
        till.pay(&order, "tx-2").await;
    }
    assert_eq!(till.refunds_due(), json!([]));
    let all = till.node.run(&["order", "refunds-due", "--all", "--json"]).json();
    assert_eq!(column(&all, "state"), ["settled"]);
}
