use std::time::Duration;

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{
        TcpListener, TcpStream,
        tcp::{OwnedReadHalf, OwnedWriteHalf},
    },
    sync::watch,
    task::JoinSet,
};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Link {
    Sound,
    /// Connections are closed, new ones too.
    Cut,
    /// In each direction.
    Delayed(Duration),
    /// A connection that carries this byte stalls until the link is set otherwise.
    Holding(u8),
    /// Bytes vanish. A connection that lost any stays open and silent for good, as behind a
    /// firewall that has forgotten it.
    BlackHole,
}

/// A link to a server on loopback that can be made to fail. It has a thread of its own, so that it
/// runs while the test waits for a command.
pub struct Proxy {
    pub port: u16,
    link: watch::Sender<Link>,
}

impl Proxy {
    pub fn to(server: u16) -> Self {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let (port, (link, state)) =
            (listener.local_addr().unwrap().port(), watch::channel(Link::Sound));
        std::thread::spawn(move || {
            let runtime =
                tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
            runtime.block_on(accept(listener, server, state));
        });
        Self { port, link }
    }

    pub fn set(&self, link: Link) {
        self.link.send_replace(link);
    }
}

async fn accept(listener: std::net::TcpListener, server: u16, mut link: watch::Receiver<Link>) {
    let (listener, mut connections) = (TcpListener::from_std(listener).unwrap(), JoinSet::new());
    loop {
        tokio::select! {
            Ok((client, _)) = listener.accept() => {
                connections.spawn(carry(client, server, link.clone()));
            }
            Some(_) = connections.join_next() => {}
            changed = link.changed() => if changed.is_err() { return },
        }
    }
}

async fn carry(client: TcpStream, server: u16, link: watch::Receiver<Link>) -> std::io::Result<()> {
    let server = TcpStream::connect(("127.0.0.1", server)).await?;
    client.set_nodelay(true).and(server.set_nodelay(true))?;
    let ((from_client, mut to_client), (from_server, mut to_server)) =
        (client.into_split(), server.into_split());
    let (swallowed, mut cut) = (watch::Sender::new(false), link.clone());
    let downstream = async {
        let ended = pump(from_server, &mut to_client, &link, &swallowed).await;
        if *swallowed.borrow() { std::future::pending().await } else { ended }
    };
    tokio::select! {
        biased;
        _ = cut.wait_for(|link| *link == Link::Cut) => Ok(()),
        ended = pump(from_client, &mut to_server, &link, &swallowed) => ended,
        ended = downstream => ended,
    }
}

async fn pump(
    mut from: OwnedReadHalf,
    to: &mut OwnedWriteHalf,
    link: &watch::Receiver<Link>,
    swallowed: &watch::Sender<bool>,
) -> std::io::Result<()> {
    let mut buffer = vec![0; 256 * 1024];
    while let count @ 1.. = from.read(&mut buffer).await? {
        let state = *link.borrow();
        match state {
            Link::Delayed(delay) => tokio::time::sleep(delay).await,
            Link::BlackHole => _ = swallowed.send_replace(true),
            Link::Holding(byte) if buffer[..count].contains(&byte) => {
                _ = link.clone().wait_for(|link| *link != state).await;
            }
            Link::Sound | Link::Cut | Link::Holding(_) => {}
        }
        if !*swallowed.borrow() {
            to.write_all(&buffer[..count]).await?;
        }
    }
    Ok(())
}
