//! `flashgate serve`: starting the parts of a node, and stopping them in the opposite order.

use std::{
    fs::DirBuilder,
    io::IsTerminal,
    net::SocketAddr,
    num::{NonZeroU32, NonZeroUsize},
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
    thread::available_parallelism,
    time::Duration,
};

use anyhow::{Context, Result, anyhow};
use flashgate_core::{Engine, Trouble, ledger::Ledger, worker};
use flashgate_gateway::{Edge, Node, admin};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::{
    net::{TcpListener, TcpSocket},
    signal::unix::{SignalKind, signal},
    task::JoinSet,
    time::timeout,
};
use tokio_util::sync::CancellationToken;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::{filter::Targets, layer::SubscriberExt, util::SubscriberInitExt};

use crate::{
    config::{Config, Log, LogFormat, LogLevel},
    output::Output,
    private_redis::PrivateRedis,
};

/// File descriptors kept from buyers, for the admin listener and the stores.
const SPARE_FILES: u64 = admin::MOST_CONNECTIONS as u64 + 128;
/// How long a stopping node spends on recording what it has queued.
const LAST_ORDERS: Duration = Duration::from_secs(5);

#[derive(Debug, Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum Role {
    #[default]
    All,
    /// Serves buyers, and leaves the queue to a worker
    Edge,
    /// Records orders, ends holds and returns stock
    Worker,
}

pub async fn run(
    config: Config,
    role: Role,
    threads: Option<NonZeroUsize>,
    out: Output,
) -> Result<()> {
    let mut server = Server::open(config, role, out).await?;
    server.threads = threads;
    server.run(None).await
}

/// A node with its ports bound and its storage open, not yet serving.
pub struct Server {
    pub engine: Engine,
    pub public: Option<TcpListener>,
    pub admin: TcpListener,
    threads: Option<NonZeroUsize>,
    role: Role,
    config: Config,
    redis: Option<PrivateRedis>,
}

impl Server {
    pub async fn open(mut config: Config, role: Role, out: Output) -> Result<Self> {
        start_logging(&config.log, out);
        let connections = &mut config.gateway.limits.connections;
        *connections = (*connections).min(room_for_connections());
        let public = (role != Role::Worker).then(|| listen(config.listen, "listen")).transpose()?;
        let admin = listen(config.gateway.admin.listen, "admin.listen")?;

        let redis = match config.redis_url {
            Some(_) => None,
            None => Some(PrivateRedis::start(private_dir(&config.data_dir)?.join("redis")).await?),
        };
        let database_url =
            config.database_url.clone().map_or_else(|| sqlite_url(&config.data_dir), Ok)?;
        let ledger = Ledger::open(&database_url).await.context("cannot open the ledger")?;
        let redis_url = redis.as_ref().map(PrivateRedis::url).or(config.redis_url.clone());
        let engine = Engine::new(ledger, &redis_url.unwrap_or_default()).context("redis.url")?;
        match &redis {
            Some(redis) => redis.wait_for(&engine.stock).await?,
            None => drop(Trouble::new("reach Redis yet").check(engine.stock.ping().await)),
        }
        Ok(Self { engine, public, admin, threads: None, role, config, redis })
    }

    /// Serves until SIGTERM or Ctrl-C. `extra` gets the public requests that are not the API's.
    pub async fn run(self, extra: Option<axum::Router>) -> Result<()> {
        let Self { engine, public, admin, threads, role, config, redis } = self;
        let (mut terminate, mut interrupt) =
            (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
        let node = Node::load(config.gateway, engine.clone()).await?;

        let mut background = JoinSet::new();
        background.spawn(node.clone().do_chores());
        if role != Role::Edge {
            background.spawn(worker::run(engine.clone()));
        }
        let threads = threads.or(available_parallelism().ok()).unwrap_or(NonZeroUsize::MIN);
        let listen =
            public.as_ref().map(TcpListener::local_addr).transpose()?.map(tracing::field::display);
        let edge = public
            .map(|listener| Edge::start(&node, listener.into_std()?, threads, extra))
            .transpose()?;
        let installation = engine.ledger.installation();
        tracing::info!(?role, listen, admin = %admin.local_addr()?, %installation, "serving");
        let stop_admin = CancellationToken::new();
        let admin = tokio::spawn(admin::serve(node.clone(), admin, stop_admin.clone()));

        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
        tracing::info!("draining");
        node.start_draining();
        if let Some(edge) = edge {
            edge.drain().await;
        }
        stop_admin.cancel();
        admin.await?;
        background.shutdown().await;
        let finish = async {
            Trouble::new("record the last orders; the next worker will")
                .check(node.finish(role != Role::Edge).await);
            engine.ledger.close().await;
        };
        let _ = timeout(LAST_ORDERS, finish).await;
        if let Some(redis) = redis {
            redis.stop().await;
        }
        tracing::info!("stopped");
        Ok(())
    }
}

/// Only our own crates log: a library's lines could carry a URL or a token.
fn start_logging(log: &Log, out: Output) {
    let level = match log.level {
        LogLevel::Error => LevelFilter::ERROR,
        LogLevel::Warn => LevelFilter::WARN,
        LogLevel::Info => LevelFilter::INFO,
        LogLevel::Debug => LevelFilter::DEBUG,
    };
    let ours = tracing_subscriber::registry().with(Targets::new().with_target("flashgate", level));
    let lines = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_target(false);
    if out.json || log.format == LogFormat::Json {
        ours.with(lines.json().flatten_event(true)).init();
    } else {
        ours.with(lines.with_ansi(std::io::stderr().is_terminal())).init();
    }
}

/// Takes all the file descriptors that the system allows.
fn room_for_connections() -> NonZeroU32 {
    let maximum = getrlimit(Resource::Nofile).maximum;
    let _ = setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum });
    let files = getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX);
    let room = files.saturating_sub(SPARE_FILES).max(files / 2);
    NonZeroU32::new(room.try_into().unwrap_or(u32::MAX)).unwrap_or(NonZeroU32::MIN)
}

fn listen(address: SocketAddr, key: &str) -> Result<TcpListener> {
    let bind = || {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        socket.set_reuseaddr(true)?;
        socket.bind(address)?;
        // The kernel cuts this down to `somaxconn`.
        socket.listen(u16::MAX.into())
    };
    let variable = key.to_uppercase().replace('.', "__");
    bind().with_context(|| {
        format!("cannot listen on {address}; set `{key}` or FLASHGATE_{variable} to another")
    })
}

/// Orders name buyers, so the directory is its owner's alone.
fn private_dir(path: &Path) -> Result<PathBuf> {
    let create = || {
        DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(path)
            .and_then(|()| path.canonicalize())
    };
    create().with_context(|| format!("cannot create data_dir {}", path.display()))
}

fn sqlite_url(data_dir: &Path) -> Result<String> {
    let file = reqwest::Url::from_file_path(private_dir(data_dir)?.join("ledger.db"));
    Ok(format!(
        "sqlite://{}?mode=rwc",
        file.map_err(|()| anyhow!("data_dir is not a path"))?.path()
    ))
}
