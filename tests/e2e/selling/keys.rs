//! Whose purchase paths a node believes.

use serde_json::json;

use super::set_up::{assert_won, on_sale, open};
use crate::support::{Database, Installation};

const NEW_KEY: &str = "9f1c7b52e04ad836c5e9170fb3a2d4687e5c0b91a4f3d2e8";

#[tokio::test]
async fn keys_rotate_without_breaking_what_is_in_flight() {
    let (mut shop, old) = on_sale("stock = 5").await;
    let (ann, bob) = (shop.buyer("ann"), shop.buyer("bob"));
    let (path, challenge) = (ann.path(&old, "phone").await, bob.challenge(&old, "phone").await);

    let both = json!([NEW_KEY, shop.written_settings()["signing_keys"][0]]);
    shop = shop.set("SIGNING_KEYS", both);
    let rotating = shop.serve("edge").await;
    assert_won(rotating.buy(&path).await);
    let new_path =
        bob.token(&rotating, "phone", &challenge, json!({})).await.field("purchase_path");

    shop = shop.set("SIGNING_KEYS", json!([NEW_KEY]));
    let rotated = shop.serve("edge").await;
    assert_won(rotated.buy(&new_path).await);
    assert_eq!(rotated.buy(&path).await.outcome(), (403, "bad_token"));
}

#[tokio::test]
async fn a_path_of_another_installation_with_the_same_keys_is_refused() {
    let start = async || {
        let shop = Installation::new(Database::Sqlite).await.set("SIGNING_KEYS", json!([NEW_KEY]));
        open(shop, "all", "stock = 1").await
    };
    let ((shop, ours), (_other, theirs)) = (start().await, start().await);
    let path = shop.buyer("ann").path(&ours, "phone").await;

    assert_eq!(theirs.buy(&path).await.outcome(), (403, "bad_token"));
    assert_eq!(theirs.metric("flashgate_foreign_tokens_total", &[]).await, 1.0);
    assert_won(ours.buy(&path).await);
}

#[tokio::test]
async fn a_path_altered_anywhere_is_refused() {
    let shop = Installation::new(Database::Sqlite).await;
    let shop = shop.set("LIMITS__PER_ADDRESS", "{ per_second = 1, burst = 1000 }");
    let (shop, node) = open(shop, "all", "stock = 1").await;
    let path = shop.buyer("ann").path(&node, "phone").await;

    for at in "/v1/buy/".len()..path.len() {
        let mut altered = path.clone();
        altered.replace_range(at..=at, if &path[at..=at] == "A" { "B" } else { "A" });
        assert_eq!(node.click(&altered).await.outcome(), (403, "bad_token"), "at {at}");
    }
    assert_won(node.buy(&path).await);
}
