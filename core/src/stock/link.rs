//! One connection to Redis, made again whenever it fails.

use std::sync::Arc;

use parking_lot::Mutex;
use redis::{Cmd, FromRedisValue, RedisError, RedisResult};
use tokio::time::timeout;

use super::server::{Connection, PATIENCE, Server};
use crate::{Error, Result};

#[derive(Clone)]
pub(super) struct Link(Arc<Inner>);

struct Inner {
    server: Server,
    connection: Mutex<Option<Arc<Connection>>>,
    /// Held by whoever is connecting, so that a crowd of callers makes one connection.
    connecting: Arc<tokio::sync::Mutex<()>>,
}

impl Link {
    pub fn new(server: Server) -> Self {
        Self(Arc::new(Inner { server, connection: Mutex::default(), connecting: Arc::default() }))
    }

    pub fn server(&self) -> &Server {
        &self.0.server
    }

    /// `key` picks the shard.
    pub async fn send<T: FromRedisValue>(&self, key: &str, command: &Cmd) -> Result<T> {
        Ok(self.try_send(key, command).await??)
    }

    /// The inner error is Redis's own. A command that met a dead connection, as the first after a
    /// restart does, goes a second time; everything that we send is safe to repeat.
    pub async fn try_send<T: FromRedisValue>(
        &self,
        key: &str,
        command: &Cmd,
    ) -> Result<RedisResult<T>> {
        match self.send_once(key, command).await? {
            Err(error) if error.is_connection_dropped() => self.send_once(key, command).await,
            reply => Ok(reply),
        }
    }

    async fn send_once<T: FromRedisValue>(
        &self,
        key: &str,
        command: &Cmd,
    ) -> Result<RedisResult<T>> {
        let connection = match self.current() {
            Some(connection) => connection,
            None => timeout(PATIENCE, self.connect())
                .await
                .map_err(|_| Error::redis("connecting timed out"))??,
        };
        let reply = Connection::clone(&connection).send(key, command).await;
        if reply.as_ref().is_err_and(is_broken) {
            self.replace(&connection);
        }
        Ok(reply.and_then(|value| Ok(redis::from_redis_value(value)?)))
    }

    fn current(&self) -> Option<Arc<Connection>> {
        self.0.connection.lock().clone().filter(|connection| self.0.server.is_current(connection))
    }

    async fn connect(&self) -> Result<Arc<Connection>> {
        let _connecting = self.0.connecting.lock().await;
        if let Some(connection) = self.current() {
            return Ok(connection);
        }
        let connection = Arc::new(self.0.server.connect().await?);
        Ok(self.0.connection.lock().insert(connection).clone())
    }

    fn replace(&self, broken: &Arc<Connection>) {
        let mut current = self.0.connection.lock();
        if !current.as_ref().is_some_and(|current| Arc::ptr_eq(current, broken)) {
            return;
        }
        if let Connection::One(..) = **broken {
            *current = None;
        } else if let Ok(connecting) = self.0.connecting.clone().try_lock_owned() {
            // The client does not look for a new master when one merely falls silent. The old
            // connection serves the healthy shards until the new one is there.
            let link = self.clone();
            tokio::spawn(async move {
                if let Ok(Ok(connection)) = timeout(3 * PATIENCE, link.0.server.connect()).await {
                    *link.0.connection.lock() = Some(Arc::new(connection));
                }
                drop(connecting);
            });
        }
    }
}

/// A name that now leads to a replica may lead to the master if it is looked up again.
fn is_broken(error: &RedisError) -> bool {
    error.is_io_error() || error.is_unrecoverable_error() || error.code() == Some("READONLY")
}
