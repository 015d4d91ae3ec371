//! Things that go wrong with the stores.

use rustix::process::Signal;
use sqlx::{AnyConnection, AssertSqlSafe, Executor};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
};

use crate::support::{Installation, until};

/// Keeps every other writer out of the ledger, and on PostgreSQL the readers of orders too.
pub struct LedgerLock(AnyConnection);

impl LedgerLock {
    pub async fn take(shop: &Installation) -> Self {
        let mut connection = shop.ledger().await;
        if shop.postgres.is_some() {
            connection.execute("BEGIN; LOCK TABLE offers, orders").await.unwrap();
        } else {
            until("the lock is ours", async || connection.execute("BEGIN IMMEDIATE").await.is_ok())
                .await;
        }
        Self(connection)
    }

    pub async fn release(mut self) {
        self.0.execute("COMMIT").await.unwrap();
    }
}

pub async fn tamper_with_ledger(shop: &Installation, statements: &str) {
    shop.ledger().await.execute(AssertSqlSafe(statements)).await.unwrap();
}

/// Runs Lua that may change `state`, and the keys `STATE`, `BUYERS` and `QUEUE`, of one offer.
pub async fn tamper_with_redis(shop: &Installation, offer: &str, lua: &str) {
    let found: Vec<String> = shop.ask_redis(&["KEYS", &format!("*{{{offer}}}:state")]).await;
    let [state, buyers, queue] =
        ["state", "buyers", "queue"].map(|name| found[0].replace(":state", &format!(":{name}")));
    let script = format!(
        "local STATE, BUYERS, QUEUE = unpack(KEYS)
        local state = cjson.decode(redis.call('GET', STATE))
        {lua}
        redis.call('SET', STATE, cjson.encode(state))"
    );
    shop.ask_redis::<()>(&["EVAL", &script, "3", &state, &buyers, &queue]).await;
}

pub async fn wipe_redis(shop: &Installation) {
    shop.ask_redis::<()>(&["FLUSHALL"]).await;
}

/// Marks the last write that the replica got: [`fail_over`] loses every later one.
pub async fn replicate(shop: &Installation) {
    shop.ask_redis::<()>(&["SAVE"]).await;
}

pub async fn fail_over(shop: &mut Installation) {
    shop.redis.as_mut().unwrap().restart().await;
}

/// Loses the same writes with no sign that the server has changed, so only the hash chain can tell.
pub async fn roll_back(shop: &Installation) {
    shop.ask_redis::<()>(&["DEBUG", "RELOAD", "NOSAVE"]).await;
}

/// Redis keeps its connections and answers nothing, until [`fail_over`].
pub fn freeze_redis(shop: &Installation) {
    shop.redis.as_ref().unwrap().process.signal(Signal::STOP);
}

/// The URL of a way to Redis on which a command that names `buyer` runs and is never answered.
pub async fn redis_that_never_answers_for(shop: &Installation, buyer: &'static str) -> String {
    let port = shop.redis.as_ref().unwrap().port;
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("redis://{}", listener.local_addr().unwrap());
    tokio::spawn(async move {
        while let Ok((node, _)) = listener.accept().await {
            let redis = TcpStream::connect(("127.0.0.1", port)).await.unwrap();
            tokio::spawn(relay(node, redis, buyer));
        }
    });
    url
}

async fn relay(mut node: TcpStream, mut redis: TcpStream, buyer: &str) -> std::io::Result<()> {
    let (mut command, mut reply, mut sent) = ([0; 4096], [0; 4096], Vec::new());
    loop {
        let answering = !String::from_utf8_lossy(&sent).contains(buyer);
        tokio::select! {
            read = node.read(&mut command) => match read? {
                0 => return Ok(()),
                length => {
                    sent.extend(&command[..length]);
                    redis.write_all(&command[..length]).await?;
                }
            },
            read = redis.read(&mut reply), if answering => match read? {
                0 => return Ok(()),
                length => node.write_all(&reply[..length]).await?,
            },
        }
    }
}
