//! A million buyers try once each for a hundred units, through ten edges that share one Redis.

use anyhow::{Result, ensure};

use super::repeat;
use crate::Settings;
use crate::flashgate::Installation;
use crate::process::Cores;
use crate::report::Report;
use crate::report::Target::{AtMost, Exactly, Under};
use crate::report::Unit::{Count, Megabytes};
use crate::wrk::{Load, UNTIL_ANSWERED};

const TITLE: &str = "crowd";
const BUYERS: u64 = 1_000_000;
const UNITS: u64 = 100;
const EDGES: u64 = 10;

struct Round {
    orders: u64,
    passed_to_redis: u64,
    peak_bytes: u64,
}

pub fn run(settings: &Settings, report: &mut Report) -> Result<()> {
    let rounds = repeat(TITLE, settings.rounds.unwrap_or(1), || round(settings))?;

    let mut section = report.section(TITLE, &rounds);
    section.target("orders", Count, Exactly(UNITS as f64), |r| r.orders as f64);
    section.target("requests passed to Redis", Count, AtMost(1000.0), |r| r.passed_to_redis as f64);
    section.target("largest edge, peak RSS", Megabytes, Under(64.0), |r| r.peak_bytes as f64 / 1e6);
    Ok(())
}

fn round(settings: &Settings) -> Result<Round> {
    let installation = Installation::init(settings)?;
    let worker = installation.serve(Cores::Both, &["--role", "worker"])?;
    // Opened first, so that an edge that is ready knows the offer.
    worker.open_sale(UNITS)?;
    let mut edges = Vec::new();
    for _ in 0..EDGES {
        let edge = installation.serve(Cores::Both, &["--role", "edge"])?;
        edges.push((edge, worker.paths(BUYERS / EDGES)?));
    }

    let statuses = Load::count_statuses(
        edges.iter().map(|(edge, paths)| Load::new(&edge.url, paths, Cores::Both, UNTIL_ANSWERED)),
    )?;
    let [won, sold_out, busy] = [202, 409, 429].map(|status| *statuses.get(&status).unwrap_or(&0));
    ensure!(
        won == UNITS && won + sold_out + busy == BUYERS,
        "expected {UNITS} of {BUYERS} buyers to get 202 and the rest 409 or 429, got {statuses:?}"
    );
    let orders = worker.audited_offer()?.orders;
    ensure!(orders == UNITS, "{orders} orders for {UNITS} units");

    let (mut passed_to_redis, mut peak_bytes) = (0, 0);
    for (edge, _) in &edges {
        passed_to_redis += edge.metrics()?.passed_to_redis();
        peak_bytes = peak_bytes.max(edge.peak_resident_bytes()?);
    }
    ensure!(passed_to_redis >= orders, "the metrics show only {passed_to_redis} requests to Redis");
    Ok(Round { orders, passed_to_redis, peak_bytes })
}
