//! Far more purchases than a node can pass to Redis. One thread has one batch under way at a time,
//! so a slow link fixes what it can pass.

use std::thread::{scope, sleep};
use std::time::Duration;

use anyhow::{Result, ensure};
use flashgate_core::stock::MAX_BATCH;

use super::{AMPLE, repeat};
use crate::Settings;
use crate::flashgate::Installation;
use crate::process::{self, Cores};
use crate::report::Report;
use crate::report::Target::{AtLeast, AtMost};
use crate::report::Unit::{Megabytes, PerSecond, Ratio, Seconds};
use crate::slow_link::SlowLink;
use crate::wrk::{Load, Paths};

const TITLE: &str = "overload";
/// Well short of the wait after which a node gives up on Redis and says `unavailable`.
const PER_BATCH: Duration = Duration::from_millis(500);
/// Several batches' worth, so that many are left over to be refused.
const CONNECTIONS: u64 = 4000;

struct Round {
    offered: f64,
    passed: f64,
    early_bytes: u64,
    late_bytes: u64,
    recovery: Duration,
}

pub fn run(settings: &Settings, report: &mut Report) -> Result<()> {
    let rounds = repeat(TITLE, settings.rounds.unwrap_or(1), || round(settings))?;

    let mut section = report.section(TITLE, &rounds);
    let capacity = MAX_BATCH as f64 / PER_BATCH.as_secs_f64();
    section.figure("the most that the link can pass", PerSecond, |_| capacity);
    section.figure("passed", PerSecond, |r| r.passed);
    section.figure("refused, all with 429", PerSecond, |r| r.offered - r.passed);
    section.target("offered to passed", Ratio, AtLeast(10.0), |r| r.offered / r.passed);
    section.figure("RSS, early", Megabytes, |r| r.early_bytes as f64 / 1e6);
    section.figure("RSS, late", Megabytes, |r| r.late_bytes as f64 / 1e6);
    section.target("RSS, late to early", Ratio, AtMost(1.1), |r| {
        r.late_bytes as f64 / r.early_bytes as f64
    });
    // The batch under way, the one that waits, and its own.
    let at_once = 3 * PER_BATCH;
    section.target("until a purchase is accepted", Seconds, AtMost(at_once.as_secs_f64()), |r| {
        r.recovery.as_secs_f64()
    });
    Ok(())
}

fn round(settings: &Settings) -> Result<Round> {
    let seconds = settings.seconds.unwrap_or(15);
    let installation = Installation::init(settings)?;
    let worker = installation.serve(Cores::Both, &["--role", "worker"])?;
    worker.open_sale(AMPLE)?;
    let link = SlowLink::to(installation.redis(), PER_BATCH)?;
    let edge = installation.serve_with(
        Cores::First,
        &["--role", "edge", "--threads", "1"],
        &[("REDIS__URL", format!("redis://{}", link.address))],
    )?;
    edge.persist(&worker.path()?)?;
    let (paths, latecomer) = (worker.paths(Paths::needed_for(seconds))?, worker.path()?);

    let load =
        Load { connections: CONNECTIONS, ..Load::new(&edge.url, &paths, Cores::Second, seconds) };
    let (statuses, early_bytes, late_bytes) = scope(|scope| {
        let running = scope.spawn(|| Load::count_statuses([load]));
        let after_tenths = |tenths: u64| {
            sleep(Duration::from_millis(100 * tenths * seconds));
            edge.resident_bytes()
        };
        let (early, late) = (after_tenths(3), after_tenths(6));
        anyhow::Ok((running.join().expect("no panic")?, early?, late?))
    })?;
    let end = process::now();
    edge.persist(&latecomer)?;
    let recovery = end.elapsed();

    ensure!(statuses.keys().all(|status| [202, 429].contains(status)), "got {statuses:?}");
    ensure!(edge.metrics()?.purchases("slow_down") == 0, "a 429 was not `busy`");
    let passed = statuses.get(&202).copied().unwrap_or(0);
    // Two are the runner's own, and wrk misses the replies that were due when it stopped.
    let orders = worker.audited_offer()?.orders - 2;
    ensure!((passed..=passed + CONNECTIONS).contains(&orders), "{orders} orders for {passed} 202s");

    let rate = |count: u64| count as f64 / seconds as f64;
    let (offered, passed) = (rate(statuses.values().sum()), rate(passed));
    Ok(Round { offered, passed, early_bytes, late_bytes, recovery })
}
