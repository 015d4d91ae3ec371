//! Ending holds whose time is up, and giving Redis back what ended orders held.

use std::time::Duration;

use futures_util::future::{join_all, try_join_all};
use jiff::Timestamp;
use tokio::time::{Instant, timeout};

use super::Engine;
use crate::{
    Error, OfferId, Result,
    ledger::Stored,
    order::Order,
    stock::{Claim, MAX_BATCH},
};

const HOLDS_PER_COMMIT: u32 = 4096;
/// Short, since the outbox sends again, and one silent shard must not delay the others' stock.
const PATIENCE: Duration = Duration::from_millis(250);

impl Engine {
    /// Returns whether there may be more to end.
    pub async fn expire(&self, now: Timestamp) -> Result<bool> {
        Ok(self.ledger.expire(now, HOLDS_PER_COMMIT).await? == HOLDS_PER_COMMIT as usize)
    }

    /// Sends some of the outbox to Redis. Returns whether there may be more.
    pub async fn send_releases(&self, now: Timestamp) -> Result<bool> {
        let started = Instant::now();
        let mut due = self.ledger.due_releases(now, HOLDS_PER_COMMIT).await?;
        if due.is_empty() {
            return Ok(false);
        }
        due.sort_by(|a, b| a.id.offer.cmp(&b.id.offer));
        let by_offer = Vec::from_iter(due.chunk_by(|a, b| a.id.offer == b.id.offer));
        let sent =
            join_all(by_offer.iter().map(|orders| self.release(&orders[0].id.offer, orders))).await;

        // Those that failed too, or they would be first in every round.
        self.ledger.postpone_releases(&by_offer, now + started.elapsed()).await?;
        sent.into_iter()
            .filter(|outcome| !matches!(outcome, Err(Error::NotReady(_))))
            .collect::<Result<()>>()?;
        Ok(due.len() == HOLDS_PER_COMMIT as usize)
    }

    pub(super) async fn release(&self, id: &OfferId, orders: &[Order]) -> Result<()> {
        let Stored { offer, .. } = self.ledger.stored(id).await?;
        if offer.retired {
            return self.ledger.drop_releases(id, orders).await;
        }
        let claims =
            orders.iter().map(|order| Claim::of(&offer, order)).collect::<Result<Vec<_>>>()?;
        let sending =
            try_join_all(claims.chunks(MAX_BATCH).map(|batch| self.stock.release(id, batch)));
        timeout(PATIENCE, sending)
            .await
            .map_err(|_| Error::redis("a release was not confirmed in time"))?
            .map(drop)
    }
}
