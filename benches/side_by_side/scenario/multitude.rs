//! Ten million buyers, and ten million addresses, each seen once by one node.

use std::net::Ipv4Addr;
use std::ops::Range;

use anyhow::Result;

use super::repeat;
use crate::Settings;
use crate::flashgate::{Installation, Node};
use crate::http::Request;
use crate::process::Cores;
use crate::report::Report;
use crate::report::Target::Under;
use crate::report::Unit::Megabytes;
use crate::wrk::{self, Paths};

const TITLE: &str = "multitude";
const MULTITUDE: u64 = 10_000_000;
/// So that the requests need not all be on disk at once.
const WAVES: u64 = 10;

pub fn run(settings: &Settings, report: &mut Report) -> Result<()> {
    let mut measure = |who: &str, status, wave: &dyn Fn(&Node, Range<u64>) -> Result<Paths>| {
        let label = format!("{TITLE} of {who}");
        let rounds =
            repeat(&label, settings.rounds.unwrap_or(1), || round(settings, status, wave))?;
        let name = format!("{} {who}, peak RSS", settings.size(MULTITUDE));
        report
            .section(TITLE, &rounds)
            .target(&name, Megabytes, Under(128.0), |&bytes| bytes as f64 / 1e6);
        anyhow::Ok(())
    };
    measure("buyers", 409, &|node, numbers| node.paths(numbers.end - numbers.start))?;
    // Had the node taken them all for one address, it would answer 429.
    measure("addresses", 403, &|_, numbers| Paths::of(numbers.map(bad_token_from), settings))
}

fn round(
    settings: &Settings,
    status: u16,
    wave: &dyn Fn(&Node, Range<u64>) -> Result<Paths>,
) -> Result<u64> {
    let installation = Installation::init(settings)?.set("PROXY__TRUSTED", r#"["127.0.0.1"]"#);
    let node = installation.serve(Cores::Both, &[])?;
    node.open_sold_out()?;
    let size = settings.size(MULTITUDE / WAVES);
    for first in (0..WAVES).map(|index| index * size) {
        wrk::ensure_all_get(&node.url, &wave(&node, first..first + size)?, size, status)?;
    }
    node.peak_resident_bytes()
}

fn bad_token_from(number: u64) -> Request {
    let address = Ipv4Addr::from_bits(Ipv4Addr::new(10, 0, 0, 0).to_bits() + number as u32);
    Request::new("POST", "/v1/buy/bad").header("X-Forwarded-For", address)
}
