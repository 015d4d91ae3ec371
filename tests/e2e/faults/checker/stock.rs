//! Counting units: promises 1, 2 and 8.

use std::{cmp::Ordering, collections::BTreeMap, time::Duration};

use super::{Breach, Case};
use crate::faults::{
    crowd::AMPLE,
    history::{Attempt, Exchange, Offer},
    stores::Order,
};

impl Case<'_> {
    pub(super) fn check_stock(&mut self) {
        let (history, stores) = (self.history, self.stores);
        for offer in history.offers.values() {
            let orders = stores.orders.values().filter(|it| it.offer == offer.id && it.is_live());
            let attempts = history.attempts.iter().filter(|it| it.offer == offer.id);
            let (orders, attempts) = (Vec::from_iter(orders), Vec::from_iter(attempts));
            for slot in 0..offer.stock.len() {
                self.check_variant(offer, slot, &orders, &attempts);
            }
            self.check_limit(offer, &orders, &attempts);
        }
    }

    fn check_variant(&mut self, offer: &Offer, slot: usize, live: &[&Order], all: &[&Attempt]) {
        let (id, (variant, stock)) = (&offer.id, offer.stock[slot]);
        let attempts = Vec::from_iter(all.iter().copied().filter(|it| it.variant == variant));
        let taken: i64 = live.iter().filter(|it| it.variant == variant).map(|it| it.quantity).sum();
        let tally = self.stores.tallies.get(&(id.clone(), variant.into())).copied().unwrap_or(0);
        let free = self.stores.shelves.get(id).map_or(0, |shelf| shelf.free[slot]);
        let peak = most_held_at_once(&attempts);
        let figures = format!(
            "{id} {variant}: stock {stock}, orders for {taken}, tally {tally}, \
             {free} free in Redis, buyers saw {peak} held at once"
        );

        if taken.max(peak) > stock || tally < taken {
            self.find(Breach::Oversold, figures.clone());
        }
        match (taken + free).cmp(&stock) {
            Ordering::Greater if free > 0 => self.find(Breach::Reseeded, figures),
            Ordering::Less => self.find(Breach::Undersold, figures),
            _ if tally > taken || (taken < stock && id != AMPLE) => {
                self.find(Breach::Undersold, figures);
            }
            _ => {}
        }

        // Nothing is sold out before as much has been asked for.
        let exchanges = attempts.iter().flat_map(|&it| it.exchanges.iter().map(move |e| (it, e)));
        let sold_out = exchanges.filter(|(_, exchange)| exchange.code() == "sold_out");
        if let Some((attempt, first)) = sold_out.min_by_key(|(_, exchange)| exchange.received) {
            let asked =
                attempts.iter().filter(|it| it.purchases().any(|e| e.sent < first.received));
            if asked.map(|it| it.quantity).sum::<i64>() < stock {
                self.blame(Breach::Undersold, attempt, first, "sold out too soon");
            }
        }
    }

    fn check_limit(&mut self, offer: &Offer, live: &[&Order], attempts: &[&Attempt]) {
        let mut buyers = BTreeMap::<&str, (i64, Vec<&Attempt>)>::new();
        live.iter().for_each(|it| buyers.entry(&it.buyer).or_default().0 += it.quantity);
        attempts.iter().for_each(|it| buyers.entry(&it.buyer).or_default().1.push(it));
        for (buyer, (in_the_end, attempts)) in buyers {
            let units = in_the_end.max(most_held_at_once(&attempts));
            if units > offer.per_buyer {
                self.find(Breach::OverLimit, format!("{buyer} had {units} of {}", offer.id));
            }
        }
    }
}

/// By the replies alone, so that an oversell shows even if its holds have lapsed since. An order
/// was surely live from the first reply that said so to the last request that found it so.
fn most_held_at_once(attempts: &[&Attempt]) -> i64 {
    let mut changes = Vec::new();
    for attempt in attempts {
        let live_until = |exchange: &Exchange| match exchange.state()? {
            "awaiting_payment" => Some((exchange.received, exchange.sent)),
            "paid" => Some((exchange.received, Duration::MAX)),
            _ => None,
        };
        let sightings = attempt.exchanges.iter().filter_map(live_until);
        let span = sightings.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        if let Some((from, to)) = span.filter(|(from, to)| from < to) {
            changes.extend([(from, attempt.quantity), (to, -attempt.quantity)]);
        }
    }
    changes.sort();
    let held = changes.iter().scan(0, |held, (_, change)| {
        *held += change;
        Some(*held)
    });
    held.max().unwrap_or(0)
}
