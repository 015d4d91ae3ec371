//! Buyers purchase while the node holds thousands of connections that are idle or stuck.

use std::io::ErrorKind::WouldBlock;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::{AMPLE, purchases, repeat};
use crate::Settings;
use crate::flashgate::{Installation, Node};
use crate::http::Request;
use crate::report::Report;
use crate::report::Target::AtLeast;
use crate::report::Unit::{Count, Megabytes, PerSecond, Ratio};

const TITLE: &str = "idle";
const IDLE: u64 = 10_000;
const HALF_SENT: u64 = 5000;

struct Round {
    without: Side,
    with: Side,
}

struct Side {
    rate: f64,
    peak_bytes: u64,
    still_open: usize,
}

pub fn run(settings: &Settings, report: &mut Report) -> Result<()> {
    let (idle, half_sent) = (settings.size(IDLE), settings.size(HALF_SENT));
    let rounds = repeat(TITLE, settings.rounds.unwrap_or(1), || {
        Ok(Round { without: side(settings, 0, 0)?, with: side(settings, idle, half_sent)? })
    })?;

    let mut section = report.section(TITLE, &rounds);
    section.target("connections held to the end", Count, AtLeast((idle + half_sent) as f64), |r| {
        r.with.still_open as f64
    });
    section.figure("purchases without them", PerSecond, |r| r.without.rate);
    section.figure("purchases with them", PerSecond, |r| r.with.rate);
    section.target("with to without", Ratio, AtLeast(0.8), |r| r.with.rate / r.without.rate);
    section.figure("peak RSS without them", Megabytes, |r| r.without.peak_bytes as f64 / 1e6);
    section.figure("peak RSS with them", Megabytes, |r| r.with.peak_bytes as f64 / 1e6);
    Ok(())
}

fn side(settings: &Settings, idle: u64, half_sent: u64) -> Result<Side> {
    // Short, since the node cuts a half-sent request after ten seconds.
    let seconds = settings.seconds.unwrap_or(4);
    let installation = Installation::init(settings)?.set("LIMITS__BACKLOG", AMPLE);
    let (edge, paths) = purchases::prepare(&installation, seconds)?;
    let held = (0..idle + half_sent).map(|index| hold(&edge, index < idle));
    let held = held.collect::<Result<Vec<_>>>()?;

    let rate = purchases::time(&edge, &paths, seconds)?.rate();
    let is_open =
        |socket: &&TcpStream| socket.peek(&mut [0]).is_err_and(|error| error.kind() == WouldBlock);
    let still_open = held.iter().filter(is_open).count();
    Ok(Side { rate, peak_bytes: edge.peak_resident_bytes()?, still_open })
}

/// An idle connection has had a reply, as a CDN's has.
fn hold(edge: &Node, idle: bool) -> Result<TcpStream> {
    let mut socket = TcpStream::connect(edge.public)?;
    let request = Request::new("HEAD", "/healthz").text("HTTP/1.1");
    if idle {
        socket.write_all(request.as_bytes())?;
        socket.set_read_timeout(Some(Duration::from_secs(10)))?;
        let mut reply = [0; 1024];
        let length = socket.read(&mut reply)?;
        ensure!(reply[..length].starts_with(b"HTTP/1.1 200"), "a connection was refused");
    } else {
        socket.write_all(&request.as_bytes()[..request.len() / 2])?;
    }
    socket.set_nonblocking(true)?;
    Ok(socket)
}
