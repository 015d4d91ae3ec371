//! Changing an offer while it sells.

use std::fs;

use serde_json::json;

use crate::{
    selling::set_up::{assert_says, assert_won, column, on_sale, open, try_to_buy, win_soon},
    support::{Database, Installation, Node, sale},
};

#[tokio::test]
async fn apply_shows_the_difference_and_a_dry_run_or_a_repeat_changes_nothing() {
    let (shop, node) = on_sale("stock = 5").await;
    shop.buyer("ann").win(&node, "phone").await;
    let (file, offers) =
        (shop.scratch("toml"), sale("phone", "stock = 8\nprice = 89") + &sale("case", "stock = 1"));
    fs::write(&file, &offers).unwrap();
    let difference = ["~ phone", "stock: 5 -> 8", r#""99.00 CNY" -> "89.00 CNY""#, "+ case"];

    assert_says(&node.run(&["apply", file.to_str().unwrap(), "--dry-run"]).success(), &difference);
    assert_eq!(node.recorded("phone").await["available"], 4);
    assert_eq!(node.get("/v1/offers/case").await.status, 404);

    assert_says(&node.try_apply(&offers).success(), &difference);
    assert_eq!(node.try_apply(&offers).success(), "= phone: unchanged\n= case: unchanged\n");
    assert_eq!(node.recorded("phone").await["available"], 7);
}

async fn change_stock_after_three_sales(shop: &Installation, node: &Node) {
    for name in ["ann", "bob", "cy"] {
        shop.buyer(name).win(node, "phone").await;
    }
    let outcome = async |name| try_to_buy(&shop.buyer(name), node, json!({})).await;

    let too_low = node.try_apply(&(sale("case", "stock = 1") + &sale("phone", "stock = 2")));
    assert_says(&too_low.failure(), &["offers.toml:", "sale[1].stock", "3 are held"]);
    assert_eq!(node.get("/v1/offers/case").await.status, 404);
    assert_eq!(node.admin_get("offers/phone").await["available"], 7);

    node.apply(&sale("phone", "stock = 3"));
    assert_eq!(outcome("di").await.outcome(), (409, "sold_out"));

    node.apply(&sale("phone", "stock = 4"));
    win_soon(&shop.buyer("di"), node).await;
    assert_eq!(outcome("ed").await.outcome(), (409, "sold_out"));
}

#[tokio::test]
async fn stock_rises_and_falls_mid_sale_but_not_below_what_is_taken() {
    let (shop, node) = on_sale("stock = 10").await;

    change_stock_after_three_sales(&shop, &node).await;

    assert_eq!(node.recorded("phone").await["held"], 4);
    node.audit().await;
}

#[tokio::test]
async fn queued_orders_count_when_stock_changes() {
    let (shop, edge) = open(Installation::new(Database::Sqlite).await, "edge", "stock = 10").await;

    change_stock_after_three_sales(&shop, &edge).await;

    assert_eq!(edge.admin_get("offers/phone").await["queued"], 4);
    let _worker = shop.serve("worker").await;
    assert_eq!(edge.recorded("phone").await["held"], 4);
    edge.audit().await;
}

#[tokio::test]
async fn variants_come_and_go_without_changing_what_a_path_buys() {
    let sizes = |ids: &[u32]| {
        let sizes = Vec::from_iter(ids.iter().map(|id| format!("{{ id = {id}, stock = 2 }}")));
        format!("variants = [{}]", sizes.join(", "))
    };
    let (shop, node) = on_sale(&sizes(&[41, 42, 43])).await;
    let path = async |size: &str| {
        shop.buyer(size).path_for(&node, "phone", json!({ "variant": size })).await
    };
    let (removed, moved) = (path("41").await, path("42").await);
    assert_won(node.buy(&path("43").await).await);

    let refusal = node.try_apply(&sale("phone", &sizes(&[41, 42]))).failure();
    assert_says(&refusal, &["variant 43", "1 are held"]);
    node.apply(&sale("phone", &sizes(&[44, 43, 42])));

    assert_eq!(column(&node.get("/v1/offers/phone").await["variants"], "id"), ["44", "43", "42"]);
    assert_eq!(node.buy(&removed).await.outcome(), (409, "sold_out"));
    let order = node.buy(&moved).await.field("order_id");
    assert_eq!(shop.buyer("42").order(&node, &order).await["variant"], "42");
    assert_won(node.buy(&path("44").await).await);
    assert_eq!(node.recorded("phone").await["available"], 3);
    node.audit().await;
}
