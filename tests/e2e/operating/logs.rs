//! What a node logs, and what it must not.

use reqwest::Method;
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::{
    selling::set_up::{assert_says, on_sale},
    support::{Installation, Process, Reply, eventually},
};

/// The log of a second node through a sale with 300 refusals, checked for secrets and their lines.
async fn log_of_a_sale(format: &str) -> String {
    let (shop, mut node) = on_sale("stock = 1").await;
    let mut serve = Installation::command(&shop.config());
    serve.arg("serve").env("FLASHGATE_LOG__FORMAT", format).env("FLASHGATE_LOG__LEVEL", "debug");
    serve.envs(["FLASHGATE_LISTEN", "FLASHGATE_ADMIN__LISTEN"].map(|name| (name, "127.0.0.1:0")));
    let mut logging = Process::spawn(&mut serve, shop.scratch("log"));
    [node.public, node.admin] = eventually("it serves", async || {
        let log = logging.log();
        let line =
            log.split_inclusive('\n').find(|it| it.contains("serving") && it.ends_with('\n'))?;
        let words = line.split([' ', '=', '"']).filter(|word| word.starts_with("127.0.0.1:"));
        Vec::from_iter(words.map(String::from)).try_into().ok()
    })
    .await;

    let (ann, bob) = (shop.buyer("ann"), shop.buyer("bob"));
    let (won, lost) = (ann.path(&node, "phone").await, bob.path(&node, "phone").await);
    node.buy(&won).await;
    node.admin_post("offers/phone/close", &json!({})).await;
    for _ in 0..100 {
        node.click(&lost).await;
        node.click(&format!("{won}x")).await;
        Reply::to(node.admin_request(Method::GET, "/admin/v1/orders").bearer_auth(&ann.jwt)).await;
    }
    logging.end_with(Signal::TERM).await;

    let (log, settings) = (logging.log(), shop.written_settings());
    let keys = [&settings["signing_keys"][0], &settings["buyers"]["jwt_secret"]];
    let tokens = [shop.admin_token("ops"), ann.jwt, bob.jwt, won, lost];
    for secret in keys.map(|key| key.as_str().unwrap().into()).into_iter().chain(tokens) {
        assert!(!log.contains(&secret[secret.len() - 20..]), "{log}");
    }
    assert!(log.lines().count() < 30, "{log}");
    log
}

#[tokio::test]
async fn a_text_log_names_the_operator_and_holds_no_secret_or_refusal() {
    let log = log_of_a_sale("text").await;

    assert_says(&log, &["by=ops offer=phone", "stopped"]);
    assert!(!log.contains('\x1b'), "{log}");
}

#[tokio::test]
async fn a_json_log_names_the_operator_and_holds_no_secret_or_refusal() {
    let log = log_of_a_sale("json").await;

    let lines = Vec::from_iter(log.lines().map(|line| line.parse::<Value>().unwrap()));
    assert!(lines.iter().any(|line| line["by"] == "ops" && line["offer"] == "phone"), "{log}");
}
