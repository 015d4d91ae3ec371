//! The buyer's list and the operator's, a page at a time.

use futures_util::future::join_all;

use super::till::Till;
use crate::{
    selling::set_up::{column, open},
    support::{Database, Installation, sale},
};

on_each_database!(
    a_buyer_pages_through_their_own_orders_newest_first,
    the_operator_pages_through_orders_under_each_filter,
);

async fn a_buyer_pages_through_their_own_orders_newest_first(database: Database) {
    const KEYS: &str = "stock = 100\nper_buyer = 100";
    let shop = Installation::new(database).await;
    let shop = shop.set("LIMITS__PER_BUYER", "{ per_second = 1000, burst = 1000 }");
    let (shop, node) = open(shop, "all", KEYS).await;
    node.apply(&sale("case", KEYS));
    shop.buyer("bob").win(&node, "phone").await;
    let ann = shop.buyer("ann");
    let offers = ["phone", "case"].repeat(52);
    let mut orders = join_all(offers.iter().map(|offer| ann.win(&node, offer))).await;
    orders.sort_by(|a, b| b.cmp(a));

    let first = ann.get(&node, "/v1/orders").await;
    let second = ann.get(&node, &format!("/v1/orders?after={}", first.field("next"))).await;

    assert_eq!([column(&first["items"], "id"), column(&second["items"], "id")].concat(), orders);
    assert!(second["next"].is_null());
}

async fn the_operator_pages_through_orders_under_each_filter(database: Database) {
    let till = Till::open(database, "stock = 5").await;
    till.node.apply(&sale("case", "stock = 5"));
    let (mut phones, mut cases) = (Vec::new(), Vec::new());
    for buyer in ["ann", "b&b =+%", "cy"] {
        phones.push(till.hold(buyer).await);
        cases.push(till.shop.buyer(buyer).win(&till.node, "case").await);
    }
    till.pay(&phones[0], "tx-1").await;
    till.pay(&cases[2], "tx-2").await;
    let list = |filter: &[&str]| {
        let (mut ids, mut after) = (Vec::new(), None::<String>);
        loop {
            let mut words = [&["order", "list", "--json", "--limit", "1"], filter].concat();
            words.extend(after.iter().flat_map(|id| ["--after", id]));
            let page = till.node.run(&words).json();
            ids.extend(column(&page["items"], "id"));
            let Some(next) = page["next"].as_str() else { return ids };
            after = Some(next.into());
        }
    };

    assert_eq!(list(&[]), [&cases[..], &phones].concat());
    assert_eq!(list(&["--offer", "phone"]), phones);
    assert_eq!(list(&["--buyer", "b&b =+%"]), [&*cases[1], &phones[1]]);
    assert_eq!(list(&["--state", "paid"]), [&*cases[2], &phones[0]]);
    assert_eq!(list(&["--offer", "case", "--buyer", "cy", "--state", "paid"]), [&*cases[2]]);
}
