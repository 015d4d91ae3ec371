//! Orders all the way into SQLite, while the peer only queues them. Everything shares two cores.

use anyhow::{Context, Result, ensure};

use super::{AMPLE, purchases, repeat};
use crate::database::Database;
use crate::flashgate::Installation;
use crate::process::{self, Cores};
use crate::report::Report;
use crate::report::Target::AtLeast;
use crate::report::Unit::{PerSecond, Ratio};
use crate::wrk::{self, Load, Paths};
use crate::{Settings, peer};

const TITLE: &str = "ledger";

/// Orders a second.
struct Round {
    peer_queued: f64,
    accepted: f64,
    committed: f64,
}

pub fn run(settings: &Settings, report: &mut Report) -> Result<()> {
    let seconds = settings.seconds.unwrap_or(30);
    let paths = peer::paths(settings, Paths::needed_for(seconds))?;
    let rounds = repeat(TITLE, settings.rounds.unwrap_or(1), || {
        let peer = purchases::on_peer(settings, &paths, seconds, Cores::Both, Cores::Both);
        let peer_queued = peer.context("peer")?.rate();
        let (accepted, committed) =
            on_flashgate(settings, Database::Sqlite, seconds).context("Flashgate")?;
        Ok(Round { peer_queued, accepted, committed })
    })?;

    let mut section = report.section(TITLE, &rounds);
    section.figure("Flashgate, accepted", PerSecond, |r| r.accepted);
    section.figure("Flashgate, committed", PerSecond, |r| r.committed);
    section.figure("peer, queued", PerSecond, |r| r.peer_queued);
    section.target("committed to the peer's queued", Ratio, AtLeast(1.0), |r| {
        r.committed / r.peer_queued
    });
    Ok(())
}

/// The rates at which orders were accepted and committed.
pub fn on_flashgate(settings: &Settings, database: Database, seconds: u64) -> Result<(f64, f64)> {
    let installation = Installation::on(settings, database)?;
    let node = installation.serve(Cores::Both, &[])?;
    node.open_sale(AMPLE)?;
    let paths = &node.paths(Paths::needed_for(seconds))?;

    // The worker goes on committing after the load, so the clock runs until the rows are counted.
    let start = process::now();
    let load = Load::new(&node.url, paths, Cores::Both, seconds);
    let tally = load.time(|| node.cpu())?.tally;
    let committed = node.offer()?.orders as f64 / start.elapsed().as_secs_f64();

    let orders = node.audited_offer()?.orders;
    let metrics = node.metrics()?;
    let accepted = tally.replies - tally.refused;
    ensure!(metrics.purchases("repeat") == 0, "a path was repeated");
    wrk::ensure_agrees("orders", orders, accepted)?;
    // A full backlog is the one good reason to refuse.
    wrk::ensure_agrees("busy replies", metrics.purchases("busy"), tally.refused)?;
    Ok((accepted as f64 / tally.seconds, committed))
}
