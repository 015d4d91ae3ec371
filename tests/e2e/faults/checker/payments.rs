//! Following the money: each payment bought its order or is owed back, and never both.

use std::collections::BTreeSet;

use super::{Breach, Case};
use crate::faults::{client::PRICE, history::Step};

impl Case<'_> {
    pub(super) fn check_payments(&mut self) {
        let (stores, mut sent) = (self.stores, BTreeSet::new());
        for attempt in &self.history.attempts {
            for exchange in &attempt.exchanges {
                let Step::Pay { reference } = &exchange.step else { continue };
                let id = attempt.order_id().unwrap();
                sent.insert((id, reference));

                let kept = stores.payments.get(reference).is_some_and(|named| named == id);
                let order = stores.orders.get(id);
                let bought = order.is_some_and(|it| it.state == "paid" && it.payment == *reference);
                let refunds = stores.refunds_due.iter().filter(|(due, _)| due == reference);
                let owed: i64 = refunds.map(|(_, amount)| amount).sum();
                let balances = match (kept, bought) {
                    (true, false) => owed == attempt.quantity * PRICE,
                    (false, true) => false,
                    _ => owed == 0,
                };
                let as_told = kept && bought == exchange.state().is_some();
                if !balances || (exchange.succeeded() && !as_told) {
                    let what = format!("{reference}: kept {kept}, bought {bought}, owed {owed}");
                    self.blame(Breach::LostPayment, attempt, exchange, &what);
                }
            }
        }
        for (id, order) in stores.orders.iter().filter(|(_, order)| order.state == "paid") {
            if !sent.contains(&(id, &order.payment)) {
                self.find(Breach::Phantom, format!("nobody paid for {id}"));
            }
        }
    }
}
