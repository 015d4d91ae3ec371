//! A bad setting stops the node, with its place and without its secret.

use std::fs;

use super::refusal_to_start;
use crate::{
    selling::set_up::{assert_says, on_sale},
    support::{Database, Installation},
};

/// The refusal of the settings with `to` for the line that starts with `from`, and that line's place.
async fn with_line(from: &str, to: &str) -> (String, String) {
    let shop = Installation::new(Database::Sqlite).await;
    let text = fs::read_to_string(shop.config()).unwrap();
    let mut lines = Vec::from_iter(text.lines());
    let index = lines.iter().position(|line| line.trim_start().starts_with(from)).unwrap();
    lines[index] = to;
    fs::write(shop.config(), lines.join("\n")).unwrap();
    let refusal = refusal_to_start(&shop, shop.serve_command("all")).await;
    assert!(!shop.dir.path().join("data").exists());
    (refusal, format!("flashgate.toml:{}:", index + 1))
}

async fn with_variable(name: &'static str, value: &str) -> String {
    let shop = Installation::new(Database::Sqlite).await.set(name, value);
    refusal_to_start(&shop, shop.serve_command("all")).await
}

#[tokio::test]
async fn a_fault_in_the_file_is_named_by_line_and_key() {
    for (from, to, key) in [
        ("data_dir", "data_dri = 'data'", "data_dri"),
        ("data_dir", "data_dir = 'data", ""),
        ("signing_keys", "signing_keys = []", "signing_keys"),
        ("# backlog", "backlog = 0", "limits.backlog"),
        ("# backlog", "back_log = 10", "limits.back_log"),
        ("# token_lifetime", "token_lifetime = '25h'", "limits.token_lifetime"),
        ("# trusted", "trusted = ['cdn']", "proxy.trusted"),
        ("# url = \"postgres", "url = 'mysql://'", "database.url"),
        ("# level", "level = 'loud'", "log.level"),
        ("{ name = \"shop", "{ name = 'shop', scopes = ['read'] },", "admin.tokens[1]"),
    ] {
        let (refusal, place) = with_line(from, to).await;
        assert_says(&refusal, &[&place, key]);
    }
}

#[tokio::test]
async fn a_fault_in_the_environment_is_named_by_variable() {
    for (name, value) in [
        ("LISTEN", "8080"),
        ("LISTN", "x"),
        ("LIMITS__BACKLOG", "many"),
        ("LIMITS__PER_BUYER__BURST", "5"),
        ("LIMIT__BACKLOG", "5"),
        ("REDIS__URL", "nowhere"),
    ] {
        assert_says(&with_variable(name, value).await, &[&format!("FLASHGATE_{name}:")]);
    }
}

#[tokio::test]
async fn a_weak_secret_is_refused_and_not_echoed() {
    for weak in ["hunter2", "CHANGE_ME_to_something_long_and_random", &"xyz".repeat(20)] {
        let (refusal, place) = with_line("jwt_secret", &format!("jwt_secret = '{weak}'")).await;
        assert_says(&refusal, &[&place, "buyers.jwt_secret", "openssl rand"]);
        assert!(!refusal.contains(weak), "{refusal}");

        let refusal = with_variable("SIGNING_KEYS", &format!("['{weak}']")).await;
        assert_says(&refusal, &["FLASHGATE_SIGNING_KEYS", "openssl rand"]);
        assert!(!refusal.contains(weak), "{refusal}");
    }
}

#[tokio::test]
async fn a_secret_written_wrongly_is_not_echoed() {
    const SECRET: &str = "d41f09b7c2e8563a9b0c7e14f5a2d8c36e7b1a90";
    for line in ["signing_keys = 'S'", "signing_keys = [S]", "signing_keys = 'S", "keys = ['S']"] {
        let (refusal, place) = with_line("signing_keys", &line.replace('S', SECRET)).await;
        assert!(refusal.contains(&place) && !refusal.contains(SECRET), "{refusal}");
    }
}

#[tokio::test]
async fn a_secret_of_digits_is_not_echoed() {
    let refusal = with_variable("BUYERS__JWT_SECRET", "8675309442").await;

    assert!(!refusal.contains("8675309442"), "{refusal}");
    assert_says(&refusal, &["FLASHGATE_BUYERS__JWT_SECRET"]);
}

#[tokio::test]
async fn a_taken_port_is_refused_with_the_setting_to_change() {
    let (shop, node) = on_sale("stock = 1").await;
    let mut second = shop.serve_command("all");
    second.env("FLASHGATE_ADMIN__LISTEN", &node.admin);

    assert_says(&refusal_to_start(&shop, second).await, &[&node.admin, "`admin.listen`"]);
}

#[tokio::test]
async fn the_environment_is_read_as_containers_set_it() {
    let shop = Installation::new(Database::Sqlite).await;
    let key = shop.written_settings()["signing_keys"][0].as_str().unwrap().to_owned();
    let shop = shop.set("SIGNING_KEYS", key).set("DATA_DIR", 2027).set("REDIS__URL", "");
    let shop = shop.set("SERVICE_HOST", "127.0.0.1").set("PORT_80_TCP_PROTO", "tcp");

    let _node = shop.serve("all").await;

    assert!(shop.dir.path().join("2027/redis/redis.sock").exists());
}
