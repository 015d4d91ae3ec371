//! `flashgate offer …` and `flashgate tokens`

use crate::{
    selling::set_up::{assert_says, on_sale},
    support::{sale, until},
};

#[tokio::test]
async fn a_pause_holds_on_every_node_until_resumed_and_a_close_for_good() {
    let (shop, node) = on_sale("stock = 5").await;
    let edge = shop.serve("edge").await;
    let (ann, bob) = (shop.buyer("ann"), shop.buyer("bob"));
    let (first, second) = (ann.path(&edge, "phone").await, bob.path(&edge, "phone").await);
    let command = |action| node.run(&["offer", action, "phone"]);

    assert_says(&command("pause").success(), &["paused"]);
    node.apply(&sale("phone", "stock = 6"));
    assert_eq!(edge.buy(&first).await.outcome(), (409, "paused"));

    command("resume").success();
    until("it sells again", async || edge.buy(&first).await.status < 300).await;

    command("close").success();
    assert_says(&command("resume").failure(), &["closed"]);
    node.apply(&sale("phone", "stock = 7"));
    assert_eq!(edge.buy(&second).await.outcome(), (410, "closed"));
    let order = edge.buy(&first).await.field("order_id");
    node.recorded("phone").await;
    assert_says(
        &node.run(&["order", "mark-paid", &order, "--reference", "1"]).success(),
        &["paid"],
    );
}

#[tokio::test]
async fn the_shops_token_cannot_operate() {
    let (_shop, node) = on_sale("stock = 5\nrehearsal = true").await;

    for words in
        [["offer", "close", "phone"], ["buyer", "block", "ann"], ["tokens", "phone", "--buyers=1"]]
    {
        let refusal = node.run(&[&["--as", "shop"], &words[..]].concat()).failure();
        assert_says(&refusal, &["shop", "`operate`"]);
    }
    assert_says(&node.run(&["--as", "shop", "offer", "list"]).success(), &["open"]);
}

#[tokio::test]
async fn list_show_and_report_tell_how_a_sale_went_on_all_nodes() {
    let (shop, node) = on_sale("variants = [{ id = 'red', stock = 2 }]\nrehearsal = true").await;
    let edge = shop.serve("edge").await;
    for (path, node) in node.paths("phone", 5).iter().zip([&node, &edge].into_iter().cycle()) {
        node.buy(path).await;
    }
    node.recorded("phone").await;
    let words =
        |args: &[&str]| Vec::from_iter(node.run(args).success().split_whitespace()).join(" ");

    assert_says(
        &words(&["offer", "list"]),
        &["STOCK AVAILABLE HELD PAID", "phone sold_out 2 0 2 0"],
    );
    assert_says(&words(&["offer", "show", "phone"]), &["price 99.00 CNY", "red 2 0 2 0"]);
    assert_says(&node.run(&["offer", "show", "tablet"]).failure(), &["no offer tablet"]);
    until("the report has both nodes' counts", async || {
        let report = node.run(&["offer", "report", "phone", "--json"]).json();
        let seconds = report.as_array().unwrap();
        let total = |name| seconds.iter().filter_map(|it| it["counts"][name].as_u64()).sum::<u64>();
        ["order.created", "purchase.sold_out"].map(total) == [2, 3]
    })
    .await;
    assert_says(&words(&["offer", "report", "phone"]), &["SOLD_OUT", "total"]);
}

#[tokio::test]
async fn tokens_are_made_only_for_an_offer_that_was_always_a_rehearsal() {
    let (_shop, node) = on_sale("stock = 5").await;
    let rehearsal = "stock = 5\nrehearsal = true";

    assert_says(&node.run(&["tokens", "phone", "--buyers", "1"]).failure(), &["rehearsal = true"]);
    assert_says(&node.try_apply(&sale("phone", rehearsal)).failure(), &["cannot change"]);

    node.apply(&sale("trial", rehearsal));
    for path in node.paths("trial", 3) {
        node.buy(&path).await;
    }
    assert_eq!(node.recorded("trial").await["held"], 3);
}
