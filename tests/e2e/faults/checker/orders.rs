//! Following each order: promises 3 to 6.

use std::collections::BTreeSet;

use super::{Breach, Case, is_loss};
use crate::faults::{
    client::PRICE,
    history::{Attempt, Exchange, Step},
    stores::Order,
};

impl Case<'_> {
    pub(super) fn check_orders(&mut self) {
        let (mut told, mut in_doubt) = (BTreeSet::new(), Vec::new());
        for attempt in &self.history.attempts {
            let Some(id) = attempt.order_id() else {
                in_doubt.extend(attempt.purchases().any(Exchange::is_open).then_some(attempt));
                continue;
            };
            let order = self.stores.orders.get(id);
            let is_one = attempt.purchases().flat_map(Exchange::order_id).all(|named| named == id);
            if !(told.insert(id) && is_one && order.is_none_or(|order| fits(order, attempt))) {
                let last = attempt.exchanges.last().unwrap();
                self.blame(Breach::NotOneOrder, attempt, last, &format!("{id} is {order:?}"));
            }
            self.check_replies(attempt);
            self.check_fate(attempt, order);
        }

        // A purchase that was never answered may have won all the same, but only once.
        for (id, order) in self.stores.orders.iter().filter(|(id, _)| !told.contains(id.as_str())) {
            match in_doubt.iter().position(|attempt| fits(order, attempt)) {
                Some(index) => _ = in_doubt.swap_remove(index),
                None => self.find(Breach::Phantom, format!("nobody won {id}: {order:?}")),
            }
        }
        self.check_claims();
    }

    /// No reply takes back one that had arrived before its request left.
    fn check_replies(&mut self, attempt: &Attempt) {
        for now in &attempt.exchanges {
            let before = || attempt.exchanges.iter().filter(|it| it.received < now.sent);
            let recorded = before().any(Exchange::shows_recorded);
            let won = before().any(|it| it.order_id().is_some() && !self.is_near_loss(it));
            let is_buying = matches!(now.step, Step::Token | Step::Purchase);

            if is_buying && is_loss(now) && (recorded || won) {
                let behind = self.is_near_loss(now) && recorded;
                let breach = if behind { Breach::ToldLostBeforeRebuild } else { Breach::ToldLost };
                self.blame(breach, attempt, now, "a winner was refused");
            } else if now.status == Some(404) && (recorded || won) {
                self.blame(Breach::LostOrder, attempt, now, "an order was not found");
            } else if now.state() == Some("queued") && recorded {
                self.blame(Breach::LostOrder, attempt, now, "a recorded order was queued again");
            } else if now.status == Some(202) && won && !self.is_near_loss(now) {
                self.blame(Breach::LostOrder, attempt, now, "an order was accepted anew");
            }
        }
    }

    /// The ledger ends up agreeing with every reply.
    fn check_fate(&mut self, attempt: &Attempt, order: Option<&Order>) {
        let fate = order.map_or("missing", |order| &order.state);
        let contradicts = |it: &&Exchange| match it.state() {
            Some("awaiting_payment") => ["missing", "rejected"].contains(&fate),
            Some("queued") => false,
            Some(ending) => ending != fate,
            None if fate == "missing" => it.order_id().is_some() && !self.is_near_loss(it),
            None if fate == "rejected" => it.status == Some(202) && !self.is_near_loss(it),
            None => false,
        };
        if let Some(reply) = attempt.exchanges.iter().find(contradicts) {
            self.blame(Breach::LostOrder, attempt, reply, &format!("the order ended up {fate}"));
        }
    }

    /// Redis knows just the ledger's orders, ended ones too, or a replay would take stock again.
    fn check_claims(&mut self) {
        let stores = self.stores;
        for (id, order) in &stores.orders {
            let claim = stores.shelves.get(&order.offer).and_then(|shelf| shelf.claims.get(id));
            if claim != Some(&(order.buyer.clone(), order.is_live())) {
                self.find(Breach::Reseeded, format!("Redis has {claim:?} for {id}: {order:?}"));
            }
        }
        let claims = stores.shelves.values().flat_map(|shelf| shelf.claims.keys());
        for id in claims.filter(|id| !stores.orders.contains_key(*id)) {
            self.find(Breach::Phantom, format!("only Redis has {id}"));
        }
    }
}

fn fits(order: &Order, attempt: &Attempt) -> bool {
    (&order.buyer, &order.offer, &*order.variant)
        == (&attempt.buyer, &attempt.offer, attempt.variant)
        && (order.quantity, order.amount) == (attempt.quantity, attempt.quantity * PRICE)
}
