//! The sale that most tests start from: one offer, `phone`.

use serde_json::{Value, json};

use crate::support::{Buyer, Database, Installation, Node, Reply, eventually, sale};

/// One node with every role, on SQLite. `keys` are those of [`sale`].
pub async fn on_sale(keys: &str) -> (Installation, Node) {
    open(Installation::new(Database::Sqlite).await, "all", keys).await
}

/// With the role `edge`, orders stay queued until the test starts a worker.
pub async fn open(shop: Installation, role: &str, keys: &str) -> (Installation, Node) {
    let node = shop.serve(role).await;
    node.apply(&sale("phone", keys));
    (shop, node)
}

/// All three steps, ending at the first refusal.
pub async fn try_to_buy(buyer: &Buyer, node: &Node, choice: Value) -> Reply {
    let challenge = buyer.challenge(node, "phone").await;
    if challenge.status != 200 {
        return challenge;
    }
    let token = buyer.token(node, "phone", &challenge, choice).await;
    if token.status != 200 {
        return token;
    }
    node.buy(&token.field("purchase_path")).await
}

/// Wins a unit that is on its way back on sale, and returns the order's id.
pub async fn win_soon(buyer: &Buyer, node: &Node) -> String {
    let win = async || Some(try_to_buy(buyer, node, json!({})).await).filter(|it| it.status < 300);
    eventually("the buyer wins", win).await.field("order_id")
}

/// A purchase that had to be sent again may be answered as a repeat.
#[track_caller]
pub fn assert_won(purchase: Reply) {
    assert!(matches!(purchase.status, 200 | 202), "{purchase:?}");
}

/// The given field of each element.
pub fn column(items: &Value, field: &str) -> Vec<String> {
    let items = items.as_array().unwrap_or_else(|| panic!("not a list: {items}"));
    items.iter().map(|item| item[field].as_str().unwrap().into()).collect()
}

#[track_caller]
pub fn assert_says(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is missing from:\n{text}");
    }
}
