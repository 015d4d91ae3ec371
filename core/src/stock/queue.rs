//! The stream of what Redis has done and the ledger has yet to record.

use super::{Claim, Purchase, Stock};
use crate::{OfferId, Result, Serial, money::Money};

/// A place in an offer's history. A failover can reuse a `seq`, but not a `hash`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Cursor {
    pub epoch: i64,
    pub seq: i64,
    pub hash: String,
}

#[derive(Debug)]
pub(crate) struct Entry {
    pub seq: i64,
    pub previous: String,
    pub hash: String,
    pub body: Body,
}

#[derive(Debug)]
pub(crate) enum Body {
    Orders {
        price: Money,
        purchases: Vec<Purchase>,
    },
    Releases(Vec<Serial>),
    /// Not what the scripts write: its fields, escaped to ASCII.
    Unreadable(String),
}

impl Cursor {
    /// The cursor after `entries`, if there are any and they carry on this very history.
    pub fn advance(&self, entries: &[Entry]) -> Option<Self> {
        let mut at = (self.seq, &self.hash);
        for entry in entries {
            if (entry.seq - 1, &entry.previous) != at {
                return None;
            }
            at = (entry.seq, &entry.hash);
        }
        (at.0 > self.seq).then(|| Self { epoch: self.epoch, seq: at.0, hash: at.1.clone() })
    }
}

type Field = (Vec<u8>, Vec<u8>);

impl Entry {
    fn decode(id: &str, fields: &[Field]) -> Self {
        let bytes = |name: &str| {
            fields.iter().find(|(key, _)| key == name.as_bytes()).map(|(_, value)| value)
        };
        let text = |name: &str| str::from_utf8(bytes(name)?).ok();
        let body = || {
            let claims = Claim::split(bytes("claims")?);
            if text("kind")? == "releases" {
                return Some(Body::Releases(claims.map(|claim| claim.serial()).collect()));
            }
            let buyers = text("buyers")?.split('\n').map(|buyer| buyer.parse().ok());
            let buyers =
                buyers.collect::<Option<Vec<_>>>().filter(|all| all.len() == claims.len())?;
            let purchases = buyers.into_iter().zip(claims).collect();
            Some(Body::Orders { price: text("price")?.parse().ok()?, purchases })
        };
        Self {
            seq: id.split('-').next().and_then(|seq| seq.parse().ok()).unwrap_or(i64::MAX),
            previous: text("previous").unwrap_or_default().into(),
            hash: text("hash").unwrap_or_default().into(),
            body: body().unwrap_or_else(|| {
                let escaped = |(key, value): &Field| {
                    format!("{}={}", key.escape_ascii(), value.escape_ascii())
                };
                Body::Unreadable(Vec::from_iter(fields.iter().map(escaped)).join(" "))
            }),
        }
    }

    pub fn purchases(&self) -> &[Purchase] {
        match &self.body {
            Body::Orders { purchases, .. } => purchases,
            Body::Releases(_) | Body::Unreadable(_) => &[],
        }
    }
}

impl Stock {
    /// Up to `count` entries whose seq is above `after`.
    pub(crate) async fn entries(
        &self,
        offer: &OfferId,
        after: i64,
        count: i64,
    ) -> Result<Vec<Entry>> {
        let (key, mut range) = (self.key(offer, "queue"), redis::cmd("XRANGE"));
        range.arg(&key).arg(after as u64 + 1).arg("+").arg("COUNT").arg(count);
        let entries: Vec<(String, Vec<Field>)> = self.link.send(&key, &range).await?;
        Ok(entries.iter().map(|(id, fields)| Entry::decode(id, fields)).collect())
    }
}
