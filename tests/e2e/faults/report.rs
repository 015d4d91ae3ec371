//! What the rounds add up to.

use std::{collections::BTreeMap, fmt, time::Duration};

use super::{
    checker::{Breach, Violation},
    history::{Exchange, History},
    plan::Kind,
    stores::Stores,
};
use crate::support::PATIENCE;

/// Of each breach, how many are told in full.
const EXAMPLES: usize = 5;

#[derive(Default)]
pub struct Report {
    pub violations: Vec<Violation>,
    /// Of the faults that had purchases in flight.
    recoveries: BTreeMap<Kind, Vec<Duration>>,
    counts: BTreeMap<String, usize>,
}

impl Report {
    pub fn of(round: &str, history: &History, stores: &Stores, violations: Vec<Violation>) -> Self {
        let mut this = Self { violations, ..Self::default() };
        this.violations.iter_mut().for_each(|it| it.detail = format!("{round}: {}", it.detail));
        for fault in &history.faults {
            if history.had_purchases_during(&fault.span) {
                let recovery = fault.recovery.unwrap_or(PATIENCE);
                this.recoveries.entry(fault.kind).or_default().push(recovery);
            } else {
                this.count("faults left out, with no purchase in flight", 1);
            }
            this.count(
                "orders that a Sentinel failover took from Redis",
                fault.lost_writes as usize,
            );
        }
        for attempt in &history.attempts {
            this.count("requests", attempt.exchanges.len());
            attempt
                .purchases()
                .for_each(|it| this.count(&format!("purchases, {}", outcome(it)), 1));
            let forgotten = attempt.order_id().is_some_and(|id| !stores.orders.contains_key(id));
            this.count("orders accepted and never recorded", forgotten.into());
        }
        this.count("orders", stores.orders.len());
        stores.orders.values().for_each(|order| this.count(&format!("orders, {}", order.state), 1));
        this.count("payments", stores.payments.len());
        this.count("payments, owed back", stores.refunds_due.len());
        this
    }

    fn count(&mut self, what: &str, more: usize) {
        *self.counts.entry(what.into()).or_default() += more;
    }

    pub fn absorb(&mut self, other: Self) {
        self.violations.extend(other.violations);
        other.counts.iter().for_each(|(what, more)| self.count(what, *more));
        for (kind, recoveries) in other.recoveries {
            self.recoveries.entry(kind).or_default().extend(recoveries);
        }
    }

    pub fn faults(&self) -> usize {
        self.recoveries.values().map(Vec::len).sum()
    }

    pub fn worst_recovery(&self) -> Duration {
        self.recoveries.values().flatten().max().copied().unwrap_or_default()
    }

    pub fn totals(&self) -> String {
        let [requests, orders] = ["requests", "orders"].map(|it| self.counts.get(it).unwrap_or(&0));
        let (faults, violations) = (self.faults(), self.violations.len());
        let worst = self.worst_recovery().as_secs_f64();
        format!(
            "{faults} faults, {requests} requests, {orders} orders, {violations} violations, \
             worst recovery {worst:.2} s"
        )
    }
}

fn outcome(purchase: &Exchange) -> &str {
    match purchase.status {
        None => "unanswered",
        Some(202) => "accepted",
        Some(200) => "repeated",
        Some(_) => purchase.code(),
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut breaches = BTreeMap::<Breach, Vec<&str>>::new();
        self.violations
            .iter()
            .for_each(|it| breaches.entry(it.breach).or_default().push(&it.detail));
        for (breach, details) in &breaches {
            details.iter().take(EXAMPLES).try_for_each(|it| writeln!(f, "{breach:?} in {it}\n"))?;
        }

        writeln!(f, "{:<24}{:>6}{:>20}{:>10}", "fault", "count", "recovery: median", "worst")?;
        for (kind, recoveries) in &self.recoveries {
            let mut seconds = Vec::from_iter(recoveries.iter().map(Duration::as_secs_f64));
            seconds.sort_by(f64::total_cmp);
            let (kind, count) = (format!("{kind:?}"), seconds.len());
            let (median, worst) = (seconds[count / 2], seconds[count - 1]);
            writeln!(f, "{kind:<24}{count:>6}{median:>18.2} s{worst:>8.2} s")?;
        }
        writeln!(f)?;
        for (what, count) in &self.counts {
            writeln!(f, "{what:<50}{count:>10}")?;
        }
        for (breach, details) in &breaches {
            writeln!(f, "{:<50}{:>10}", format!("violations, {breach:?}"), details.len())?;
        }
        write!(f, "\n{}", self.totals())
    }
}
