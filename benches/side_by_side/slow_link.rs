//! A way to Redis on which a batch takes a fixed time. Polls are too short to be held up, so a
//! node keeps its lease, and only its purchases wait.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, copy};
use tokio::net::{TcpListener, TcpStream, UnixStream};
use tokio::runtime::{Builder, Runtime};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until};

use crate::redis::Redis;

/// Longer than a poll, in bytes.
const BULKY: usize = 2048;

/// Dropping it cuts its connections.
pub struct SlowLink {
    pub address: SocketAddr,
    _runtime: Runtime,
}

impl SlowLink {
    pub fn to(redis: Redis, per_batch: Duration) -> Result<Self> {
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let listener = runtime.block_on(TcpListener::bind((Ipv4Addr::LOCALHOST, 0)))?;
        let address = listener.local_addr()?;
        runtime.spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(carry(client, redis.socket.clone(), per_batch));
            }
        });
        Ok(Self { address, _runtime: runtime })
    }
}

async fn carry(mut client: TcpStream, server: PathBuf, per_batch: Duration) -> io::Result<()> {
    client.set_nodelay(true)?;
    let mut server = UnixStream::connect(server).await?;
    let ((from_client, mut to_client), (mut from_server, to_server)) =
        (client.split(), server.split());
    tokio::select! {
        ended = delay(from_client, to_server, per_batch) => ended,
        ended = copy(&mut from_server, &mut to_client) => ended.map(drop),
    }
}

/// Reads on while earlier bytes wait, so that the delays of a long message do not add up.
async fn delay(
    mut from: impl AsyncRead + Unpin,
    mut to: impl AsyncWrite + Unpin,
    by: Duration,
) -> io::Result<()> {
    let (sender, mut under_way) = mpsc::channel(1024);
    let read = async move {
        let mut buffer = vec![0; 64 * 1024];
        while let count @ 1.. = from.read(&mut buffer).await? {
            let wait = if count > BULKY { by } else { Duration::ZERO };
            let piece = (Instant::now() + wait, buffer[..count].to_vec());
            sender.send(piece).await.map_err(io::Error::other)?;
        }
        io::Result::Ok(())
    };
    let write = async {
        while let Some((due, bytes)) = under_way.recv().await {
            sleep_until(due).await;
            to.write_all(&bytes).await?;
        }
        Ok(())
    };
    tokio::try_join!(read, write).map(drop)
}
