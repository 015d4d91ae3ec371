//! The background work of a node. Any number of workers may run, and any can take over.

mod agenda;

use std::{pin::pin, time::Duration};

use agenda::Agenda;
use futures_util::{StreamExt, stream::FuturesUnordered};
use jiff::{SignedDuration, Timestamp};
use tokio::time::sleep;

use crate::{Engine, Error, OfferId, Result, Trouble};

const OFFERS_AT_ONCE: usize = 8;
/// Offers looked at each second although nobody called, in case a call was lost.
const OFFERS_PER_SWEEP: u32 = 20;
/// Between looks at the deadlines and the outbox. With the lease, it bounds how soon stock returns.
const TICK: Duration = Duration::from_millis(100);
const FUNNEL_KEPT_FOR: SignedDuration = SignedDuration::from_hours(400 * 24);

/// Runs until dropped, which is safe at any moment.
pub async fn run(engine: Engine) {
    crate::engine::register_metrics();
    let (engine, agenda) = (&engine, &Agenda::default());
    let mut swept = None;
    let sweep = async move {
        let trouble = Trouble::new("list the offers");
        loop {
            sleep(Duration::from_secs(1)).await;
            let ids =
                engine.ledger.offer_ids(swept.as_deref().unwrap_or(""), OFFERS_PER_SWEEP).await;
            let ids: Vec<OfferId> = trouble.check(ids).unwrap_or_default();
            swept = ids.get(OFFERS_PER_SWEEP as usize - 1).cloned();
            agenda.add(ids);
        }
    };
    tokio::join!(
        drain(engine, agenda),
        sweep,
        repeat("listen to Redis", TICK, || listen(engine, agenda)),
        repeat("expire holds", TICK, || engine.expire(Timestamp::now())),
        repeat("return stock", TICK, || engine.send_releases(Timestamp::now())),
        repeat("prune old reports", Duration::from_secs(24 * 3600), || async {
            engine.ledger.prune_funnel(Timestamp::now() - FUNNEL_KEPT_FOR).await.map(|()| false)
        }),
    );
}

/// Runs `job` for ever, resting whenever it fails or says that there is no more to do.
async fn repeat<F: Future<Output = Result<bool>>>(
    task: &'static str,
    rest: Duration,
    job: impl Fn() -> F,
) {
    let trouble = Trouble::new(task);
    loop {
        if trouble.check(job().await) != Some(true) {
            sleep(rest).await;
        }
    }
}

/// A new connection may mean a new Redis, and calls were lost meanwhile, so every offer gets a look.
async fn listen(engine: &Engine, agenda: &Agenda) -> Result<bool> {
    let mut calls = pin!(engine.stock.calls().await?);
    agenda.add(engine.ledger.offer_ids("", u32::MAX).await?);
    while let Some(id) = calls.next().await {
        agenda.hurry(id);
    }
    Ok(false)
}

async fn drain(engine: &Engine, agenda: &Agenda) {
    let trouble = &Trouble::new("record orders");
    let visit = |id: OfferId| async move {
        let again = match engine.drain(&id, Timestamp::now()).await {
            Ok(again) => again,
            Err(Error::NotFound(_)) => false,
            Err(error) => {
                if !matches!(error, Error::NotReady(_)) {
                    trouble.report(&error);
                }
                sleep(TICK).await;
                true
            }
        };
        agenda.finish(id, again);
    };
    let mut visits = FuturesUnordered::new();
    loop {
        tokio::select! {
            id = agenda.next(), if visits.len() < OFFERS_AT_ONCE => visits.push(visit(id)),
            Some(()) = visits.next() => {}
        }
    }
}
