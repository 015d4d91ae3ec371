//! A buyer's own orders: the only public requests that reach the ledger.

use std::time::Duration;

use flashgate_core::{
    OrderId, VariantId,
    money::Money,
    order::{Order, State},
};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Caller, Desk};
use crate::{
    Code, Refusal,
    reply::{self, Reply},
};

const PAGE: u32 = 100;
/// How many offers with a queue are searched for orders that the ledger does not have yet.
const QUEUES_SEARCHED: usize = 32;
const PATIENCE: Duration = Duration::from_secs(5);

pub(super) enum Action {
    Show,
    Cancel,
}

#[derive(Deserialize)]
struct Query {
    after: Option<OrderId>,
}

/// What the buyer may see. The offer's metadata and the payment's reference are the shop's.
#[derive(Serialize)]
struct Own {
    id: OrderId,
    offer: flashgate_core::OfferId,
    variant: Option<VariantId>,
    quantity: u32,
    state: State,
    #[serde(flatten)]
    amount: Money,
    created_at: Timestamp,
    pay_by: Option<Timestamp>,
    paid_at: Option<Timestamp>,
    ended_at: Option<Timestamp>,
}

impl From<Order> for Own {
    fn from(order: Order) -> Self {
        let Order {
            id,
            variant,
            quantity,
            state,
            amount,
            created_at,
            pay_by,
            paid_at,
            ended_at,
            ..
        } = order;
        Self {
            offer: id.offer.clone(),
            id,
            variant,
            quantity,
            state,
            amount,
            created_at,
            pay_by,
            paid_at,
            ended_at,
        }
    }
}

impl Desk {
    pub(super) async fn orders(
        &self,
        caller: &Caller<'_>,
        uri: &http::Uri,
    ) -> Result<Reply, Refusal> {
        let (buyer, node) = (self.buyer(caller)?, self.node.clone());
        let before = reply::read_query::<Query>(uri)?.after.map(|id| id.serial);
        self.behind(async move {
            let gates = node.catalog.all();
            let queued = gates.iter().filter(|gate| gate.has_queue()).take(QUEUES_SEARCHED);
            let queued = Vec::from_iter(queued.map(|gate| &gate.offer));
            Ok(reply::private(
                &node.engine.orders_of(&buyer, &queued, before, PAGE).await?.map(Own::from),
            ))
        })
        .await
    }

    pub(super) async fn order(
        &self,
        caller: &Caller<'_>,
        id: &str,
        action: Action,
    ) -> Result<Reply, Refusal> {
        let (buyer, node, now) = (self.buyer(caller)?, self.node.clone(), caller.time);
        let id: OrderId = id.parse().map_err(|_| Code::NotFound)?;
        let gate = node.catalog.gate(&id.offer).ok_or(Code::NotFound)?;
        self.behind(async move {
            let order = node
                .engine
                .order_of(&buyer, &gate.offer, id.serial)
                .await?
                .ok_or(Code::NotFound)?;
            let order = match action {
                Action::Show => order,
                Action::Cancel => node.engine.cancel_own(&id, &buyer, now).await?,
            };
            Ok(reply::private(&Own::from(order)))
        })
        .await
    }

    /// Runs `work` off this thread. It keeps its place until it ends, even if the buyer has been
    /// told to try again, so a stalled ledger collects a bounded pile.
    pub(super) async fn behind(
        &self,
        work: impl Future<Output = Result<Reply, Refusal>> + Send + 'static,
    ) -> Result<Reply, Refusal> {
        let place = self.lookups.clone().try_acquire_owned().map_err(|_| Code::Busy)?;
        let task = self.node.runtime.spawn(async move {
            let _place = place;
            work.await
        });
        match tokio::time::timeout(PATIENCE, task).await {
            Ok(Ok(outcome)) => outcome,
            Ok(Err(_)) | Err(_) => Err(Code::Unavailable.into()),
        }
    }
}
