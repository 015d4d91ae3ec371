//! `deploy/three-nodes/`

use std::{collections::BTreeSet, pin::pin};

use futures_util::{StreamExt, stream};

use super::{prometheus::Prometheus, read, recipe::Recipe};
use crate::support::{Database, Installation, Reply, client, sale, until};

const STOCK: usize = 100;

#[tokio::test]
async fn the_recipe_sells_exactly_its_stock_though_the_masters_machine_is_lost() {
    let shop = Installation::new(Database::Postgres).await;
    let recipe = Recipe::new(&shop);
    let prometheus = Prometheus::start(&recipe.text("prometheus.yml"), &read("alerts.yml"));
    let mut machines = recipe.start_machines().await;
    let ((_nginx, url), http) = (recipe.start_nginx(), client());
    until("nginx answers", async || http.get(format!("{url}/v1/time")).send().await.is_ok()).await;
    machines[0].node.apply(&sale("phone", &format!("stock = {STOCK}\nrehearsal = true")));
    let paths = machines[0].node.paths("phone", 2 * STOCK);

    let buy = |path| Reply::final_to(http.post(format!("{url}{path}")));
    let mut crowd = pin!(stream::iter(&paths).map(buy).buffer_unordered(16));
    let mut replies: Vec<Reply> = crowd.by_ref().take(STOCK / 3).collect().await;
    let master = recipe.view_from(machines[0].address).await.remove("ip").unwrap();
    machines.retain(|machine| machine.address != master);
    replies.extend(crowd.collect::<Vec<_>>().await);

    let won = replies.iter().filter(|reply| reply.outcome() != (409, "sold_out"));
    let won = BTreeSet::from_iter(won.map(|reply| reply.field("order_id")));
    assert_eq!((machines.len(), won.len()), (2, STOCK));
    let survivor = &machines[0].node;
    assert_eq!(survivor.recorded("phone").await["held"], STOCK);
    for order in &won {
        assert_eq!(
            survivor.admin_get(&format!("orders/{order}")).await["state"],
            "awaiting_payment"
        );
    }
    survivor.audit().await;
    prometheus.await_series("count(up) == 3 and sum(up) == 2").await;
}
