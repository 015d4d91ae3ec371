//! The shop's side of a running sale of `phone`, at 99.00 CNY.

use serde_json::{Value, json};

use crate::{
    selling::set_up::{column, open},
    support::{Database, Installation, Node, Reply, until},
};

pub const PRICE: i64 = 9900;

pub struct Till {
    pub node: Node,
    pub shop: Installation,
}

pub fn notice(orders: &[&str], reference: &str, amount_minor: i64) -> Value {
    json!({
        "order_ids": orders,
        "reference": reference,
        "amount_minor": amount_minor,
        "currency": "CNY",
        "method": "card",
    })
}

impl Till {
    pub async fn open(database: Database, keys: &str) -> Self {
        Self::in_role(database, "all", keys).await
    }

    pub async fn in_role(database: Database, role: &str, keys: &str) -> Self {
        let (shop, node) = open(Installation::new(database).await, role, keys).await;
        Self { node, shop }
    }

    /// The id of a new, recorded order.
    pub async fn hold(&self, buyer: &str) -> String {
        let order = self.shop.buyer(buyer).win(&self.node, "phone").await;
        self.node.recorded("phone").await;
        order
    }

    pub async fn notify(&self, notice: &Value) -> Reply {
        self.node.admin_post("payments", notice).await
    }

    pub async fn pay(&self, order: &str, reference: &str) -> Reply {
        self.notify(&notice(&[order], reference, PRICE)).await
    }

    pub async fn order(&self, id: &str) -> Reply {
        self.node.admin_get(&format!("orders/{id}")).await
    }

    pub async fn state(&self, order: &str) -> String {
        self.order(order).await.field("state")
    }

    pub async fn events(&self, order: &str) -> Vec<String> {
        column(&self.order(order).await["events"], "name")
    }

    pub fn refunds_due(&self) -> Value {
        self.node.run(&["order", "refunds-due", "--json"]).json()
    }

    /// Spares the wait for a recorded order's deadline by moving it to a moment ago.
    pub async fn make_overdue(&self, order: &str) {
        let update = sqlx::query("UPDATE orders SET pay_by = created_at WHERE serial = $1");
        let serial = order.split_once('-').unwrap().0;
        let done = update.bind(serial).execute(&mut self.shop.ledger().await).await.unwrap();
        assert_eq!(done.rows_affected(), 1);
    }

    pub async fn await_state(&self, order: &str, state: &str) {
        until(&format!("the order is {state}"), async || self.state(order).await == state).await;
    }

    pub async fn lapse(&self, order: &str) {
        self.node.recorded("phone").await;
        self.make_overdue(order).await;
        self.await_state(order, "expired").await;
    }

    /// Waits for the units available, held, paid and withdrawn, and for a clean audit.
    pub async fn await_stock(&self, units: [u64; 4]) {
        until(&format!("the stock is {units:?}"), async || {
            let summary = self.node.recorded("phone").await;
            ["available", "held", "paid", "withdrawn"].map(|name| summary[name].as_u64())
                == units.map(Some)
        })
        .await;
        self.node.audit().await;
    }
}
