//! Running sums of an offer's orders, by slot.

use sqlx::AnyConnection;

use super::{
    Ledger,
    sql::{self, Row},
};
use crate::{
    OfferId, Result,
    offer::Offer,
    order::{Order, Tally},
};

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Tallies(pub Vec<Tally>);

impl Tallies {
    pub fn empty(offer: &Offer) -> Self {
        Self(vec![Tally::default(); offer.slots.len()])
    }

    pub fn total(&self) -> Tally {
        self.0.iter().copied().sum()
    }

    /// By slot, the stock that no recorded order takes.
    pub fn free(&self, offer: &Offer) -> Vec<i64> {
        offer
            .stock()
            .into_iter()
            .zip(&self.0)
            .map(|(stock, tally)| i64::from(stock) - tally.taken())
            .collect()
    }

    pub fn add(&mut self, offer: &Offer, order: &Order, change: Tally) -> Result<()> {
        self.0[usize::from(offer.slot_of(order)?)] += change;
        Ok(())
    }
}

fn tally(row: &mut Row) -> Result<Tally> {
    Ok(Tally {
        orders: row.number()?,
        held: row.number()?,
        paid: row.number()?,
        withdrawn: row.number()?,
    })
}

pub(super) async fn read(db: &mut AnyConnection, offer: &Offer) -> Result<Tallies> {
    let select = "SELECT variant, orders, held, paid, withdrawn FROM tallies WHERE offer = ?";
    let mut tallies = Tallies::empty(offer);
    let read = |row: &mut Row| Ok((row.optional_text::<String>()?, tally(row)?));
    for (variant, tally) in sql::fetch(db, select, &[offer.id()], read).await? {
        if let Some(slot) = offer.slot(variant.as_deref()) {
            tallies.0[usize::from(slot)] = tally;
        }
    }
    Ok(tallies)
}

pub(super) async fn add(tx: &mut AnyConnection, offer: &Offer, changes: &Tallies) -> Result<()> {
    let upsert = "INSERT INTO tallies VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (offer, variant) DO UPDATE
        SET orders = tallies.orders + excluded.orders, held = tallies.held + excluded.held,
            paid = tallies.paid + excluded.paid, withdrawn = tallies.withdrawn + excluded.withdrawn";
    for (variant, change) in offer.slots.iter().zip(&changes.0) {
        if *change != Tally::default() {
            let variant = variant.as_deref().unwrap_or("");
            let Tally { orders, held, paid, withdrawn } = change;
            sql::run(tx, upsert, &[offer.id(), &variant, orders, held, paid, withdrawn]).await?;
        }
    }
    Ok(())
}

impl Ledger {
    pub(crate) async fn tallies(&self, offer: &Offer) -> Result<Tallies> {
        read(&mut *self.reader().await?, offer).await
    }

    /// For every offer that has orders.
    pub async fn totals(&self) -> Result<Vec<(OfferId, Tally)>> {
        let select = "SELECT offer, CAST(SUM(orders) AS BIGINT), CAST(SUM(held) AS BIGINT),
            CAST(SUM(paid) AS BIGINT), CAST(SUM(withdrawn) AS BIGINT) FROM tallies GROUP BY offer";
        sql::fetch(&mut *self.reader().await?, select, &[], |row| Ok((row.text()?, tally(row)?)))
            .await
    }
}
