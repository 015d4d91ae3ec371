//! SIGTERM

use reqwest::Method;
use rustix::process::Signal;

use crate::{
    selling::set_up::open,
    support::{Database, Installation, Reply, eventually, until},
};

#[tokio::test]
async fn a_purchase_in_flight_is_answered_before_the_node_ends() {
    // A node waits only so long for Redis, so on a slow machine it may rightly say `unavailable`.
    until("the purchase outlasts the signal", async || {
        let shop = Installation::with_outside_redis(Database::Sqlite).await;
        let (shop, mut edge) = open(shop, "edge", "stock = 1\nrehearsal = true").await;
        let path = edge.paths("phone", 1).remove(0);
        shop.ask_redis::<()>(&["CLIENT", "PAUSE", "60000", "WRITE"]).await;
        let purchase = tokio::spawn(Reply::to(edge.request(Method::POST, &path)));
        until("the purchase waits for Redis", async || {
            let clients: String = shop.ask_redis(&["INFO", "clients"]).await;
            !clients.contains("blocked_clients:0") || purchase.is_finished()
        })
        .await;

        edge.process.signal(Signal::TERM);
        until("it drains", async || edge.process.log().contains("draining")).await;
        let in_flight = !purchase.is_finished();
        let readiness = edge.admin_request(Method::GET, "/readyz").send().await;
        shop.ask_redis::<()>(&["CLIENT", "UNPAUSE"]).await;

        let reply = purchase.await.unwrap();
        assert!(eventually("the node ends", async || edge.process.status()).await.success());
        if !in_flight || reply.is_transient() {
            return false;
        }
        assert_eq!((reply.status, readiness.unwrap().status().as_u16()), (202, 503));
        assert_eq!(shop.serve("all").await.recorded("phone").await["held"], 1);
        true
    })
    .await;
}
