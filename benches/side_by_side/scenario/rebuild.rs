//! Redis loses everything in the middle of a sale, and nobody comes to help.

use anyhow::{Result, ensure};

use super::{AMPLE, repeat};
use crate::Settings;
use crate::database::Database;
use crate::flashgate::Installation;
use crate::process::{self, Cores};
use crate::report::Report;
use crate::report::Target::AtMost;
use crate::report::Unit::Seconds;

const TITLE: &str = "rebuild";
const ORDERS: u64 = 100_000;

pub fn run(settings: &Settings, report: &mut Report) -> Result<()> {
    for database in Database::BOTH {
        let label = format!("{TITLE} from {database}");
        let rounds = repeat(&label, settings.rounds.unwrap_or(1), || round(settings, database))?;
        let name = format!("until a purchase is accepted, on {database}");
        report.section(TITLE, &rounds).target(&name, Seconds, AtMost(5.0), |&seconds| seconds);
    }
    Ok(())
}

fn round(settings: &Settings, database: Database) -> Result<f64> {
    let before = settings.size(ORDERS);
    let installation = Installation::on(settings, database)?;
    let node = installation.serve(Cores::Both, &[])?;
    node.open_sale(AMPLE)?;
    node.sell(before)?;
    node.await_recorded()?;
    let path = node.path()?;

    let start = process::now();
    let flushed = installation.redis().ask(&["FLUSHALL"])?;
    ensure!(flushed == "OK", "FLUSHALL answered {flushed}");
    node.persist(&path)?;
    let seconds = start.elapsed().as_secs_f64();

    let offer = node.audited_offer()?;
    let (orders, sold) = (offer.orders, AMPLE - offer.available);
    ensure!([orders, sold] == [before + 1; 2], "{orders} orders and {sold} sold, after {before}");
    Ok(seconds)
}
