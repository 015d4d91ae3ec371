use serde_json::json;

use crate::support::{Database, Installation, sale, until};

on_each_database!(a_finished_offer_leaves_redis_after_its_last_token_and_its_orders_stay);

async fn a_finished_offer_leaves_redis_after_its_last_token_and_its_orders_stay(
    database: Database,
) {
    let shop = Installation::with_outside_redis(database).await;
    let shop = shop.set("LIMITS__CHALLENGE_LIFETIME", "4s").set("LIMITS__TOKEN_LIFETIME", "4s");
    let (node, buyer) = (shop.serve("all").await, shop.buyer("winner"));
    let keys = async |offer: &str| {
        shop.ask_redis::<Vec<String>>(&["KEYS", &format!("*{{{offer}}}*")]).await.len()
    };
    node.apply(&(sale("phone", "stock = 2") + &sale("running", "stock = 1")));
    let path = buyer.path(&node, "phone").await;
    let order = node.buy(&path).await.field("order_id");
    let cancelled = shop.buyer("quitter").win(&node, "phone").await;

    node.apply(&sale("phone", "stock = 2\ncloses = 2021-01-01T00:00:00Z"));
    until("the token has expired", async || {
        let had_keys = keys("phone").await > 0;
        let reply = node.buy(&path).await;
        assert!(
            reply.outcome() == (403, "token_expired") || (had_keys && reply.status == 200),
            "{reply:?}"
        );
        reply.status == 403
    })
    .await;
    until("its keys are gone", async || keys("phone").await == 0).await;

    assert_eq!(buyer.order(&node, &order).await["state"], "awaiting_payment");
    assert_eq!(
        node.admin_post(&format!("orders/{cancelled}/cancel"), &json!({})).await["state"],
        "cancelled"
    );
    assert_eq!(node.get("/v1/offers/phone").await["state"], "closed");
    assert_eq!(buyer.challenge(&node, "phone").await.outcome(), (410, "closed"));
    node.audit().await;
    assert_eq!((keys("phone").await, keys("running").await), (0, 1));

    // Opened again, it carries on from the ledger's count.
    node.apply(&sale("phone", "stock = 2"));
    assert_eq!(node.buy(&buyer.path(&node, "phone").await).await.outcome(), (409, "limit_reached"));
    shop.buyer("late").win(&node, "phone").await;
    assert_eq!(node.recorded("phone").await["available"], 0);
    node.audit().await;
}
