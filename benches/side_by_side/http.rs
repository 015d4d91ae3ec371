//! Just enough HTTP to ask a server on loopback a question.

use std::fmt::Display;
use std::io::{Write, read_to_string};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::Value;

pub struct Reply {
    pub status: u16,
    pub body: String,
}

pub struct Request {
    method: &'static str,
    path: String,
    headers: String,
    body: String,
}

impl Request {
    pub fn new(method: &'static str, path: impl Into<String>) -> Self {
        Self { method, path: path.into(), headers: String::new(), body: String::new() }
    }

    pub fn header(mut self, name: &str, value: impl Display) -> Self {
        self.headers += &format!("{name}: {value}\r\n");
        self
    }

    pub fn json(self, body: &Value) -> Self {
        Self { body: body.to_string(), ..self.header("Content-Type", "application/json") }
    }

    pub fn text(&self, version: &str) -> String {
        let (Self { method, path, headers, body }, length) = (self, self.body.len());
        format!(
            "{method} {path} {version}\r\nHost: localhost\r\n{headers}\
             Content-Length: {length}\r\n\r\n{body}"
        )
    }

    pub fn send(&self, server: SocketAddr) -> Result<Reply> {
        let mut stream = TcpStream::connect(server)?;
        stream.set_read_timeout(Some(Duration::from_secs(10)))?;
        // Under HTTP/1.0 the body is never chunked, and ends with the connection.
        stream.write_all(self.text("HTTP/1.0").as_bytes())?;
        let reply = read_to_string(stream)?;
        let (head, body) = reply.split_once("\r\n\r\n").context("the reply is not HTTP")?;
        let status = head.split(' ').nth(1).context("the reply has no status")?.parse()?;
        Ok(Reply { status, body: body.to_owned() })
    }
}

/// Distinct loopback addresses that nothing listens on.
pub fn free_addresses() -> Result<[SocketAddr; 2]> {
    let bind = || TcpListener::bind((Ipv4Addr::LOCALHOST, 0));
    let (first, second) = (bind()?, bind()?);
    Ok([first.local_addr()?, second.local_addr()?])
}
