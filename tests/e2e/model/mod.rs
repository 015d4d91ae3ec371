//! Seeded runs of the real scripts and the real ledger, compared step by step with a small model.

mod run;
mod world;

use run::Run;

use crate::support::{Database, Installation};

const SEEDS: u64 = 8;
const STEPS: usize = 250;

on_each_database!(the_scripts_and_the_life_cycle_do_what_the_model_does);

async fn the_scripts_and_the_life_cycle_do_what_the_model_does(database: Database) {
    let shop = Installation::with_outside_redis(database).await;
    let mut seen = std::collections::BTreeSet::new();
    for seed in 0..SEEDS {
        let mut run = Run::start(&shop, seed).await;
        for step in 0..STEPS {
            run.step().await.unwrap_or_else(|why| panic!("seed {seed}, step {step}: {why}"));
        }
        seen.append(&mut run.seen);
    }
    let verdicts = ["Accepted", "Declined", "LimitReached", "Repeat", "TooManyLapses", "TooSoon"];
    let states = ["awaiting_payment", "cancelled", "expired", "paid", "refunded"];
    for outcome in verdicts.iter().chain(&states).chain(&["refund due", "lowering refused"]) {
        assert!(seen.contains(*outcome), "no run came to {outcome}");
    }
}

#[tokio::test]
async fn the_model_catches_a_unit_that_appears_from_nowhere() {
    let shop = Installation::with_outside_redis(Database::Sqlite).await;
    let mut run = Run::start(&shop, 0).await;
    run.compare().await.unwrap();

    run.edit_redis("state.left[1] = state.left[1] + 1").await;

    assert!(run.compare().await.unwrap_err().starts_with("on sale"));
}
