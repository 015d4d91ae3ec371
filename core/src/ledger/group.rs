//! Group commit: changes that arrive during one transaction share the next, and its fsync.

use std::collections::BTreeMap;

use futures_util::future::BoxFuture;
use sqlx::AnyConnection;
use tokio::sync::{mpsc, oneshot};

use super::{Ledger, Stored, Writers, catalog, sql};
use crate::{Error, OfferId, Result, Trouble};

const MOST_WAITING: usize = 4096;
const MOST_TOGETHER: usize = 128;

pub(super) type Offers = BTreeMap<OfferId, Stored>;
pub(super) type Sender = mpsc::Sender<Job>;

/// Tells the caller its outcome. It runs only after the commit.
type Reply = Box<dyn FnOnce() + Send>;
type Work = Box<
    dyn for<'a> FnOnce(&'a mut AnyConnection, &'a Offers) -> BoxFuture<'a, Result<Reply>> + Send,
>;

pub(super) struct Job {
    offers: Vec<OfferId>,
    work: Work,
}

pub(super) fn spawn(writers: Writers) -> Sender {
    let (sender, mut receiver) = mpsc::channel(MOST_WAITING);
    tokio::spawn(async move {
        let (trouble, mut jobs) = (Trouble::new("save a group of changes"), Vec::new());
        while receiver.recv_many(&mut jobs, MOST_TOGETHER).await > 0 {
            trouble.check(commit(&writers, std::mem::take(&mut jobs)).await);
        }
    });
    sender
}

async fn commit(writers: &Writers, jobs: Vec<Job>) -> Result<()> {
    let mut tx = writers.begin().await?;
    let ids = Vec::from_iter(jobs.iter().flat_map(|job| &job.offers));
    let offers = catalog::lock_all(&mut tx, ids).await?;
    let mut replies = Vec::new();
    for job in jobs {
        replies.push((job.work)(&mut tx, &offers).await?);
    }
    sql::commit(tx).await?;
    replies.into_iter().for_each(|reply| reply());
    Ok(())
}

impl Ledger {
    /// Runs `work` with `offers` locked. A failure of the ledger undoes the whole group. Any other
    /// error is the caller's alone, and whatever `work` wrote before it stays.
    pub(super) async fn in_group<T, F>(&self, offers: Vec<OfferId>, work: F) -> Result<T>
    where
        T: Send + 'static,
        F: for<'a> FnOnce(&'a mut AnyConnection, &'a Offers) -> BoxFuture<'a, Result<T>>
            + Send
            + 'static,
    {
        let (reply, outcome) = oneshot::channel();
        let work: Work = Box::new(move |tx, offers| {
            Box::pin(async move {
                match work(tx, offers).await {
                    Err(failure @ (Error::Ledger(_) | Error::Unstorable(_))) => Err(failure),
                    outcome => Ok(Box::new(move || drop(reply.send(outcome))) as Reply),
                }
            })
        });
        self.group.try_send(Job { offers, work }).map_err(|_| Error::Busy)?;
        outcome.await.map_err(|_| Error::ledger("the change may not have been saved"))?
    }
}
