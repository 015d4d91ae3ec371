//! One installation's life: a crowd, its faults, and the sale of what is left.

use std::time::Duration;

use fastrand::Rng;
use futures_util::{StreamExt, future::join_all, stream};
use tokio::time::{sleep, timeout};

use super::{
    checker,
    client::{Client, Visit},
    crowd::{AMPLE, Crowd},
    history::{Exchange, Fault, History, Offer},
    inject::Injection,
    plan::{Kind, Plan},
    report::Report,
    rig::{EDGES, Rig},
    stores::Stores,
};
use crate::support::PATIENCE;

const BREATH: Duration = Duration::from_millis(40);

#[tokio::main(flavor = "current_thread")]
pub async fn judge(plan: &Plan) -> Report {
    let (rig, history) = play(plan).await;
    let stores = Stores::at_rest(&rig).await;
    Report::of(&plan.name, &history, &stores, checker::check(&history, &stores))
}

pub async fn play(plan: &Plan) -> (Rig, History) {
    let (mut rig, mut dice) = (Rig::start(plan.menu).await, Rng::with_seed(plan.seed));
    let client = Client::of(&rig);
    let crowd = Crowd::gather(&client, &mut dice).await;
    let buying = crowd.run(dice.fork());
    let faults = async {
        sleep(Duration::from_secs(1)).await;
        for &fault in &plan.faults {
            if !inflict(fault, &mut rig, (&client, &crowd), &mut dice).await {
                break;
            }
        }
        crowd.disperse();
    };
    tokio::join!(buying, faults);

    let offers = client.history.borrow().offers.clone();
    let scarce = stream::iter(offers.values().filter(|offer| offer.id != AMPLE));
    // Whatever is unsold by then is for the checker to find.
    let selling = scarce.for_each_concurrent(8, |offer| sell_out(&client, &rig, offer));
    let _ = timeout(PATIENCE, selling).await;
    (rig, client.history.take())
}

/// Returns whether selling resumed.
async fn inflict(
    (kind, length): (Kind, Duration),
    rig: &mut Rig,
    (client, crowd): (&Client, &Crowd<'_>),
    dice: &mut Rng,
) -> bool {
    sleep(Duration::from_millis(dice.u64(100..500))).await;
    client.purchasing.notified().await;
    let (began, offers) = (client.now(), crowd.on_sale().into_iter().map(|it| it.id).collect());
    let aftermath = Injection { rig, dice, length, offers }.run(kind).await;
    let ended = client.now();

    let probes = join_all(EDGES.map(|edge| async move {
        while buy_one(client, edge, AMPLE, "").await.is_none() {
            sleep(BREATH).await;
        }
    }));
    let recovery = timeout(PATIENCE, probes).await.ok().map(|_| client.now() - ended);
    aftermath.mend(rig).await;
    for node in &mut rig.nodes {
        assert_eq!(node.process.status(), None, "a node did not survive {kind:?}");
    }
    let (span, mended, lost_writes) = (began..ended, client.now(), aftermath.lost_writes);
    client.history.borrow_mut().faults.push(Fault { kind, span, recovery, mended, lost_writes });
    recovery.is_some()
}

/// One try of a new buyer on one edge. Returns the order once that edge shows it as recorded.
async fn buy_one<'a>(
    client: &'a Client,
    edge: usize,
    offer: &str,
    variant: &'static str,
) -> Option<(Visit<'a>, String)> {
    let visit = client.visit(None, offer, (variant, 1));
    let challenge = Some(visit.challenge(edge).await).filter(Exchange::succeeded)?;
    let token = Some(visit.token(edge, &challenge).await).filter(Exchange::succeeded)?;
    let order = visit.purchase(edge, &token).await.order_id()?.to_owned();
    loop {
        let shown = visit.show(edge, &order).await;
        if !shown.is_open() && shown.state() != Some("queued") {
            return shown.shows_recorded().then_some((visit, order));
        }
        sleep(BREATH).await;
    }
}

/// New buyers buy and pay, on each edge in turn, until the operator's figures say that all is paid.
async fn sell_out(client: &Client, rig: &Rig, offer: &Offer) {
    let stock: i64 = offer.stock.iter().map(|(_, units)| units).sum();
    for edge in EDGES.cycle() {
        let figures = rig.nodes[edge].admin_get(&format!("offers/{}", offer.id)).await;
        if figures["paid"].as_i64() >= Some(stock) {
            return;
        }
        for (variant, _) in &offer.stock {
            if let Some((visit, order)) = buy_one(client, edge, &offer.id, variant).await {
                visit.pay(edge, &order, 1).await;
            }
        }
        sleep(BREATH).await;
    }
}
