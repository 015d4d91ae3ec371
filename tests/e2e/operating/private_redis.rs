//! The `redis-server` that a node runs for itself.

use std::{fs, os::unix::fs::symlink};

use rustix::process::{Pid, Signal, kill_process};

use super::refusal_to_start;
use crate::{
    selling::set_up::{assert_says, on_sale, open},
    support::{Database, Installation, program, until},
};

async fn redis_pid(shop: &Installation) -> Pid {
    let info: String = shop.ask_redis(&["INFO", "server"]).await;
    let pid = info.lines().find_map(|line| line.strip_prefix("process_id:")).unwrap();
    Pid::from_raw(pid.parse().unwrap()).unwrap()
}

/// In a container, nothing may be there to reap it.
fn has_ended(pid: Pid) -> bool {
    let stat = fs::read_to_string(format!("/proc/{}/stat", pid.as_raw_nonzero()));
    stat.ok().is_none_or(|stat| stat.contains(") Z "))
}

#[tokio::test]
async fn it_is_restarted_with_its_queue_when_killed() {
    let (shop, edge) = open(Installation::new(Database::Sqlite).await, "edge", "stock = 5").await;
    shop.buyer("ann").win(&edge, "phone").await;
    let killed = redis_pid(&shop).await;

    kill_process(killed, Signal::KILL).unwrap();

    shop.buyer("bob").win(&edge, "phone").await;
    assert_ne!(redis_pid(&shop).await, killed);
    assert_eq!(edge.admin_get("offers/phone").await["queued"], 2);
}

#[tokio::test]
async fn it_ends_with_its_node_however_that_ends() {
    let shop = Installation::new(Database::Sqlite).await;
    for signal in [Signal::KILL, Signal::TERM, Signal::INT] {
        let mut node = shop.serve("all").await;
        let redis = redis_pid(&shop).await;
        assert!(!has_ended(redis));

        node.process.end_with(signal).await;

        until("Redis has ended", async || has_ended(redis)).await;
    }
}

#[tokio::test]
async fn another_process_on_the_data_dir_shares_it_and_takes_it_over() {
    let (shop, mut owner) = on_sale("stock = 5").await;
    for (buyer, signal) in [("ann", Signal::KILL), ("bob", Signal::TERM)] {
        let redis = redis_pid(&shop).await;
        let heir = shop.serve("all").await;
        assert_eq!(redis_pid(&shop).await, redis);

        owner.process.end_with(signal).await;
        until("its Redis has ended", async || has_ended(redis)).await;

        shop.buyer(buyer).win(&heir, "phone").await;
        owner = heir;
    }
    assert_eq!(owner.recorded("phone").await["available"], 3);
}

#[tokio::test]
async fn when_it_is_not_installed_the_message_gives_the_command() {
    let shop = Installation::new(Database::Sqlite).await;
    symlink(program("setpriv"), shop.dir.path().join("setpriv")).unwrap();
    let mut serve = shop.serve_command("all");
    serve.env("PATH", shop.dir.path());

    assert_says(&refusal_to_start(&shop, serve).await, &["apt-get install redis-server"]);
}

#[tokio::test]
async fn a_long_or_odd_data_dir_holds_all_the_storage() {
    for name in ["deep/".repeat(60), "闪购 #1?mode=ro&%41 'a' \"b\" \\c".into()] {
        let shop = Installation::new(Database::Sqlite).await.set("DATA_DIR", &name);
        let (shop, node) = open(shop, "all", "stock = 1").await;

        shop.buyer("ann").win(&node, "phone").await;

        assert_eq!(node.recorded("phone").await["held"], 1);
        for file in ["ledger.db", "redis/redis.sock"] {
            assert!(shop.dir.path().join(&name).join(file).exists(), "{name}: {file}");
        }
    }
}
