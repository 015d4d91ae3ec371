//! One connection to Redis, made again whenever it fails.

use std::time::Duration;

use redis::{
    AsyncConnectionConfig, Client, Cmd, FromRedisValue, RedisResult,
    aio::{MultiplexedConnection, PubSub},
};
use tokio::{sync::Mutex, time::timeout};

use crate::{Error, Result};

/// The longest wait for a connection, and for a reply.
const PATIENCE: Duration = Duration::from_secs(2);

pub(super) struct Link {
    client: Client,
    connection: Mutex<Option<MultiplexedConnection>>,
}

impl Link {
    pub fn new(client: Client) -> Self {
        Self { client, connection: Mutex::default() }
    }

    pub fn fork(&self) -> Self {
        Self::new(self.client.clone())
    }

    /// Sends `command` a second time if it met a dead connection, as the first one after a restart
    /// of Redis does. Everything that we send is safe to repeat.
    pub async fn send<T: FromRedisValue>(&self, command: &Cmd) -> RedisResult<T> {
        match self.send_once(command).await {
            Err(error) if error.is_connection_dropped() => self.send_once(command).await,
            reply => reply,
        }
    }

    async fn send_once<T: FromRedisValue>(&self, command: &Cmd) -> RedisResult<T> {
        let mut connection = timeout(PATIENCE, self.connect())
            .await
            .map_err(|_| std::io::Error::from(std::io::ErrorKind::TimedOut))??;
        let reply = command.query_async(&mut connection).await;
        let broken = |error: &redis::RedisError| {
            error.is_io_error()
                || error.is_unrecoverable_error()
                || error.code() == Some("READONLY")
        };
        if reply.as_ref().is_err_and(broken) {
            *self.connection.lock().await = None;
        }
        reply
    }

    async fn connect(&self) -> RedisResult<MultiplexedConnection> {
        let mut slot = self.connection.lock().await;
        if let Some(connection) = &*slot {
            return Ok(connection.clone());
        }
        let config = AsyncConnectionConfig::new()
            .set_connection_timeout(Some(PATIENCE))
            .set_response_timeout(Some(PATIENCE));
        let connection = self.client.get_multiplexed_async_connection_with_config(&config).await?;
        Ok(slot.insert(connection).clone())
    }

    pub async fn subscribe(&self, channel: &str) -> Result<PubSub> {
        let subscribe = async {
            let mut subscription = self.client.get_async_pubsub().await?;
            subscription.subscribe(channel).await?;
            Ok(subscription)
        };
        timeout(PATIENCE, subscribe).await.map_err(Error::redis)?
    }
}
