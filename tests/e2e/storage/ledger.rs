//! Connecting to the ledger, and its versions.

use futures_util::future::join_all;
use sqlx::Executor;

use super::{buy_all, rehearsal};
use crate::support::{Certificates, Database, Installation, Link, Proxy, Run};

on_each_database!(
    a_ledger_newer_than_the_binary_is_refused,
    nodes_that_start_together_create_one_ledger
);

async fn a_ledger_newer_than_the_binary_is_refused(database: Database) {
    let shop = Installation::with_outside_redis(database).await;
    drop(shop.serve("all").await);
    shop.ledger().await.execute("UPDATE installation SET version = version + 1").await.unwrap();

    assert!(Run::of(&mut shop.serve_command("all")).failure().contains("upgrade flashgate"));
}

async fn nodes_that_start_together_create_one_ledger(database: Database) {
    let shop = Installation::new(database).await;
    let nodes = join_all([(); 4].map(|()| shop.serve("all"))).await;

    nodes[0].apply(&rehearsal("phone", 4));
    for (node, path) in nodes.iter().zip(nodes[0].paths("phone", 4)) {
        assert!(node.buy(&path).await.status < 300);
    }
}

#[tokio::test]
async fn postgres_is_reached_over_verified_tls_and_its_password_is_never_printed() {
    let (certificates, others) = (Certificates::issue(), Certificates::issue());
    let mut shop = Installation::new(Database::Postgres).await;
    let postgres = shop.postgres.as_mut().unwrap();
    postgres.require_tls(&certificates, "hunter2").await;
    let port = postgres.port;
    let url = |password: &str, trusted: &Certificates| {
        let ca = trusted.authority();
        format!(
            "postgres://flashgate:{password}@127.0.0.1:{port}/postgres?sslmode=verify-full&sslrootcert={}",
            ca.display()
        )
    };

    for (url, cause) in
        [(url("hunter2", &others), "certificate"), (url("hunter3", &certificates), "password")]
    {
        let message =
            Run::of(shop.serve_command("all").env("FLASHGATE_DATABASE__URL", url)).failure();
        assert!(message.contains(cause) && !message.contains("hunter"), "{message}");
    }

    let shop = shop.set("DATABASE__URL", url("hunter2", &certificates));
    let node = shop.serve("all").await;
    node.apply(&rehearsal("phone", 3));
    assert_eq!(buy_all(&node, &node.paths("phone", 5)).await, 3);
    assert_eq!(node.recorded("phone").await["orders"], 3);
}

#[tokio::test]
async fn a_database_that_cannot_hold_every_buyers_id_is_refused() {
    let shop = Installation::new(Database::Postgres).await;
    shop.ledger()
        .await
        .execute("CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0")
        .await
        .unwrap();
    let url = shop.database_url().rsplit_once('/').unwrap().0.to_owned() + "/latin";

    assert!(
        Run::of(shop.serve_command("all").env("FLASHGATE_DATABASE__URL", url))
            .failure()
            .contains("LATIN1")
    );
}

#[tokio::test]
async fn a_worker_gives_up_connections_that_the_network_has_swallowed() {
    let shop = Installation::with_outside_redis(Database::Postgres).await;
    let edge = shop.serve("edge").await;
    let links =
        [shop.postgres.as_ref().unwrap().port, shop.redis.as_ref().unwrap().port].map(Proxy::to);
    let shop = shop
        .set("DATABASE__URL", format!("postgres://flashgate@127.0.0.1:{}/postgres", links[0].port));
    let shop = shop.set("REDIS__URL", format!("redis://127.0.0.1:{}", links[1].port));
    let worker = shop.serve("worker").await;
    edge.apply(&rehearsal("phone", 20));

    for (link, trouble) in links.iter().zip(["the ledger failed", "Redis failed"]) {
        link.set(Link::BlackHole);
        assert_eq!(buy_all(&edge, &edge.paths("phone", 10)).await, 10);
        crate::support::until("the worker notices", async || {
            worker.process.log().contains(trouble)
        })
        .await;
        link.set(Link::Sound);
        edge.recorded("phone").await;
    }
    assert_eq!(edge.recorded("phone").await["orders"], 20);
}
