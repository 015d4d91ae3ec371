//! An offer's funnel, second by second.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{
    Ledger, Page,
    sql::{self, Row, Rows},
};
use crate::{Error, OfferId, Result};

const SECONDS_PER_PAGE: usize = 3600;
/// Enough rows for a page even if every second has every outcome.
const ROWS_PER_PAGE: u32 = 100 * (SECONDS_PER_PAGE as u32 + 1);

/// What is counted, as in `purchase.sold_out`, for one offer in one Unix second.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Count {
    pub offer: OfferId,
    pub second: i64,
    pub name: String,
}

/// Requests by step and outcome, and orders by what happened to them, as in `order.paid`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Second {
    pub at: Timestamp,
    pub counts: BTreeMap<String, i64>,
}

impl Ledger {
    /// Sorted keys mean that nodes which add at the same time cannot deadlock.
    pub async fn add_to_funnel(&self, counts: &BTreeMap<Count, i64>) -> Result<()> {
        let upsert = "INSERT INTO funnel VALUES ? ON CONFLICT (offer, second, name)
            DO UPDATE SET requests = funnel.requests + excluded.requests";
        let mut tx = self.writers.begin().await?;
        for counts in sql::chunks(&Vec::from_iter(counts)) {
            let rows = Rows(counts, |(Count { offer, second, name }, requests), row| {
                row.tuple(&[offer, second, name, requests]);
            });
            sql::run(&mut tx, upsert, &[&rows]).await?;
        }
        sql::commit(tx).await
    }

    pub(crate) async fn prune_funnel(&self, before: Timestamp) -> Result<()> {
        let mut tx = self.writers.begin().await?;
        sql::run(&mut tx, "{slow}DELETE FROM funnel WHERE second < ?", &[&before.as_second()])
            .await?;
        sql::commit(tx).await
    }

    /// The seconds in which anything happened, oldest first.
    pub async fn report(&self, offer: &OfferId, after: Timestamp) -> Result<Page<Second>> {
        let select = "{slow}SELECT second, name, requests FROM (
                SELECT second, name, requests FROM funnel WHERE offer = ?
                UNION ALL SELECT created_at / 1000, 'order.created', COUNT(*) FROM orders
                    WHERE offer = ? GROUP BY 1
                UNION ALL SELECT paid_at / 1000, 'order.paid', COUNT(*) FROM orders
                    WHERE offer = ? AND paid_at IS NOT NULL GROUP BY 1
                UNION ALL SELECT ended_at / 1000, 'order.' || state, COUNT(*) FROM orders
                    WHERE offer = ? AND ended_at IS NOT NULL GROUP BY 1, 2
            ) AS counts WHERE second > ? ORDER BY second LIMIT ?";
        let params: sql::Params = &[offer, offer, offer, offer, &after.as_second(), &ROWS_PER_PAGE];
        let read = |row: &mut Row| {
            let at = Timestamp::from_second(row.number()?).map_err(Error::ledger)?;
            Ok((at, (row.text()?, row.number()?)))
        };
        let rows = sql::fetch(&mut *self.reader().await?, select, params, read).await?;
        let seconds = rows.chunk_by(|a, b| a.0 == b.0).map(|rows| Second {
            at: rows[0].0,
            counts: rows.iter().map(|(_, count)| count.clone()).collect(),
        });
        Ok(Page::of(seconds.collect(), SECONDS_PER_PAGE, |second| second.at.to_string()))
    }
}
