//! Which Redis a node accepts, and sharing one.

use super::{buy_all, rehearsal};
use crate::support::{
    Certificates, Cluster, Database, Flavour, Installation, Link, Proxy, Redis, Run, until,
};

async fn refusal_of(url: String) -> String {
    let shop = Installation::new(Database::Sqlite).await.set("REDIS__URL", url);
    Run::of(&mut shop.serve_command("all")).failure()
}

#[tokio::test]
async fn a_redis_that_may_evict_our_keys_is_refused_even_where_config_is_blocked() {
    let config = "maxmemory 1gb\nmaxmemory-policy allkeys-lru\nrename-command CONFIG \"\"\n";
    let redis = Redis::with(&Flavour::default(), config).await;
    assert!(
        refusal_of(redis.url())
            .await
            .contains("allkeys-lru, so it may evict orders; set it to noeviction")
    );
}

#[tokio::test]
async fn a_policy_that_evicts_only_expiring_keys_is_safe_since_ours_never_expire() {
    let redis =
        Redis::with(&Flavour::default(), "maxmemory 1gb\nmaxmemory-policy volatile-lru\n").await;
    let shop = Installation::new(Database::Sqlite).await.set("REDIS__URL", redis.url());
    let node = shop.serve("all").await;
    node.apply(&rehearsal("phone", 3));

    assert_eq!(buy_all(&node, &node.paths("phone", 5)).await, 3);

    assert!(redis.info().await["db0"].contains("expires=0"));
}

#[tokio::test]
async fn a_redis_that_turns_up_unfit_after_the_start_is_not_sold_from() {
    let redis = Redis::with(&Flavour::default(), "maxmemory-policy allkeys-random\n").await;
    let link = Proxy::to(redis.port);
    link.set(Link::Cut);
    let shop = Installation::new(Database::Sqlite)
        .await
        .set("REDIS__URL", format!("redis://127.0.0.1:{}", link.port));
    let node = shop.serve("all").await;

    link.set(Link::Sound);
    node.apply(&rehearsal("phone", 3));

    assert_eq!(node.click(&node.paths("phone", 1)[0]).await.outcome(), (503, "unavailable"));
    until("the log says why", async || node.process.log().contains("allkeys-random")).await;
    assert_eq!(redis.ask::<u32>(&["DBSIZE"]).await, 0);
}

#[tokio::test]
async fn a_wrong_password_or_kind_of_server_is_named_at_the_start() {
    let locked = Redis::with(&Flavour { password: true, ..Flavour::default() }, "").await;
    for login in ["", ":hunter2@"] {
        let message = refusal_of(format!("redis://{login}127.0.0.1:{}", locked.port)).await;
        assert!(message.contains("it denies us") && !message.contains("hunter2"), "{message}");
    }
    let shard = Redis::with(
        &Flavour::default(),
        &format!("cluster-enabled yes\ncluster-port {}\n", crate::support::free_port()),
    )
    .await;
    assert!(refusal_of(shard.url()).await.contains("redis+cluster://"));
    let sentinel = Redis::with(
        &Flavour::default(),
        &format!("sentinel monitor sale 127.0.0.1 {} 1\n", locked.port),
    )
    .await;
    assert!(refusal_of(sentinel.url()).await.contains("redis+sentinel://"));
}

#[tokio::test]
async fn a_server_whose_certificate_is_not_trusted_is_sent_nothing() {
    let (theirs, ours) = (Certificates::issue(), Certificates::issue());
    let flavour = Flavour { tls: Some(theirs.dir().into()), ..Flavour::default() };
    let redis = Redis::with(&flavour, "").await;
    let shop =
        Installation::new(Database::Sqlite).await.set("REDIS__URL", flavour.url("", [&redis]));
    let shop = shop.set("REDIS__CA_FILE", ours.authority().display());
    let node = shop.serve("all").await;

    node.apply(&rehearsal("phone", 3));

    assert!(node.process.log().contains("certificate"));
    assert_eq!(redis.ask::<u32>(&["DBSIZE"]).await, 0);
}

#[tokio::test]
async fn two_installations_share_a_redis_and_an_offers_id_without_touching() {
    let redis = Redis::start().await;
    let mut shops = Vec::new();
    for stock in [3, 5] {
        let shop = Installation::new(Database::Sqlite).await.set("REDIS__URL", redis.url());
        let node = shop.serve("all").await;
        node.apply(&rehearsal("phone", stock));
        shops.push((node, shop, stock));
    }
    for (node, _, stock) in &shops {
        assert_eq!(buy_all(node, &node.paths("phone", 10)).await, *stock);
    }
    for (node, _, stock) in &shops {
        assert_eq!(node.recorded("phone").await["orders"], *stock);
        assert_eq!(node.metric("flashgate_rebuilds_total", &[]).await, 0.0);
        node.audit().await;
    }
}

#[tokio::test]
async fn a_full_redis_takes_no_half_of_a_batch_and_sells_again_with_room() {
    let shop = Installation::with_outside_redis(Database::Sqlite).await;
    let node = shop.serve("all").await;
    node.apply(&rehearsal("phone", 5));
    let paths = node.paths("phone", 8);

    shop.ask_redis::<()>(&["CONFIG", "SET", "maxmemory", "1"]).await;
    assert_eq!(node.click(&paths[0]).await.outcome(), (503, "unavailable"));
    assert_eq!(node.recorded("phone").await["available"], 5);
    shop.ask_redis::<()>(&["CONFIG", "SET", "maxmemory", "0"]).await;

    assert_eq!(buy_all(&node, &paths).await, 5);
}

#[tokio::test]
async fn one_evicting_replica_is_enough_to_refuse_a_cluster() {
    let cluster = Cluster::start(&Flavour::default()).await;
    cluster.nodes[5].ask::<()>(&["CONFIG", "SET", "maxmemory-policy", "allkeys-lfu"]).await;
    // A replica is listed once it has been sent something.
    let port = cluster.nodes[5].port;
    for node in &cluster.nodes {
        let lists_it = async || {
            format!("{:?}", node.ask::<redis::Value>(&["CLUSTER", "SLOTS"]).await)
                .contains(&format!("int({port})"))
        };
        until("the replica is listed", lists_it).await;
    }

    assert!(refusal_of(cluster.url()).await.contains("allkeys-lfu"));
}

#[tokio::test]
async fn the_documented_rights_are_enough_for_a_sale() {
    let manual = include_str!("../../../docs/storage.md");
    let rights = manual.split('`').find(|code| code.starts_with("~flashgate:*")).unwrap();
    let redis = Redis::with(&Flavour::default(), &format!("user app on >key {rights}\n")).await;
    let url = format!("redis://app:key@127.0.0.1:{}/1", redis.port);
    let shop = Installation::new(Database::Sqlite).await.set("REDIS__URL", url);
    let node = shop.serve("all").await;
    node.apply(&rehearsal("phone", 3));

    assert_eq!(buy_all(&node, &node.paths("phone", 5)).await, 3);

    assert_eq!(node.recorded("phone").await["orders"], 3);
    assert_eq!(node.metric("flashgate_storage_up", &[]).await, 2.0);
    node.audit().await;
    let denied: Vec<redis::Value> = redis.ask(&["ACL", "LOG"]).await;
    assert_eq!(denied, []);
}
