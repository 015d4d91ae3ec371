//! Redis: it arbitrates stock and per-buyer limits, and queues each order as it is won.
//! Everything here can be rebuilt from the ledger.

mod claim;
mod link;
mod queue;
mod reading;
mod script;
mod winners;

use std::{sync::Arc, time::Duration};

pub use claim::{Claim, Purchase};
use futures_util::{Stream, StreamExt};
use link::Link;
pub(crate) use queue::{Body, Cursor, Entry};
pub(crate) use reading::Terms;
pub use reading::{Obstacle, Phase, Reading};
pub use script::MAX_BATCH;
use serde_json::json;
pub use winners::{Bookmark, Winners};

use crate::{
    BuyerId, Error, OfferId, Result,
    ledger::Installation,
    offer::{Offer, Slot},
};

/// How long after asking Redis an edge may repeat a refusal. It is `LEASE` in `prelude.lua`.
pub const LEASE: Duration = Duration::from_millis(500);

/// What Redis made of one purchase.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Accepted,
    /// The order existed. It may have ended since.
    Repeat,
    LimitReached,
    TooManyLapses,
    /// One of the buyer's orders ended less than a lease ago.
    TooSoon,
    /// The reading that came with the verdict names the obstacle.
    Declined,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Configured {
    Done,
    /// Redis has later terms.
    Outdated,
    Short {
        slot: Slot,
        taken: i64,
    },
}

#[derive(Clone)]
pub struct Stock {
    link: Arc<Link>,
    installation: Installation,
}

impl Stock {
    /// Connects on first use, so that a node starts whatever Redis does.
    pub fn new(url: &str, installation: Installation) -> Result<Self> {
        Ok(Self { link: Arc::new(Link::new(redis::Client::open(url)?)), installation })
    }

    /// The same Redis over a connection of its own, driven by the runtime that first uses it.
    pub fn fork(&self) -> Self {
        Self { link: Arc::new(self.link.fork()), ..*self }
    }

    fn key(&self, offer: &OfferId, name: &str) -> String {
        format!("flashgate:{}:{{{offer}}}:{name}", self.installation)
    }

    fn channel(&self) -> String {
        format!("flashgate:{}:workers", self.installation)
    }

    pub async fn ping(&self) -> Result<()> {
        Ok(self.link.send(&redis::cmd("PING")).await?)
    }

    pub async fn read(&self, offer: &Offer) -> Result<Reading> {
        let (reading, (), ()) =
            self.calling(&script::POLL, offer.id()).arg(offer.revision).run().await?;
        Ok(reading)
    }

    /// Decides 1 to [`MAX_BATCH`] purchases, in order, and reads the offer after the last.
    pub async fn reserve(
        &self,
        offer: &Offer,
        batch: &[Purchase],
    ) -> Result<(Reading, Vec<Verdict>)> {
        let mut call = self.calling(&script::RESERVE, offer.id());
        let (reading, letters): (_, Vec<u8>) = call.arg(offer.revision).batch(batch).run().await?;
        let verdicts = letters.iter().map(|letter| match letter {
            b'A' => Verdict::Accepted,
            b'R' => Verdict::Repeat,
            b'L' => Verdict::LimitReached,
            b'X' => Verdict::TooManyLapses,
            b'W' => Verdict::TooSoon,
            _ => Verdict::Declined,
        });
        Ok((reading, verdicts.collect()))
    }

    /// Each buyer's claims, recorded or not.
    pub(crate) async fn claims(
        &self,
        offer: &OfferId,
        buyers: &[&BuyerId],
    ) -> Result<Vec<Vec<Claim>>> {
        let mut command = redis::cmd("HMGET");
        command.arg(self.key(offer, "buyers"));
        for buyer in buyers {
            command.arg(&***buyer);
        }
        let claims: Vec<Option<Vec<u8>>> = self.link.send(&command).await?;
        Ok(claims
            .into_iter()
            .map(|bytes| Claim::split(&bytes.unwrap_or_default()).collect())
            .collect())
    }

    pub(crate) async fn release(&self, offer: &OfferId, batch: &[Purchase]) -> Result<()> {
        self.calling(&script::RELEASE, offer).batch(batch).run().await
    }

    pub(crate) async fn configure(&self, offer: &OfferId, terms: &Terms) -> Result<Configured> {
        let mut call = self.call(&script::CONFIGURE, offer);
        let (outcome, slot, taken): (String, _, _) =
            call.arg(json!(terms).to_string()).run().await?;
        match outcome.as_str() {
            "done" => Ok(Configured::Done),
            "outdated" => Ok(Configured::Outdated),
            "short" => Ok(Configured::Short { slot, taken }),
            other => Err(Error::redis(format!("unknown outcome {other}"))),
        }
    }

    pub(crate) async fn trim(&self, offer: &OfferId, recorded: &Cursor) -> Result<Reading> {
        self.call(&script::TRIM, offer).arg(recorded.seq).arg(&recorded.hash).run().await
    }

    pub(crate) async fn fence(&self, offer: &OfferId, rebuilder: &str, broken: i64) -> Result<()> {
        self.call(&script::FENCE, offer).arg(rebuilder).arg(broken).run().await
    }

    pub(crate) async fn restore(
        &self,
        offer: &OfferId,
        rebuilder: &str,
        batch: &[Purchase],
    ) -> Result<()> {
        self.call(&script::RESTORE, offer).arg(rebuilder).batch(batch).run().await
    }

    pub(crate) async fn reopen(
        &self,
        offer: &Offer,
        start: &Cursor,
        left: &[i64],
        orders: i64,
    ) -> Result<()> {
        let terms = Terms::from(offer);
        let state = json!({ "epoch": start.epoch, "terms": terms, "left": left, "orders": orders });
        self.call(&script::REOPEN, offer.id()).arg(&start.hash).arg(state.to_string()).run().await
    }

    /// The offers that ask for a worker, until the connection ends. Calls can be lost.
    pub(crate) async fn calls(&self) -> Result<impl Stream<Item = OfferId> + use<>> {
        let messages = self.link.subscribe(&self.channel()).await?.into_on_message();
        Ok(messages.filter_map(async |message| message.get_payload::<String>().ok()?.parse().ok()))
    }
}
