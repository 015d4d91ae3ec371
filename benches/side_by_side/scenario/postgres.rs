//! Orders all the way into PostgreSQL, and how fast a worker alone catches up. Everything shares
//! two cores.

use anyhow::{Result, ensure};

use super::{AMPLE, ledger, repeat};
use crate::Settings;
use crate::database::Database;
use crate::flashgate::Installation;
use crate::process::{self, Cores};
use crate::report::Report;
use crate::report::Target::AtLeast;
use crate::report::Unit::PerSecond;

const TITLE: &str = "postgres";
const BACKLOG: u64 = 1_000_000;

pub fn run(settings: &Settings, report: &mut Report) -> Result<()> {
    let (count, seconds) = (settings.rounds.unwrap_or(1), settings.seconds.unwrap_or(30));
    let rounds =
        repeat(TITLE, count, || ledger::on_flashgate(settings, Database::Postgres, seconds))?;
    let mut section = report.section(TITLE, &rounds);
    section.figure("accepted", PerSecond, |&(accepted, _)| accepted);
    section.target("recorded", PerSecond, AtLeast(30_000.0), |&(_, recorded)| recorded);

    for database in Database::BOTH {
        let name = format!("a worker alone, on {database}");
        let rounds = repeat(&name, count, || drain(settings, database))?;
        report.section(TITLE, &rounds).figure(&name, PerSecond, |&rate| rate);
    }
    Ok(())
}

/// Orders recorded a second, from the start of the worker's process.
fn drain(settings: &Settings, database: Database) -> Result<f64> {
    let backlog = settings.size(BACKLOG);
    let installation = Installation::on(settings, database)?.set("LIMITS__BACKLOG", AMPLE);
    let edge = installation.serve(Cores::Both, &["--role", "edge"])?;
    edge.open_sale(AMPLE)?;
    edge.sell(backlog)?;
    ensure!(edge.offer()?.queued == backlog, "orders were recorded with no worker");

    let start = process::now();
    let worker = installation.serve(Cores::Both, &["--role", "worker"])?;
    worker.await_recorded()?;
    let seconds = start.elapsed().as_secs_f64();

    let orders = worker.audited_offer()?.orders;
    ensure!(orders == backlog, "{orders} orders for {backlog} purchases");
    Ok(orders as f64 / seconds)
}
