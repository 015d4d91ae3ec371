//! What is measured. A round runs each side in turn, on fresh state.

mod crowd;
mod ledger;
mod purchases;
mod refusals;

use anyhow::{Context, Result};
use clap::ValueEnum;

use crate::Settings;
use crate::report::Report;

/// Stock that no run can sell out.
const AMPLE: u64 = 1_000_000_000;

#[derive(Clone, Copy, ValueEnum)]
pub enum Scenario {
    /// Durable purchases a second, on one core
    Purchases,
    /// The processor time of turning a valid token away
    Refusals,
    /// Orders committed to SQLite, against the peer's queueing
    Ledger,
    /// A million buyers, a hundred units, ten edges
    Crowd,
}

impl Scenario {
    pub fn run(self, settings: &Settings, report: &mut Report) -> Result<()> {
        match self {
            Self::Purchases => purchases::run(settings, report),
            Self::Refusals => refusals::run(settings, report),
            Self::Ledger => ledger::run(settings, report),
            Self::Crowd => crowd::run(settings, report),
        }
    }
}

fn repeat<R>(title: &str, rounds: u64, round: impl Fn() -> Result<R>) -> Result<Vec<R>> {
    (1..=rounds)
        .map(|number| {
            let label = format!("{title}, round {number} of {rounds}");
            eprintln!("{label}");
            round().context(label)
        })
        .collect()
}
