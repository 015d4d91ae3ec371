//! Every queue, body, connection count and wait has a limit and a clear refusal.

use futures_util::future::join_all;
use reqwest::Method;
use serde_json::json;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    join,
    net::TcpStream,
    time::timeout,
};

use super::{
    crowd::{OFFER, open, persist},
    faults::LedgerLock,
    records::held,
};
use crate::support::{Database, Installation, Node, PATIENCE, Reply, until};

on_each_database!(past_the_backlog_limit_purchases_are_busy_and_winners_still_get_their_orders);

const HEALTH: &str = "GET /healthz HTTP/1.1\r\nhost: shop\r\nconnection: close\r\n\r\n";

/// Sends `bytes` on a new connection, and returns all that comes back until the node closes it.
async fn exchange(node: &Node, bytes: &str) -> String {
    let mut socket = TcpStream::connect(&node.public).await.unwrap();
    // A node that refuses unread bytes resets the connection, which fails either call.
    let _ = socket.write_all(bytes.as_bytes()).await;
    let mut reply = Vec::new();
    let _ = timeout(PATIENCE, socket.read_to_end(&mut reply)).await.expect("the node hangs up");
    String::from_utf8(reply).unwrap()
}

fn token_request(headers_and_body: &str) -> String {
    format!("POST /v1/offers/{OFFER}/token HTTP/1.1\r\nhost: shop\r\n{headers_and_body}")
}

async fn past_the_backlog_limit_purchases_are_busy_and_winners_still_get_their_orders(
    database: Database,
) {
    let shop = Installation::new(database).await.set("LIMITS__BACKLOG", 3);
    let (a, b) = (open(&shop, "all", "stock = 10").await, shop.serve("edge").await);
    let [first, second, third, waiting] = a.paths(OFFER, 4).try_into().unwrap();
    let lock = LedgerLock::take(&shop).await;
    let order = persist(&a, &first).await;
    persist(&a, &second).await;
    persist(&a, &third).await;

    for node in [&a, &b] {
        until("the node says busy", async || {
            let reply = node.click(&waiting).await;
            assert!(reply.is_transient() && reply.headers.contains_key("retry-after"), "{reply:?}");
            reply.outcome() == (429, "busy")
        })
        .await;
        assert_eq!(node.buy(&first).await.field("order_id"), order);
    }

    lock.release().await;
    assert!(b.buy(&waiting).await.status < 300);
    assert_eq!(held(&a).await.len(), 4);
}

#[tokio::test]
async fn a_connection_past_the_limit_is_refused_until_another_closes() {
    let shop = Installation::new(Database::Sqlite).await.set("LIMITS__CONNECTIONS", 4);
    let edge = shop.serve("edge").await;
    let mut sockets = Vec::new();
    for _ in 0..4 {
        sockets.push(TcpStream::connect(&edge.public).await.unwrap());
    }

    let refusal = exchange(&edge, HEALTH).await;
    assert!(refusal.starts_with("HTTP/1.1 503"), "{refusal}");
    assert!(refusal.contains("retry-after: ") && refusal.contains(r#""code":"unavailable""#));
    assert_eq!(Reply::to(edge.admin_request(Method::GET, "/readyz")).await.status, 200);

    sockets.pop();
    until("there is room", async || exchange(&edge, HEALTH).await.starts_with("HTTP/1.1 200"))
        .await;
}

#[tokio::test]
async fn an_oversized_head_is_refused() {
    let shop = Installation::new(Database::Sqlite).await;
    let edge = shop.serve("edge").await;

    for (kilobytes, status) in [(16, "HTTP/1.1 200"), (100, "HTTP/1.1 431")] {
        let cookie = format!("cookie: {}\r\nhost:", "x".repeat(kilobytes * 1024));
        let reply = exchange(&edge, &HEALTH.replace("host:", &cookie)).await;
        assert!(reply.starts_with(status), "{kilobytes} KB: {reply}");
    }
}

#[tokio::test]
async fn an_oversized_body_is_refused_whether_or_not_its_length_is_declared() {
    let shop = Installation::new(Database::Sqlite).await;
    let edge = open(&shop, "edge", "stock = 1").await;
    let body = json!({ "challenge": "x".repeat(9 * 1024) }).to_string();
    let (jwt, length) = (shop.buyer("wordy").jwt, body.len());

    for framed in [
        format!("content-length: {length}\r\n\r\n{body}"),
        format!("transfer-encoding: chunked\r\n\r\n{length:x}\r\n{body}\r\n0\r\n\r\n"),
    ] {
        let rest = format!("authorization: Bearer {jwt}\r\nconnection: close\r\n{framed}");
        let reply = exchange(&edge, &token_request(&rest)).await;
        assert!(reply.starts_with("HTTP/1.1 413") && reply.contains("too_large"), "{reply}");
    }
}

#[tokio::test]
async fn a_half_sent_request_is_cut() {
    let shop = Installation::new(Database::Sqlite).await;
    let edge = open(&shop, "edge", "stock = 1").await;
    let jwt = shop.buyer("slow").jwt;
    let half_a_body =
        token_request(&format!("authorization: Bearer {jwt}\r\ncontent-length: 100\r\n\r\n{{"));

    let (head, body) = join!(exchange(&edge, &HEALTH[..30]), exchange(&edge, &half_a_body));

    assert_eq!(head, "");
    assert!(body.starts_with("HTTP/1.1 408") && body.contains("too_slow"), "{body}");
}

#[tokio::test]
async fn a_buyer_past_their_allowance_is_slowed_and_nobody_else() {
    let shop = Installation::new(Database::Sqlite)
        .await
        .set("LIMITS__PER_BUYER__PER_SECOND", 1)
        .set("LIMITS__PER_BUYER__BURST", 5);
    let edge = open(&shop, "edge", "stock = 2").await;
    let [hasty, calm] = edge.paths(OFFER, 2).try_into().unwrap();

    let replies = join_all((0..100).map(|_| edge.click(&hasty))).await;

    assert!(replies.iter().any(|reply| reply.outcome() == (429, "slow_down")));
    assert_ne!(edge.click(&calm).await.outcome(), (429, "slow_down"));
}
