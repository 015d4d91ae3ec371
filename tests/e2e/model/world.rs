//! The model: one offer's rules, as plainly as they can be put. It counts nothing incrementally.

use flashgate_core::{Serial, order::State, stock::Verdict};

pub const VARIANTS: usize = 3;
pub const PER_BUYER: u32 = 3;
pub const MAX_LAPSES: usize = 2;
pub const PAY_WITHIN: i64 = 10;

/// How far Redis has got with an order that has ended.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Release {
    Unheard,
    Thawing,
    Done,
}

#[derive(Debug, Clone)]
pub struct Order {
    pub serial: Serial,
    pub buyer: u8,
    pub variant: usize,
    pub quantity: u32,
    pub state: State,
    pub release: Release,
    pub withdrawn: bool,
    /// In minutes, as [`World::minute`].
    pub pay_by: i64,
}

#[derive(Debug, Default)]
pub struct World {
    pub stock: [u32; VARIANTS],
    /// Units that have come back or been added, and wait out the lease.
    pub thawing: [u32; VARIANTS],
    pub orders: Vec<Order>,
    pub paused: bool,
    pub hushed: bool,
    pub minute: i64,
}

impl World {
    pub fn taken(&self, variant: usize) -> u32 {
        let holds = |order: &&Order| {
            order.variant == variant && (order.release == Release::Unheard || order.withdrawn)
        };
        self.orders.iter().filter(holds).map(|order| order.quantity).sum()
    }

    pub fn on_sale(&self, variant: usize) -> u32 {
        self.stock[variant] - self.taken(variant) - self.thawing[variant]
    }

    pub fn buy(&mut self, order: Order) -> Verdict {
        let own = || self.orders.iter().filter(|each| each.buyer == order.buyer);
        let bought: u32 =
            own().filter(|each| each.release == Release::Unheard).map(|each| each.quantity).sum();
        let lapses =
            own().filter(|each| each.state == State::Expired && each.release != Release::Unheard);
        if own().any(|each| each.serial == order.serial) {
            Verdict::Repeat
        } else if self.paused || self.hushed {
            Verdict::Declined
        } else if lapses.count() >= MAX_LAPSES {
            Verdict::TooManyLapses
        } else if bought + order.quantity > PER_BUYER {
            Verdict::LimitReached
        } else if own().any(|each| each.release == Release::Thawing) {
            Verdict::TooSoon
        } else if order.quantity > self.on_sale(order.variant) {
            Verdict::Declined
        } else {
            self.orders.push(order);
            Verdict::Accepted
        }
    }

    pub fn record(&mut self) {
        for order in self.orders.iter_mut().filter(|order| order.state == State::Queued) {
            (order.state, order.pay_by) = (State::AwaitingPayment, self.minute + PAY_WITHIN);
        }
    }

    pub fn expire(&mut self) {
        for order in &mut self.orders {
            if order.state == State::AwaitingPayment && order.pay_by <= self.minute {
                order.state = State::Expired;
            }
        }
    }

    pub fn release(&mut self) {
        for order in &mut self.orders {
            if !order.state.is_live() && order.release == Release::Unheard {
                order.release = Release::Thawing;
                self.thawing[order.variant] += if order.withdrawn { 0 } else { order.quantity };
            }
        }
    }

    pub fn thaw(&mut self) {
        (self.thawing, self.hushed) = ([0; VARIANTS], false);
        for order in self.orders.iter_mut().filter(|order| order.release == Release::Thawing) {
            order.release = Release::Done;
        }
    }

    /// Returns whether the new stock is accepted.
    pub fn restock(&mut self, variant: usize, stock: u32) -> bool {
        let accepted = stock >= self.taken(variant);
        if accepted {
            self.thawing[variant] =
                (self.thawing[variant] + stock).saturating_sub(self.stock[variant]);
            self.stock[variant] = stock;
        }
        accepted
    }

    pub fn rebuild(&mut self, queue_survived: bool) {
        self.orders.retain(|order| queue_survived || order.state != State::Queued);
        self.record();
        self.release();
        self.thaw();
        self.hushed = true;
    }
}
