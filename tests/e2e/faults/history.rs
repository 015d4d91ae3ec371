//! Everything that was asked, answered and inflicted. Times count from the start of the round.

use std::{collections::BTreeMap, ops::Range, time::Duration};

use serde_json::Value;

use super::plan::Kind;

#[derive(Default, Clone)]
pub struct History {
    pub offers: BTreeMap<String, Offer>,
    pub attempts: Vec<Attempt>,
    pub faults: Vec<Fault>,
}

#[derive(Clone)]
pub struct Offer {
    pub id: String,
    /// The units of each variant. An offer without variants has the one variant `""`.
    pub stock: Vec<(&'static str, i64)>,
    pub per_buyer: i64,
    pub max_lapses: u32,
}

/// One challenge, and all that came of it.
#[derive(Clone)]
pub struct Attempt {
    pub buyer: String,
    pub offer: String,
    pub variant: &'static str,
    pub quantity: i64,
    /// In the order of their answers.
    pub exchanges: Vec<Exchange>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Step {
    Challenge,
    Token,
    Purchase,
    Show,
    Cancel,
    Pay { reference: String },
}

#[derive(Debug, Clone)]
pub struct Exchange {
    pub step: Step,
    pub node: usize,
    pub sent: Duration,
    pub received: Duration,
    /// None if the connection failed or the buyer gave up.
    pub status: Option<u16>,
    pub body: Value,
}

#[derive(Debug, Clone)]
pub struct Fault {
    pub kind: Kind,
    pub span: Range<Duration>,
    /// From its end until every edge had accepted a new purchase and shown it as recorded.
    pub recovery: Option<Duration>,
    /// When the servers that it took away were back as well.
    pub mended: Duration,
    /// Orders that a master was seen to have, and its successor to lack.
    pub lost_writes: u64,
}

impl Exchange {
    pub fn code(&self) -> &str {
        self.body["code"].as_str().unwrap_or("")
    }

    pub fn succeeded(&self) -> bool {
        matches!(self.status, Some(200 | 202))
    }

    /// Whether the same request is worth sending again.
    pub fn is_open(&self) -> bool {
        matches!(self.status, None | Some(429 | 503))
    }

    pub fn overlaps(&self, span: &Range<Duration>) -> bool {
        self.sent < span.end && span.start < self.received
    }

    /// The order that a purchase won.
    pub fn order_id(&self) -> Option<&str> {
        self.body["order_id"].as_str()
    }

    /// What the reply shows the order to be.
    pub fn state(&self) -> Option<&str> {
        match self.step {
            Step::Pay { .. } => self.body["paid"].get(0).map(|_| "paid"),
            _ => self.body["state"].as_str(),
        }
    }

    /// Whether the reply proves that the ledger had the order, and had not rejected it.
    pub fn shows_recorded(&self) -> bool {
        self.state().is_some_and(|state| !["queued", "rejected"].contains(&state))
    }
}

impl Attempt {
    pub fn purchases(&self) -> impl Iterator<Item = &Exchange> {
        self.exchanges.iter().filter(|exchange| exchange.step == Step::Purchase)
    }

    pub fn order_id(&self) -> Option<&str> {
        self.exchanges.iter().find_map(Exchange::order_id)
    }
}

impl History {
    pub fn had_purchases_during(&self, span: &Range<Duration>) -> bool {
        self.attempts.iter().rev().flat_map(Attempt::purchases).any(|each| each.overlaps(span))
    }
}
