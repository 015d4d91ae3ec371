use std::fs;

use rustix::process::Signal;
use serde_json::json;
use sqlx::{AnyConnection, Connection, Executor};

use super::{buy_all, rehearsal};
use crate::support::{Database, Installation, Run, until};

fn run(shop: &Installation, command: &str, file: &std::path::Path) -> Run {
    Run::of(Installation::command(&shop.config()).args(["--json", command]).arg(file))
}

#[tokio::test]
async fn a_restored_sale_stays_paused_until_the_operator_resumes_it() {
    let shop = Installation::new(Database::Sqlite).await;
    let (mut node, file) = (shop.serve("all").await, shop.scratch("db"));
    node.apply(&rehearsal("phone", 100));
    let paths = node.paths("phone", 110);
    buy_all(&node, &paths[..40]).await;
    node.recorded("phone").await;
    assert_eq!(run(&shop, "backup", &file).json()["orders"], 40);
    // Every hold is overdue by the restore, and Redis has seen later revisions than the backup.
    let mut copy = AnyConnection::connect(&format!("sqlite://{}", file.display())).await.unwrap();
    copy.execute("UPDATE orders SET pay_by = 1").await.unwrap();
    for stock in [101, 100] {
        node.apply(&rehearsal("phone", stock));
    }
    assert_eq!(buy_all(&node, &paths[40..100]).await, 60);
    assert!(run(&shop, "restore", &file).failure().contains("stop them all first"));
    node.process.end_with(Signal::TERM).await;

    let restored = run(&shop, "restore", &file).json();
    let node = shop.serve("all").await;

    assert!(
        std::path::Path::new(restored["replaced"].as_str().unwrap()).join("ledger.db").exists()
    );
    assert_eq!(node.buy(&paths[100]).await.outcome(), (409, "paused"));
    node.audit().await;
    assert_eq!(node.recorded("phone").await["held"], 40);
    assert_eq!(node.buy(&paths[0]).await.status, 200);

    node.apply(&rehearsal("phone", 41));
    node.admin_post("offers/phone/resume", &json!({})).await;
    assert_eq!(buy_all(&node, &paths[100..]).await, 1);
}

#[tokio::test]
async fn backups_taken_while_orders_are_recorded_are_each_whole() {
    let shop = Installation::new(Database::Sqlite).await;
    let node = shop.serve("all").await;
    node.apply(&rehearsal("phone", 3000));
    let paths = node.paths("phone", 3000);

    let mut backups = Vec::new();
    for paths in paths.chunks(1000) {
        let (file, mut command) = (shop.scratch("db"), Installation::command(&shop.config()));
        command.args(["--json", "backup"]).arg(&file);
        let back_up = async {
            let before = node.metric("flashgate_record_batch_size_sum", &[]).await;
            until("orders come in", async || {
                node.metric("flashgate_record_batch_size_sum", &[]).await > before
            })
            .await;
            tokio::task::spawn_blocking(move || Run::of(&mut command).json()).await.unwrap()
        };
        let (written, won) = tokio::join!(biased; back_up, buy_all(&node, paths));
        assert_eq!(won, 1000);
        backups.push((file, written["orders"].clone()));
    }

    for (file, orders) in backups {
        let elsewhere = Installation::new(Database::Sqlite).await;
        run(&elsewhere, "restore", &file).success();
        let node = elsewhere.serve("all").await;
        node.audit().await;
        let summary = node.recorded("phone").await;
        assert_eq!((&summary["held"], &summary["state"]), (&orders, &json!("paused")));
    }
}

#[tokio::test]
async fn a_backup_overwrites_nothing_and_a_damaged_one_replaces_nothing() {
    let shop = Installation::new(Database::Sqlite).await;
    let (mut node, file) = (shop.serve("all").await, shop.scratch("db"));
    node.apply(&rehearsal("phone", 1));
    run(&shop, "backup", &file).success();
    assert!(run(&shop, "backup", &file).failure().contains("is left as it is"));
    node.process.end_with(Signal::TERM).await;

    let whole = fs::read(&file).unwrap();
    for damaged in [&whole[..whole.len() / 2], b"not a ledger", b""] {
        fs::write(&file, damaged).unwrap();
        assert!(run(&shop, "restore", &file).failure().contains("is not a whole backup"));
    }

    let node = shop.serve("all").await;
    assert_eq!(node.recorded("phone").await["state"], "open");
}

#[tokio::test]
async fn a_restored_ledger_does_not_take_over_what_redis_did_after_the_backup() {
    let shop = Installation::new(Database::Sqlite).await;
    let (mut edge, file) = (shop.serve("edge").await, shop.scratch("db"));
    let mut worker = shop.serve("worker").await;
    edge.apply(&rehearsal("phone", 1));
    let order = edge.buy(&edge.paths("phone", 1)[0]).await.field("order_id");
    edge.recorded("phone").await;
    worker.process.end_with(Signal::TERM).await;
    run(&shop, "backup", &file).success();
    edge.admin_post(&format!("orders/{order}/cancel"), &json!({})).await;
    edge.process.end_with(Signal::TERM).await;

    run(&shop, "restore", &file).success();
    let node = shop.serve("all").await;

    node.audit().await;
    let summary = node.recorded("phone").await;
    assert_eq!((&summary["held"], &summary["available"]), (&json!(1), &json!(0)));
}

#[tokio::test]
async fn a_postgres_ledger_that_is_marked_as_restored_starts_paused_once() {
    let shop = Installation::new(Database::Postgres).await;
    shop.serve("all").await.apply(&rehearsal("phone", 1));
    shop.ledger().await.execute("UPDATE installation SET restored = 1").await.unwrap();

    let node = shop.serve("all").await;

    let path = node.paths("phone", 1).remove(0);
    assert_eq!(node.buy(&path).await.outcome(), (409, "paused"));
    node.admin_post("offers/phone/resume", &json!({})).await;
    assert!(shop.serve("edge").await.buy(&path).await.status < 300);
}
