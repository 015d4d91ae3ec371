//! The checker is shown a sound round with one thing wrong at a time, and must name it.

use std::time::Duration;

use rustix::process::Signal;
use serde_json::{Value, json};
use sqlx::Executor;

use super::{
    checker::{Breach, check},
    crowd::AMPLE,
    history::{Attempt, Exchange, Fault, History, Step},
    plan::{self, Kind, Menu, Plan},
    rig::NODES,
    round,
    stores::Stores,
};

const LATER: Duration = Duration::from_secs(3600);

type Plant = fn(&mut History, &mut Stores);

const PLANTS: &[(Breach, Plant)] = &[
    (Breach::Oversold, |history, _| {
        // Holds that the buyers saw, and of which the stores show nothing any more.
        let copy = paid(history).clone();
        history.attempts.push(Attempt { quantity: 100, ..copy });
    }),
    (Breach::OverLimit, |_, stores| {
        stores.orders.values_mut().for_each(|order| order.buyer = "hoarder".into());
    }),
    (Breach::Undersold, |history, stores| {
        let id = paid(history).order_id().unwrap();
        stores.orders.get_mut(id).unwrap().state = "expired".into();
    }),
    (Breach::NeverResumed, |history, _| history.faults.push(Fault { recovery: None, ..wipe() })),
    (Breach::NotOneOrder, |history, _| repeat(history, 200, json!({ "order_id": "another" }))),
    (Breach::ToldLost, |history, _| repeat(history, 409, json!({ "code": "sold_out" }))),
    (Breach::ToldLostBeforeRebuild, |history, _| {
        history.faults.push(wipe());
        repeat(history, 409, json!({ "code": "sold_out" }));
    }),
    (Breach::LostOrder, |history, stores| {
        // No fault excuses the loss of an order that was seen recorded.
        history.faults.push(wipe());
        stores.orders.remove(paid(history).order_id().unwrap());
    }),
    (Breach::LostOrder, |history, stores| {
        // With no fault, a bare 202 is owed too.
        let attempt = paid(history);
        attempt.exchanges.retain(|exchange| exchange.step == Step::Purchase);
        stores.orders.remove(attempt.order_id().unwrap());
    }),
    (Breach::LostPayment, |_, stores| stores.payments.clear()),
    (Breach::LostPayment, |_, stores| {
        stores.refunds_due.extend(stores.payments.keys().map(|reference| (reference.clone(), 1)));
    }),
    (Breach::Phantom, |history, _| history.attempts.clear()),
    (Breach::Unbounded, |_, stores| stores.unfinished = 1),
    (Breach::UnclearReply, |history, _| repeat(history, 500, Value::Null)),
    (Breach::Reseeded, |_, stores| stores.shelves.get_mut(AMPLE).unwrap().free[0] += 1),
    (Breach::Reseeded, |_, stores| stores.shelves.values_mut().for_each(|it| it.claims.clear())),
];

fn paid(history: &mut History) -> &mut Attempt {
    let is_paid = |it: &Attempt| it.exchanges.iter().any(|each| each.state() == Some("paid"));
    history.attempts.iter_mut().find(|it| it.offer != AMPLE && is_paid(it)).unwrap()
}

/// Has a paid order's path sent once more.
fn repeat(history: &mut History, status: u16, body: Value) {
    let (step, status) = (Step::Purchase, Some(status));
    let exchange = Exchange { step, node: 0, sent: LATER, received: LATER, status, body };
    paid(history).exchanges.push(exchange);
}

fn wipe() -> Fault {
    let (kind, recovery) = (Kind::WipeRedis, Some(Duration::ZERO));
    Fault { kind, span: LATER..LATER, recovery, mended: LATER, lost_writes: 0 }
}

fn breaches(history: &History, stores: &Stores) -> Vec<Breach> {
    check(history, stores).iter().map(|violation| violation.breach).collect()
}

#[tokio::test]
async fn the_checker_catches_an_oversell_a_lost_order_and_every_other_breach() {
    let (rig, history) = round::play(&Plan { faults: vec![], ..plan::short(Menu::Outside) }).await;
    let stores = Stores::at_rest(&rig).await;
    assert_eq!(breaches(&history, &stores), []);

    for (index, (breach, plant)) in PLANTS.iter().enumerate() {
        let (mut history, mut stores) = (history.clone(), stores.clone());
        plant(&mut history, &mut stores);
        assert!(breaches(&history, &stores).contains(breach), "plant {index}: no {breach:?}");
    }

    // These two go into the real ledger, so that the reading of it is tested as well.
    let oversell = "INSERT INTO orders
            (offer, serial, buyer, variant, quantity, amount_minor, currency, state, created_at)
        SELECT offer, 'planted', 'planted', variant, 1, 9900, currency, 'paid', 0
        FROM orders WHERE offer = 'scarce-0' LIMIT 1";
    let lose = "DELETE FROM orders WHERE serial = (SELECT MAX(serial) FROM orders
        WHERE state = 'paid' AND offer = 'scarce-1')";
    rig.signal(&Vec::from_iter(0..NODES), Signal::KILL);
    for (breach, statement) in [(Breach::Oversold, oversell), (Breach::LostOrder, lose)] {
        assert_eq!(rig.shop.ledger().await.execute(statement).await.unwrap().rows_affected(), 1);
        assert!(breaches(&history, &Stores::read(&rig).await).contains(&breach), "no {breach:?}");
    }
}
