//! `flashgate audit` is shown a broken case of everything that it checks.

use serde_json::Value;

use super::{
    crowd::unthrottled,
    faults::{tamper_with_ledger, tamper_with_redis},
};
use crate::support::{Database, Installation, Node, sale};

on_each_database!(the_audit_finds_each_planted_fault);

/// Planted in an offer of its own, whose stock is 5: `ann` and `bob` have a recorded unit each, and
/// one more is queued.
struct Fault {
    offer: &'static str,
    plant: Plant,
    promise: &'static str,
    detail: &'static str,
}

enum Plant {
    /// `{offer}` stands for a condition that picks the offer's rows.
    Sql(&'static str),
    Lua(&'static str),
}

const FAULTS: &[Fault] = &[
    Fault {
        offer: "oversold",
        plant: Plant::Sql(
            "UPDATE orders SET quantity = 3 WHERE {offer}; UPDATE tallies SET held = 6 WHERE {offer}",
        ),
        promise: "no_oversell",
        detail: "1 more units are taken than exist",
    },
    Fault {
        offer: "miscounted",
        plant: Plant::Sql("UPDATE tallies SET held = 1, paid = 1 WHERE {offer}"),
        promise: "no_oversell",
        detail: "tallies are not the sum of the orders",
    },
    Fault {
        offer: "over-limit",
        plant: Plant::Sql("UPDATE orders SET buyer = 'ann' WHERE {offer}"),
        promise: "no_oversell",
        detail: r#"buyers are over the limit: ["ann"]"#,
    },
    Fault {
        offer: "surplus",
        plant: Plant::Lua("state.left[1] = 3"),
        promise: "no_oversell",
        detail: "Redis has 3 available, and should have 2",
    },
    Fault {
        offer: "shortfall",
        plant: Plant::Lua("state.left[1] = 1"),
        promise: "no_undersell",
        detail: "Redis has 1 available, and should have 2",
    },
    Fault {
        offer: "overdue",
        plant: Plant::Sql("UPDATE orders SET pay_by = 0 WHERE {offer}"),
        promise: "no_undersell",
        detail: "holds are overdue",
    },
    Fault {
        offer: "unreleased",
        plant: Plant::Sql(
            "UPDATE orders SET state = 'cancelled', ended_at = 0 WHERE {offer};
            UPDATE tallies SET held = 0 WHERE {offer};
            INSERT INTO releases SELECT offer, serial, 0 FROM orders WHERE {offer}",
        ),
        promise: "no_undersell",
        detail: "Redis has 2 available, and should have 4",
    },
    Fault {
        offer: "forgotten",
        plant: Plant::Lua("redis.call('HDEL', BUYERS, 'ann')"),
        promise: "one_order_per_challenge",
        detail: "Redis does not know recorded orders",
    },
    Fault {
        offer: "unpaid",
        plant: Plant::Sql(
            "UPDATE orders SET state = 'paid' WHERE {offer};
            UPDATE tallies SET held = 0, paid = 2 WHERE {offer}",
        ),
        promise: "nothing_lost",
        detail: "paid orders have no payment",
    },
    Fault {
        offer: "deleted",
        plant: Plant::Sql("DELETE FROM orders WHERE {offer}; DELETE FROM tallies WHERE {offer}"),
        promise: "nothing_lost",
        detail: "Redis took 3 orders, and 1 are recorded or queued",
    },
    Fault {
        offer: "unqueued",
        plant: Plant::Lua("redis.call('DEL', QUEUE)"),
        promise: "nothing_lost",
        detail: "Redis lacks the ledger's history",
    },
    Fault {
        offer: "forked",
        plant: Plant::Sql("UPDATE offers SET hash = 'another' WHERE id = 'forked'"),
        promise: "nothing_lost",
        detail: "Redis lacks the ledger's history",
    },
    Fault {
        offer: "emptied",
        plant: Plant::Lua("redis.call('DEL', BUYERS)"),
        promise: "nothing_lost",
        detail: "Redis lacks the ledger's history",
    },
];

/// An edge alone, since a worker would mend the faults first.
async fn edge_with_an_offer_for_each_fault(shop: &Installation) -> Node {
    let (edge, worker) = (shop.serve("edge").await, shop.serve("worker").await);
    edge.apply(&String::from_iter(FAULTS.iter().map(|fault| sale(fault.offer, "stock = 5"))));
    for Fault { offer, .. } in FAULTS {
        shop.buyer("ann").win(&edge, offer).await;
        shop.buyer("bob").win(&edge, offer).await;
        edge.recorded(offer).await;
    }
    drop(worker);
    for Fault { offer, .. } in FAULTS {
        shop.buyer("cat").win(&edge, offer).await;
    }
    edge
}

async fn the_audit_finds_each_planted_fault(database: Database) {
    let shop = unthrottled(Installation::with_outside_redis(database).await);
    let edge = edge_with_an_offer_for_each_fault(&shop).await;
    assert_eq!(edge.run(&["audit", "--json"]).json()["queued"], FAULTS.len());

    for Fault { offer, plant, promise, detail } in FAULTS {
        match plant {
            Plant::Lua(lua) => tamper_with_redis(&shop, offer, lua).await,
            Plant::Sql(sql) => {
                let sql = sql.replace("{offer}", &format!("offer = '{offer}'"));
                tamper_with_ledger(&shop, &sql).await;
            }
        }

        let run = edge.run(&["audit", offer, "--json"]);
        assert_eq!(run.code, Some(1), "{offer}: {run:?}");
        let audit: Value = serde_json::from_str(&run.stdout).unwrap();
        let found = audit["findings"].as_array().unwrap().iter().any(|finding| {
            finding["promise"] == *promise && finding["detail"].as_str().unwrap().contains(detail)
        });
        assert!(found, "{offer}: {audit:#}");
    }
}
