//! Every difference between SQLite and PostgreSQL.

use std::{fmt::Write, time::Duration};

use sqlx::{AnyConnection, AnyPool, Executor, any::AnyPoolOptions};

use crate::{Error, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    Sqlite,
    Postgres,
}

impl Dialect {
    pub fn of_url(url: &str) -> Result<Self> {
        match url.split_once(':').map(|(scheme, _)| scheme) {
            Some("sqlite") => Ok(Self::Sqlite),
            Some("postgres" | "postgresql") => Ok(Self::Postgres),
            _ => Err(Error::ledger("its URL must start with postgres:// or sqlite://")),
        }
    }

    pub fn of(connection: &AnyConnection) -> Self {
        if connection.backend_name() == "SQLite" { Self::Sqlite } else { Self::Postgres }
    }

    /// Pools to read and to write with. SQLite takes one writer at a time, and a pool's queue is
    /// fairer than its busy handler.
    pub fn pools(self, url: &str) -> Result<(AnyPool, AnyPool)> {
        sqlx::any::install_default_drivers();
        let pool = |size| {
            AnyPoolOptions::new()
                .max_connections(size)
                .acquire_timeout(Duration::from_secs(5))
                .test_before_acquire(self == Self::Postgres)
                .after_connect(move |connection, _| {
                    Box::pin(async move { connection.execute(self.session()).await.map(drop) })
                })
                .connect_lazy(url)
        };
        Ok((pool(4)?, pool(if self == Self::Sqlite { 1 } else { 4 })?))
    }

    /// Commits must be durable, since Redis drops what has been recorded. On PostgreSQL, a frozen
    /// node must not keep its locks, and a plan made while `orders` was empty must not scan it once
    /// a sale has filled it in seconds.
    fn session(self) -> &'static str {
        match self {
            Self::Sqlite => {
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size = -32768;
                 PRAGMA wal_autocheckpoint = 16384; PRAGMA journal_size_limit = 134217728"
            }
            Self::Postgres => {
                "SET lock_timeout = '5s'; SET idle_in_transaction_session_timeout = '10s';
                 SET enable_seqscan = off; SET jit = off; SET client_min_messages = warning"
            }
        }
    }

    pub fn begin(self) -> &'static str {
        match self {
            Self::Sqlite => "BEGIN IMMEDIATE",
            Self::Postgres => "BEGIN",
        }
    }

    /// What a `{name}` in a statement stands for.
    pub fn phrase(self, name: &str) -> &'static str {
        let (sqlite, postgres) = match name {
            "key" => ("TEXT", r#"TEXT COLLATE "C""#),
            "clustered" => ("WITHOUT ROWID", ""),
            // An SQLite transaction holds the whole database from its start.
            "locked" => ("", "FOR UPDATE"),
            "lock_schema" => {
                ("SELECT 1", "SELECT 1 FROM pg_advisory_xact_lock(7380380944917750625)")
            }
            _ => unreachable!("no phrase is named {name}"),
        };
        if self == Self::Sqlite { sqlite } else { postgres }
    }

    /// SQLite reads `$1` too, but looks each up by name, in time that grows with their number.
    pub fn placeholder(self, sql: &mut String, number: usize) {
        match self {
            Self::Sqlite => sql.push('?'),
            Self::Postgres => write!(sql, "${number}").expect("a string takes any text"),
        }
    }
}
