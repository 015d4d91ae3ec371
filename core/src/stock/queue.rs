//! The stream of what Redis has done and the ledger has yet to record.

use super::{Claim, Purchase, Stock};
use crate::{OfferId, Result, Serial, money::Money};

const MOST_CLAIMS: usize = 16_384;
const MOST_ENTRIES: usize = 2048;
/// Few, since an entry may hold one claim or a thousand.
const ENTRIES_PER_CALL: usize = 32;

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

    fn size(&self) -> usize {
        match &self.body {
            Body::Releases(serials) => serials.len(),
            _ => self.purchases().len(),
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
    /// The entries whose seq is above `after`, or as many as suit one transaction.
    pub(crate) async fn entries(&self, offer: &OfferId, mut after: i64) -> Result<Vec<Entry>> {
        let (key, mut entries, mut claims) = (self.key(offer, "queue"), Vec::new(), 0);
        while claims < MOST_CLAIMS && entries.len() < MOST_ENTRIES {
            let mut range = redis::cmd("XRANGE");
            range.arg(&key).arg(after as u64 + 1).arg("+").arg("COUNT").arg(ENTRIES_PER_CALL);
            let page: Vec<(String, Vec<Field>)> = self.link.send(&key, &range).await?;
            for entry in page.iter().map(|(id, fields)| Entry::decode(id, fields)) {
                (after, claims) = (entry.seq, claims + entry.size());
                entries.push(entry);
            }
            if page.len() < ENTRIES_PER_CALL {
                break;
            }
        }
        Ok(entries)
    }
}
