//! `flashgate init`

use std::{collections::HashSet, fs, os::unix::fs::PermissionsExt};

use serde_json::json;

use crate::{
    selling::set_up::{assert_says, assert_won},
    support::{Database, Installation, Run, solve},
};

#[tokio::test]
async fn the_written_files_run_a_sale_as_they_are() {
    let shop = Installation::new(Database::Sqlite).await;
    let (node, ann) = (shop.serve("all").await, shop.buyer("ann"));

    node.run(&["apply", shop.dir.path().join("offers.toml").to_str().unwrap()]).success();

    let challenge = ann.challenge(&node, "phone").await;
    let token = ann.token(&node, "phone", &challenge, json!({ "answer": solve(&challenge) })).await;
    assert_won(node.buy(&token.field("purchase_path")).await);
    for private in [shop.config(), shop.dir.path().join("data")] {
        assert_eq!(fs::metadata(private).unwrap().permissions().mode() & 0o077, 0);
    }
}

#[tokio::test]
async fn secrets_are_fresh_and_never_overwritten() {
    let (shop, other) =
        (Installation::new(Database::Sqlite).await, Installation::new(Database::Sqlite).await);
    let secrets = |shop: &Installation| {
        let settings = shop.written_settings();
        ["/signing_keys/0", "/buyers/jwt_secret", "/admin/tokens/0/token", "/admin/tokens/1/token"]
            .map(|key| settings.pointer(key).unwrap().to_string())
    };
    let before = secrets(&shop);
    assert_eq!(HashSet::<_>::from_iter(before.iter().chain(&secrets(&other))).len(), 8);

    let again = Run::of(Installation::command(&shop.config()).arg("init").arg(shop.dir.path()));

    assert_says(&again.failure(), &["flashgate.toml exists"]);
    assert_eq!(secrets(&shop), before);
}
