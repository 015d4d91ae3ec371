//! What the ledger and Redis hold, read behind the product's back.

use std::{collections::BTreeMap, fs, time::Duration};

use redis::AsyncCommands;
use rustix::process::Signal;
use serde_json::Value;
use sqlx::{AnyConnection, Connection, Row, any::AnyRow};
use tokio::time::{Instant, sleep};

use super::rig::{NODES, Rig, Storage};
use crate::support::PATIENCE;

#[derive(Clone)]
pub struct Stores {
    pub orders: BTreeMap<String, Order>,
    /// Units held or paid, by offer and variant, as the ledger has summed them.
    pub tallies: BTreeMap<(String, String), i64>,
    /// The order that each reference names.
    pub payments: BTreeMap<String, String>,
    /// The reference and amount of each.
    pub refunds_due: Vec<(String, i64)>,
    /// Rows of the outbox, and entries that were set aside.
    pub unfinished: usize,
    /// The hash of the last entry recorded, by offer.
    cursors: BTreeMap<String, String>,
    pub shelves: BTreeMap<String, Shelf>,
}

#[derive(Debug, Clone)]
pub struct Order {
    pub offer: String,
    pub buyer: String,
    pub variant: String,
    pub quantity: i64,
    pub amount: i64,
    pub state: String,
    pub payment: String,
}

/// An offer in Redis.
#[derive(Clone)]
pub struct Shelf {
    /// Units on sale or about to be, in the order of the variants.
    pub free: Vec<i64>,
    /// The buyer of each order, and whether it counts against them.
    pub claims: BTreeMap<String, (String, bool)>,
    pub queued: usize,
    hash: String,
}

impl Order {
    pub fn is_live(&self) -> bool {
        ["awaiting_payment", "paid"].contains(&&*self.state)
    }
}

impl Stores {
    /// Once every hold has ended and nothing is on its way, or else as they are in the end.
    pub async fn at_rest(rig: &Rig) -> Self {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let this = Self::read(rig).await;
            let in_step = |(offer, hash): (&String, &String)| {
                this.shelves.get(offer).is_some_and(|it| it.queued == 0 && it.hash == *hash)
            };
            let at_rest = this.unfinished == 0
                && this.cursors.iter().all(in_step)
                && this.orders.values().all(|order| order.state != "awaiting_payment");
            if at_rest || deadline < Instant::now() {
                return this;
            }
            sleep(Duration::from_secs(1)).await;
        }
    }

    /// The nodes are stopped meanwhile, so that both stores are seen at one moment.
    pub async fn read(rig: &Rig) -> Self {
        let nodes = Vec::from_iter(0..NODES);
        rig.signal(&nodes, Signal::STOP);
        let mut shelves = BTreeMap::new();
        for url in rig.redis_urls().await {
            shelves.extend(read_shelves(&url).await.unwrap());
        }
        let mut ledger = open_ledger(rig).await;
        let mut rows = async |select| sqlx::query(select).fetch_all(&mut ledger).await.unwrap();
        let orders = "SELECT serial || '-' || offer, offer, buyer, variant, quantity, amount_minor,
            state, COALESCE(payment, '') FROM orders";
        let pair = |row: &AnyRow| (row.get(0), row.get(1));
        let this = Self {
            orders: rows(orders).await.iter().map(|row| (row.get(0), order(row))).collect(),
            tallies: (rows("SELECT offer, variant, held + paid + withdrawn FROM tallies")
                .await
                .iter())
            .map(|row| (pair(row), row.get(2)))
            .collect(),
            payments: rows("SELECT reference, order_ids FROM payments")
                .await
                .iter()
                .map(pair)
                .collect(),
            refunds_due: (rows("SELECT reference, amount_minor FROM refunds_due").await.iter())
                .map(|row| (row.get(0), row.get(1)))
                .collect(),
            unfinished: rows("SELECT 1 FROM releases UNION ALL SELECT 1 FROM set_aside")
                .await
                .len(),
            cursors: rows("SELECT id, hash FROM offers").await.iter().map(pair).collect(),
            shelves,
        };
        rig.signal(&nodes, Signal::CONT);
        this
    }
}

fn order(row: &AnyRow) -> Order {
    Order {
        offer: row.get(1),
        buyer: row.get(2),
        variant: row.get(3),
        quantity: row.get(4),
        amount: row.get(5),
        state: row.get(6),
        payment: row.get(7),
    }
}

/// SQLite is read from a copy of its files, just as it would be after a crash.
async fn open_ledger(rig: &Rig) -> AnyConnection {
    let Storage::Default(disk) = &rig.storage else { return rig.shop.ledger().await };
    let copy = rig.shop.scratch("db");
    fs::copy(disk.path("ledger.db"), &copy).unwrap();
    fs::copy(disk.path("ledger.db-wal"), copy.with_extension("db-wal")).unwrap();
    AnyConnection::connect(&format!("sqlite://{}", copy.display())).await.unwrap()
}

/// Leaves out an offer that is being rebuilt.
async fn read_shelves(url: &str) -> redis::RedisResult<Vec<(String, Shelf)>> {
    let config = redis::AsyncConnectionConfig::new()
        .set_connection_timeout(Some(PATIENCE))
        .set_response_timeout(Some(PATIENCE));
    let client = redis::Client::open(url)?;
    let mut redis = client.get_multiplexed_async_connection_with_config(&config).await?;
    let mut shelves = Vec::new();
    for key in redis.keys::<_, Vec<String>>("flashgate:*:state").await? {
        let offer = key.split(['{', '}']).nth(1).unwrap();
        let state: Value = serde_json::from_str(&redis.get::<_, String>(&key).await?).unwrap();
        let Some(hash) = state["hash"].as_str() else { continue };
        let units = |name: &str| state[name].as_array().unwrap().iter().flat_map(Value::as_i64);
        let free = units("left").zip(units("returning")).map(|(a, b)| a + b).collect();

        let buyers: BTreeMap<String, Vec<u8>> =
            redis.hgetall(key.replace(":state", ":buyers")).await?;
        let mut claims = BTreeMap::new();
        for (buyer, bytes) in buyers {
            for claim in bytes.chunks(24) {
                let id = format!("{}-{offer}", base32(&claim[1..13]));
                claims.insert(id, (buyer.clone(), claim[0] == b'L'));
            }
        }
        let queued =
            redis::cmd("XLEN").arg(key.replace(":state", ":queue")).query_async(&mut redis).await?;
        shelves.push((offer.into(), Shelf { free, claims, queued, hash: hash.into() }));
    }
    Ok(shelves)
}

/// Twelve bytes as twenty of Crockford's digits.
fn base32(bytes: &[u8]) -> String {
    let bits = bytes.iter().fold(0, |bits, &byte| bits << 8 | u128::from(byte)) << 4;
    let digit = |place| b"0123456789abcdefghjkmnpqrstvwxyz"[(bits >> (5 * place)) as usize % 32];
    (0..20).rev().map(|place: u32| char::from(digit(place))).collect()
}
