//! Leaving a load balancer without dropping a buyer.

use reqwest::Method;
use rustix::process::Signal;

use crate::support::{Database, Installation, Reply, client, sale, until};

#[tokio::test]
async fn during_the_drain_delay_a_node_says_that_it_is_not_ready_and_goes_on_selling() {
    let shop = Installation::new(Database::Sqlite).await.set("DRAIN_DELAY", "1h");
    let node = shop.serve("all").await;
    node.apply(&sale("phone", "stock = 1"));
    assert_eq!(node.get("/readyz").await.status, 200);

    node.process.signal(Signal::TERM);

    until("it is not ready", async || node.get("/readyz").await.status == 503).await;
    assert_eq!(Reply::to(node.admin_request(Method::GET, "/readyz")).await.status, 503);
    let newcomer = client().get(format!("http://{}/healthz", node.public));
    assert_eq!(Reply::to(newcomer).await.status, 200);
    shop.buyer("late").win(&node, "phone").await;
    assert_eq!(node.recorded("phone").await["held"], 1);
}
