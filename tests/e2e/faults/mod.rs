//! A crowd buys while faults are injected, and a checker then holds what it saw against the stores.
//!
//! A [`plan`] deals faults into rounds. Each [`round`] starts a [`rig`], sets the [`crowd`] on it,
//! [`inject`]s its faults one by one, sells what is left, and hands the [`history`] and the
//! [`stores`] to the [`checker`]. A seed fixes the faults and the buyers' dice, but not the timing.

mod checker;
mod client;
mod crowd;
mod history;
mod inject;
mod plan;
mod planted;
mod report;
mod rig;
mod round;
mod stores;

use std::{env, panic, sync::Mutex, thread, time::Duration};

use plan::Menu;
use report::Report;

const ROUNDS_AT_ONCE: usize = 3;
const LONGEST_RECOVERY: Duration = Duration::from_secs(5);

/// `make faults`
#[test]
#[ignore = "takes about 15 minutes"]
fn the_long_run() {
    let number = |name| {
        let text = env::var(name).ok().filter(|text| !text.is_empty())?;
        Some(text.parse::<u64>().unwrap_or_else(|_| panic!("{name} must be a number")))
    };
    let seed = number("SEED").unwrap_or_else(|| fastrand::u64(..1_000_000));
    let faults = number("FAULTS").unwrap_or(1000) as usize;
    let plans = plan::long(seed, faults);
    let planned: usize = plans.iter().map(|plan| plan.faults.len()).sum();
    println!("seed {seed}, {} rounds", plans.len());

    let (plans, report) = (Mutex::new(plans.into_iter()), Mutex::new(Report::default()));
    let next = || plans.lock().unwrap().next();
    thread::scope(|scope| {
        for _ in 0..ROUNDS_AT_ONCE {
            scope.spawn(|| {
                while let Some(plan) = next() {
                    // A round that breaks down must not take the others' figures with it.
                    let Ok(round) = panic::catch_unwind(|| round::judge(&plan)) else {
                        println!("{}: broke down", plan.name);
                        continue;
                    };
                    println!("{}: {}", plan.name, round.totals());
                    report.lock().unwrap().absorb(round);
                }
            });
        }
    });

    let report = report.into_inner().unwrap();
    println!("\n{report}");
    assert!(report.violations.is_empty(), "promises were broken; the seed was {seed}");
    assert_eq!(report.faults(), planned, "not every fault was injected among purchases");
    assert!(
        report.worst_recovery() <= LONGEST_RECOVERY,
        "a recovery was slow; the seed was {seed}"
    );
}

/// Holds no time against the product, since the machine may be slow.
fn short_run(menu: Menu) {
    let report = round::judge(&plan::short(menu));
    println!("{report}");
    assert!(report.violations.is_empty(), "promises were broken");
}

#[test]
fn the_default_storage_survives_its_processes_and_its_disk() {
    short_run(Menu::Default);
}

#[test]
fn outside_stores_lose_nothing_to_links_clocks_or_the_database() {
    short_run(Menu::Outside);
}

#[test]
fn a_redis_that_forgets_is_rebuilt() {
    short_run(Menu::Forgetful);
}

#[test]
fn a_sentinel_failover_that_loses_writes_breaks_no_promise() {
    short_run(Menu::Sentinel);
}

#[test]
fn a_cluster_fails_over_and_reshards_under_a_sale() {
    short_run(Menu::Cluster);
}
