//! What each step of a sale costs, from which a deployment can be sized.

use altcha::{Payload, SolveChallengeOptions};
use anyhow::{Context, Result, ensure};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::json;

use super::{AMPLE, purchases, repeat};
use crate::Settings;
use crate::database::Database;
use crate::flashgate::{Installation, Node, OFFER};
use crate::http::Request;
use crate::process::Cores;
use crate::report::Report;
use crate::report::Unit::{Bytes, Micros};
use crate::wrk::{Load, Paths};

const TITLE: &str = "costs";
/// Each sends the same request again and again, which costs the edge the same as a new one.
const BUYERS: u64 = 8;
const ORDERS: u64 = 100_000;

/// The request with which a buyer, known by their JWT, takes a step.
type Step = fn(&Node, &str) -> Result<Request>;

const STEPS: [(&str, &str, Step); 4] = [
    ("offer status", "altcha", |_, _| Ok(Request::new("GET", format!("/v1/offers/{OFFER}")))),
    ("ALTCHA challenge", "altcha", |_, jwt| Ok(post("challenge", jwt))),
    ("ALTCHA token", "altcha", solved),
    ("image challenge", "image", |_, jwt| Ok(post("challenge", jwt))),
];

pub fn run(settings: &Settings, report: &mut Report) -> Result<()> {
    let (count, seconds) = (settings.rounds.unwrap_or(1), settings.seconds.unwrap_or(3));
    for (name, captcha, step) in STEPS {
        let rounds = repeat(name, count, || edge_micros(settings, captcha, step, seconds))?;
        report.section(TITLE, &rounds).figure(&format!("{name}, edge CPU"), Micros, |&cpu| cpu);
    }

    let rounds = repeat("purchase", count, || purchase_micros(settings, seconds))?;
    let mut section = report.section(TITLE, &rounds);
    section.figure("purchase, edge CPU", Micros, |&(edge, _)| edge);
    section.figure("purchase, Redis CPU", Micros, |&(_, redis)| redis);

    for database in Database::BOTH {
        let name = format!("recorded order, on {database}");
        let rounds = repeat(&name, count, || order_bytes(settings, database))?;
        let mut section = report.section(TITLE, &rounds);
        section.figure(&format!("{name}, Redis memory"), Bytes, |&(redis, _)| redis);
        section.figure(&format!("{name}, ledger"), Bytes, |&(_, ledger)| ledger);
    }
    Ok(())
}

fn edge_micros(settings: &Settings, captcha: &str, step: Step, seconds: u64) -> Result<f64> {
    let installation = Installation::init(settings)?
        .set("LIMITS__PER_BUYER", format!("{{ per_second = {AMPLE}, burst = {AMPLE} }}"));
    let edge = installation.serve(Cores::First, &["--role", "edge", "--threads", "1"])?;
    edge.open_guarded_sale(AMPLE, captcha)?;
    let requests = (0..BUYERS).map(|buyer| step(&edge, &installation.jwt(buyer)?));
    let paths = Paths::of(requests.collect::<Result<Vec<_>>>()?, settings)?.endless();

    let redis = installation.redis();
    let timed = Load::new(&edge.url, &paths, Cores::Second, seconds)
        .time(|| Ok(edge.cpu()? - redis.cpu()?))?;
    ensure!(timed.tally.refused == 0, "{} requests were refused", timed.tally.refused);
    Ok(timed.cpu_micros())
}

fn post(step: &str, jwt: &str) -> Request {
    let request = Request::new("POST", format!("/v1/offers/{OFFER}/{step}"));
    request.header("Authorization", format!("Bearer {jwt}"))
}

fn solved(edge: &Node, jwt: &str) -> Result<Request> {
    let reply = post("challenge", jwt).send(edge.public)?;
    ensure!(reply.status == 200, "no challenge: {}", reply.body);
    let posed: serde_json::Value = serde_json::from_str(&reply.body)?;
    let challenge = serde_json::from_value(posed["altcha"].clone())?;
    let solution = altcha::solve_challenge(SolveChallengeOptions::new(&challenge))?;
    let payload = Payload { challenge, solution: solution.context("the solver gave up")? };
    let answer = STANDARD.encode(serde_json::to_vec(&payload)?);
    Ok(post("token", jwt).json(&json!({ "challenge": posed["challenge"], "answer": answer })))
}

/// The edge's share and Redis's.
fn purchase_micros(settings: &Settings, seconds: u64) -> Result<(f64, f64)> {
    let installation = Installation::init(settings)?.set("LIMITS__BACKLOG", AMPLE);
    let ((edge, paths), redis) =
        (purchases::prepare(&installation, seconds)?, installation.redis());
    let before = redis.cpu()?;
    let timed = purchases::time(&edge, &paths, seconds)?;
    let in_redis = timed.micros_each((redis.cpu()? - before).total);
    Ok((timed.cpu_micros() - in_redis, in_redis))
}

/// In Redis, once the queue is trimmed, and in the ledger.
fn order_bytes(settings: &Settings, database: Database) -> Result<(f64, f64)> {
    let (installation, orders) = (Installation::on(settings, database)?, settings.size(ORDERS));
    let node = installation.serve(Cores::Both, &[])?;
    node.open_sale(AMPLE)?;
    let sizes = || anyhow::Ok([installation.redis().used_bytes()?, installation.ledger_bytes()?]);
    let before = sizes()?;
    node.sell(orders)?;
    let recorded = node.audited_offer()?.orders;
    ensure!(recorded == orders, "{recorded} orders for {orders} purchases");
    let after = sizes()?;
    let each = |store: usize| (after[store] as f64 - before[store] as f64) / orders as f64;
    Ok((each(0), each(1)))
}
