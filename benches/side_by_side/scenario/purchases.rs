//! Every request buys a unit and is synced to disk. The server and its Redis share one core.

use anyhow::{Context, Result, ensure};

use super::{AMPLE, repeat};
use crate::Settings;
use crate::flashgate::{Installation, Node};
use crate::peer::{self, Peer};
use crate::process::Cores;
use crate::report::Report;
use crate::report::Target::AtLeast;
use crate::report::Unit::{Count, Micros, PerSecond, Ratio};
use crate::wrk::{self, Load, Paths, Timed};

const TITLE: &str = "purchases";

struct Round {
    peer: Timed,
    flashgate: Timed,
    mean_batch: f64,
}

pub fn run(settings: &Settings, report: &mut Report) -> Result<()> {
    let seconds = settings.seconds.unwrap_or(5);
    let paths = peer::paths(settings, Paths::needed_for(seconds))?;
    let rounds = repeat(TITLE, settings.rounds.unwrap_or(5), || {
        let peer =
            on_peer(settings, &paths, seconds, Cores::First, Cores::Second).context("peer")?;
        let (flashgate, mean_batch) = on_flashgate(settings, seconds).context("Flashgate")?;
        Ok(Round { peer, flashgate, mean_batch })
    })?;

    let speedup = |r: &Round| r.flashgate.rate() / r.peer.rate();
    let mut section = report.section(TITLE, &rounds);
    section.figure("Flashgate, rate", PerSecond, |r| r.flashgate.rate());
    section.figure("Flashgate, CPU with Redis", Micros, |r| r.flashgate.cpu_micros());
    section.figure("Flashgate, mean batch", Count, |r| r.mean_batch);
    section.figure("peer, rate", PerSecond, |r| r.peer.rate());
    section.figure("peer, CPU with Redis", Micros, |r| r.peer.cpu_micros());
    section.target("rate to the peer's", Ratio, AtLeast(2.5), speedup);
    section.target("rate to the peer's, the goal", Ratio, AtLeast(3.0), speedup);
    Ok(())
}

pub fn on_peer(
    settings: &Settings,
    paths: &Paths,
    seconds: u64,
    server: Cores,
    load: Cores,
) -> Result<Timed> {
    let peer = Peer::start(settings, server, AMPLE)?;
    let timed = Load::new(&peer.url, paths, load, seconds).time(|| peer.cpu())?;
    ensure_all_bought(&timed, peer.available()?)?;
    Ok(timed)
}

fn on_flashgate(settings: &Settings, seconds: u64) -> Result<(Timed, f64)> {
    let installation = Installation::init(settings)?.set("LIMITS__BACKLOG", AMPLE);
    let (edge, paths) = prepare(&installation, seconds)?;
    Ok((time(&edge, &paths, seconds)?, edge.metrics()?.mean_batch()))
}

/// An edge on the first core, with stock and buyers enough for a run.
pub fn prepare<'a>(installation: &'a Installation, seconds: u64) -> Result<(Node<'a>, Paths)> {
    let edge = installation.serve(Cores::First, &["--role", "edge", "--threads", "1"])?;
    edge.open_sale(AMPLE)?;
    let paths = edge.paths(Paths::needed_for(seconds))?;
    Ok((edge, paths))
}

pub fn time(edge: &Node, paths: &Paths, seconds: u64) -> Result<Timed> {
    let timed = Load::new(&edge.url, paths, Cores::Second, seconds).time(|| edge.cpu())?;
    ensure_all_bought(&timed, edge.offer()?.available)?;
    ensure!(edge.metrics()?.purchases("repeat") == 0, "a path was repeated");
    Ok(timed)
}

fn ensure_all_bought(Timed { tally, .. }: &Timed, available: u64) -> Result<()> {
    ensure!(tally.refused == 0, "{} of {} purchases were refused", tally.refused, tally.replies);
    wrk::ensure_agrees("units sold", AMPLE - available, tally.replies)
}
