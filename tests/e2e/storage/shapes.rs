//! The same sale on every shape of Redis and Valkey, each behind a password and TLS.

use serde_json::json;

use super::{buy_all, rehearsal};
use crate::support::{
    Certificates, Cluster, Database, Flavour, Installation, Redis, Sentinels, until,
};

const OFFERS: [&str; 6] = ["a", "b", "c", "d", "e", "f"];

/// Sells out, repeats, returns a unit, and loses every key.
async fn run_a_sale(url: String, certificates: &Certificates, masters: &[&Redis]) {
    let shop = Installation::new(Database::Postgres).await.set("REDIS__URL", url);
    let shop = shop.set("REDIS__CA_FILE", certificates.authority().display());
    let (edge, worker) = (shop.serve("edge").await, shop.serve("worker").await);
    worker.apply(&OFFERS.map(|id| rehearsal(id, 5)).concat());

    for offer in OFFERS {
        let paths = edge.paths(offer, 8);
        let first = edge.buy(&paths[0]).await.field("order_id");
        assert_eq!(buy_all(&edge, &paths).await, 5);
        assert_eq!(edge.buy(&paths[0]).await.field("order_id"), first);
        assert_eq!(
            worker.admin_post(&format!("orders/{first}/cancel"), &json!({})).await["state"],
            "cancelled"
        );
    }
    for offer in OFFERS {
        let path = edge.paths(offer, 1).remove(0);
        until("the cancelled unit sells", async || edge.buy(&path).await.status < 300).await;
        assert_eq!(edge.recorded(offer).await["orders"], 6);
    }
    for master in masters {
        assert!(
            !master.ask::<Vec<String>>(&["KEYS", "*:buyers"]).await.is_empty(),
            "a shard has no offer"
        );
        master.ask::<()>(&["FLUSHALL"]).await;
    }
    for offer in OFFERS {
        assert_eq!(edge.buy(&edge.paths(offer, 1)[0]).await.outcome(), (409, "sold_out"));
    }
    edge.audit().await;
}

fn secure(valkey: bool) -> (Flavour, Certificates) {
    let certificates = Certificates::issue();
    (Flavour { valkey, password: true, tls: Some(certificates.dir().into()) }, certificates)
}

async fn single(valkey: bool) {
    let (flavour, certificates) = secure(valkey);
    let server = Redis::with(&flavour, "").await;
    run_a_sale(flavour.url("", [&server]) + "/0", &certificates, &[&server]).await;
}

async fn sentinel(valkey: bool) {
    let (flavour, certificates) = secure(valkey);
    let group = Sentinels::start(&flavour).await;
    run_a_sale(group.url(), &certificates, &[&group.servers[0]]).await;
}

async fn cluster(valkey: bool) {
    let (flavour, certificates) = secure(valkey);
    let cluster = Cluster::start(&flavour).await;
    run_a_sale(cluster.url(), &certificates, &Vec::from_iter(&cluster.nodes[..3])).await;
}

macro_rules! on_redis_and_valkey {
    ($($shape:ident),*) => {$(
        mod $shape {
            #[tokio::test]
            async fn redis() {
                super::$shape(false).await;
            }

            #[tokio::test]
            async fn valkey() {
                super::$shape(true).await;
            }
        }
    )*};
}

on_redis_and_valkey!(single, sentinel, cluster);
