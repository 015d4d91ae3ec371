//! Every request carries a distinct buyer's valid token, for an offer that is sold out.

use anyhow::{Context, Result, ensure};

use super::repeat;
use crate::Settings;
use crate::flashgate::Installation;
use crate::peer::{self, Peer};
use crate::process::Cores;
use crate::procfs::Cpu;
use crate::report::Report;
use crate::report::Target::AtMost;
use crate::report::Unit::{Micros, PerSecond, Ratio};
use crate::wrk::{self, Load, Paths, Timed};

const TITLE: &str = "refusals";
const SOLD_OUT: u16 = 409;
const PEER_SOLD_OUT: u16 = 410;

struct Round {
    constant: Timed,
    peer: Timed,
    flashgate: Timed,
}

pub fn run(settings: &Settings, report: &mut Report) -> Result<()> {
    let seconds = settings.seconds.unwrap_or(5);
    let paths = &peer::paths(settings, Paths::needed_for(seconds))?;
    let on_nginx = |url: fn(&Peer) -> String| {
        let peer = Peer::start(settings, Cores::First, 0)?;
        let url = url(&peer);
        let load = Load::new(&url, paths, Cores::Second, seconds);
        let timed = time_refusals(load, || peer.cpu())?;
        ensure_status(load, PEER_SOLD_OUT).map(|()| timed)
    };
    let rounds = repeat(TITLE, settings.rounds.unwrap_or(5), || {
        Ok(Round {
            constant: on_nginx(Peer::constant_url).context("nginx's constant reply")?,
            flashgate: on_flashgate(settings, seconds).context("Flashgate")?,
            peer: on_nginx(|peer| peer.url.clone()).context("peer")?,
        })
    })?;

    let mut section = report.section(TITLE, &rounds);
    let mut side = |name: &str, of: fn(&Round) -> &Timed| {
        section.figure(&format!("{name}, rate"), PerSecond, |r| of(r).rate());
        section.figure(&format!("{name}, CPU"), Micros, |r| of(r).cpu_micros());
        section.figure(&format!("{name}, user CPU"), Micros, |r| of(r).user_micros());
    };
    side("Flashgate", |r| &r.flashgate);
    side("peer", |r| &r.peer);
    side("constant reply", |r| &r.constant);
    section.target("CPU to the constant reply's", Ratio, AtMost(1.1), |r| {
        r.flashgate.cpu_micros() / r.constant.cpu_micros()
    });
    section.target("user CPU to the peer's", Ratio, AtMost(0.5), |r| {
        r.flashgate.user_micros() / r.peer.user_micros()
    });
    Ok(())
}

fn on_flashgate(settings: &Settings, seconds: u64) -> Result<Timed> {
    let installation = Installation::init(settings)?;
    let edge = installation.serve(Cores::First, &["--role", "edge", "--threads", "1"])?;
    edge.open_sold_out()?;
    let paths = &edge.paths(Paths::needed_for(seconds))?;

    let load = Load::new(&edge.url, paths, Cores::Second, seconds);
    let before = edge.metrics()?.purchases("sold_out");
    let timed = time_refusals(load, || edge.cpu())?;
    let sold_out = edge.metrics()?.purchases("sold_out") - before;
    wrk::ensure_agrees("sold_out replies", sold_out, timed.tally.replies)?;
    ensure_status(load, SOLD_OUT).map(|()| timed)
}

fn time_refusals(load: Load, cpu: impl Fn() -> Result<Cpu>) -> Result<Timed> {
    let timed = load.time(cpu)?;
    let admitted = timed.tally.replies - timed.tally.refused;
    ensure!(admitted == 0, "{admitted} requests were not refused");
    Ok(timed)
}

/// A short run of its own, because reading statuses would slow the timed one.
fn ensure_status(load: Load, expected: u16) -> Result<()> {
    let statuses = Load::count_statuses([Load { seconds: 1, ..load }])?;
    ensure!(statuses.keys().eq([&expected]), "expected only {expected}, got {statuses:?}");
    Ok(())
}
