//! Just enough HTTP to ask a server on loopback a question.

use std::io::{Write, read_to_string};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::time::Duration;

use anyhow::{Context, Result};

pub struct Reply {
    pub status: u16,
    pub body: String,
}

pub fn request(server: SocketAddr, method: &str, path: &str) -> Result<Reply> {
    let mut stream = TcpStream::connect(server)?;
    stream.set_read_timeout(Some(Duration::from_secs(10)))?;
    // Under HTTP/1.0 the body is never chunked, and ends with the connection.
    let head = format!("{method} {path} HTTP/1.0\r\nHost: {server}\r\nContent-Length: 0\r\n\r\n");
    stream.write_all(head.as_bytes())?;
    let reply = read_to_string(stream)?;
    let (head, body) = reply.split_once("\r\n\r\n").context("the reply is not HTTP")?;
    let status = head.split(' ').nth(1).context("the reply has no status")?.parse()?;
    Ok(Reply { status, body: body.to_owned() })
}

/// Distinct loopback addresses that nothing listens on.
pub fn free_addresses() -> Result<[SocketAddr; 2]> {
    let bind = || TcpListener::bind((Ipv4Addr::LOCALHOST, 0));
    let (first, second) = (bind()?, bind()?);
    Ok([first.local_addr()?, second.local_addr()?])
}
