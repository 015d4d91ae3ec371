//! Holds the history against the stores, promise by promise. It uses none of the product's code.

mod orders;
mod payments;
mod stock;

use std::{ops::Range, time::Duration};

use super::{
    history::{Attempt, Exchange, History, Step},
    stores::Stores,
};
use crate::support::PATIENCE;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Breach {
    /// Promise 1.
    Oversold,
    OverLimit,
    /// Promise 2.
    Undersold,
    NeverResumed,
    /// Promise 3.
    NotOneOrder,
    /// Promise 4.
    ToldLost,
    /// The same, of a recorded order, by a Redis that had lost it and was not yet rebuilt.
    ToldLostBeforeRebuild,
    /// Promise 5.
    LostOrder,
    LostPayment,
    /// Promise 6, as far as the stores show it: only winners leave a trace.
    Phantom,
    /// Promise 7.
    Unbounded,
    UnclearReply,
    /// Promise 8.
    Reseeded,
}

pub struct Violation {
    pub breach: Breach,
    pub detail: String,
}

pub fn check(history: &History, stores: &Stores) -> Vec<Violation> {
    let mut case = Case { history, stores, lossy: lossy_spans(history), found: Vec::new() };
    case.check_stock();
    case.check_orders();
    case.check_payments();
    case.check_bounds();
    case.found
}

struct Case<'a> {
    history: &'a History,
    stores: &'a Stores,
    lossy: Vec<Range<Duration>>,
    found: Vec<Violation>,
}

/// When a 202 may be one that Redis forgets, or gives from a count that is behind. An order can
/// have been in the queue since the fault before, and an offer is rebuilt a little after another.
fn lossy_spans(history: &History) -> Vec<Range<Duration>> {
    const SLACK: Duration = Duration::from_secs(2);
    let earlier = [Duration::ZERO].into_iter().chain(history.faults.iter().map(|it| it.span.start));
    let lossy = history.faults.iter().zip(earlier).filter(|(fault, _)| fault.kind.loses_writes());
    lossy.map(|(fault, earlier)| earlier.saturating_sub(SLACK)..fault.mended + SLACK).collect()
}

impl Case<'_> {
    fn is_near_loss(&self, exchange: &Exchange) -> bool {
        self.lossy.iter().any(|span| exchange.overlaps(span))
    }

    fn find(&mut self, breach: Breach, detail: String) {
        self.found.push(Violation { breach, detail });
    }

    /// Tells the attempt's story up to `last`, and names the fault before that.
    fn blame(&mut self, breach: Breach, attempt: &Attempt, last: &Exchange, what: &str) {
        let Attempt { buyer, offer, variant, quantity, exchanges } = attempt;
        let fault = self.history.faults.iter().rfind(|fault| fault.span.start < last.received);
        let mut detail = format!("{what}: {buyer}, {quantity} of {offer} {variant}");
        detail.extend(fault.map(|fault| format!(", after {:?} {:.3?}", fault.kind, fault.span)));
        let telling = |it: &&Exchange| !it.is_open() && it.received <= last.received;
        for it in exchanges.iter().filter(telling) {
            let (status, state) = (it.status.unwrap_or(0), it.state().unwrap_or(it.code()));
            let when = it.sent..it.received;
            detail += &format!("\n    {when:.3?} node {} {:?} {status} {state}", it.node, it.step);
        }
        self.find(breach, detail);
    }

    fn check_bounds(&mut self) {
        for fault in self.history.faults.iter().filter(|fault| fault.recovery.is_none()) {
            self.find(Breach::NeverResumed, format!("{fault:?}"));
        }
        let queued: usize = self.stores.shelves.values().map(|shelf| shelf.queued).sum();
        let stuck = queued + self.stores.unfinished;
        if stuck > 0 {
            self.find(Breach::Unbounded, format!("{stuck} entries are stuck or set aside"));
        }
        for attempt in &self.history.attempts {
            for exchange in &attempt.exchanges {
                if exchange.received - exchange.sent >= PATIENCE {
                    self.blame(Breach::Unbounded, attempt, exchange, "a request hung");
                } else if !is_clear(exchange) {
                    self.blame(Breach::UnclearReply, attempt, exchange, &exchange.body.to_string());
                }
            }
        }
    }
}

fn is_loss(exchange: &Exchange) -> bool {
    matches!(
        (exchange.status, exchange.code()),
        (Some(409), "sold_out" | "not_enough_stock" | "limit_reached")
            | (Some(410), "closed")
            | (Some(403), "not_eligible")
    )
}

/// Whether it is one of the replies that the API has for a sound request.
fn is_clear(exchange: &Exchange) -> bool {
    let Some(status) = exchange.status else { return true };
    match (&exchange.step, status, exchange.code()) {
        (_, 429, "busy" | "slow_down") | (_, 503, "unavailable") => true,
        (Step::Purchase, 200 | 202, _) => exchange.order_id().is_some(),
        (_, 200, _) | (Step::Cancel, 409, "wrong_state") => true,
        (Step::Challenge | Step::Token | Step::Purchase, ..) => is_loss(exchange),
        (_, status, code) => (status, code) == (404, "not_found"),
    }
}
