//! What the public sees of offers, and when they sell.

use futures_util::future::join_all;
use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use super::set_up::{assert_won, column, on_sale};
use crate::support::{Node, sale, until};

async fn await_state(node: &Node, state: &str) {
    until(state, async || node.get("/v1/offers/phone").await["state"] == state).await;
}

#[tokio::test]
async fn nothing_is_issued_or_sold_before_the_opening() {
    let (shop, node) = on_sale("stock = 5").await;
    let ann = shop.buyer("ann");
    let (challenge, path) = (ann.challenge(&node, "phone").await, ann.path(&node, "phone").await);

    let opens = Timestamp::now() + SignedDuration::from_hours(1);
    node.apply(&sale("phone", &format!("stock = 5\nopens = '{opens}'")));

    await_state(&node, "upcoming").await;
    for reply in [
        ann.challenge(&node, "phone").await,
        ann.token(&node, "phone", &challenge, json!({})).await,
        node.buy(&path).await,
    ] {
        assert_eq!(reply.outcome(), (409, "not_open"));
        let wait: u32 = reply.headers["retry-after"].to_str().unwrap().parse().unwrap();
        assert!((3000..=3602).contains(&wait), "{wait}");
    }
}

#[tokio::test]
async fn a_sale_opens_and_closes_by_the_clock() {
    let (shop, node) = on_sale("stock = 5\nopens = 2098-01-01T00:00:00Z").await;
    let soon = || Timestamp::now() + SignedDuration::from_secs(1);

    let opens = soon();
    node.apply(&sale("phone", &format!("stock = 5\nopens = '{opens}'")));
    until("it opens", async || shop.buyer("ann").challenge(&node, "phone").await.status == 200)
        .await;
    assert!(Timestamp::now() >= opens);
    let path = shop.buyer("bob").path(&node, "phone").await;

    node.apply(&sale("phone", &format!("stock = 5\ncloses = '{}'", soon())));
    await_state(&node, "closed").await;
    assert_eq!(node.buy(&path).await.outcome(), (410, "closed"));
    assert_eq!(shop.buyer("bob").challenge(&node, "phone").await.outcome(), (410, "closed"));
}

#[tokio::test]
async fn no_challenge_is_posed_once_sold_out() {
    let (shop, node) = on_sale("stock = 1\ncaptcha = 'image'\nrehearsal = true").await;
    assert_won(node.buy(&node.paths("phone", 1)[0]).await);

    await_state(&node, "sold_out").await;

    assert_eq!(shop.buyer("ann").challenge(&node, "phone").await.outcome(), (409, "sold_out"));
    assert_eq!(node.get("/v1/offers/phone").await["available"], 0);
}

#[tokio::test]
async fn many_offers_sell_at_once_and_are_listed_in_pages() {
    let (shop, node) = on_sale("stock = 1\nrehearsal = true").await;
    let ids = Vec::from_iter((0..105).map(|number| format!("lot-{number:03}")));
    let long_over = sale("long-over", "stock = 1\ncloses = 2021-01-01T00:00:00Z");
    node.apply(&(String::from_iter(ids.iter().map(|id| sale(id, "stock = 1"))) + &long_over));

    let first = node.get("/v1/offers").await;
    let second = node.get(&format!("/v1/offers?after={}", first.field("next"))).await;
    assert_eq!([column(&first["items"], "id"), column(&second["items"], "id")].concat(), ids);
    assert!(second["next"].is_null());

    let race = async |id: &String| {
        let path = async |name| shop.buyer(format!("{name}-{id}")).path(&node, id).await;
        let paths = [path("ann").await, path("bob").await];
        let replies = join_all(paths.iter().map(|path| node.buy(path))).await;
        assert_eq!(replies.iter().filter(|reply| reply.status < 300).count(), 1, "{replies:?}");
    };
    join_all(ids.iter().step_by(4).map(race)).await;
    node.audit().await;
    assert_eq!(column(&node.run(&["offer", "list", "--json"]).json(), "id").len(), 107);
}
