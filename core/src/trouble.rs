use std::{fmt::Display, time::Duration};

use parking_lot::Mutex;
use tokio::time::Instant;

const QUIET_FOR: Duration = Duration::from_secs(10);

/// Logs the failures of a task that keeps trying, without a line for each try.
#[derive(Debug)]
pub struct Trouble {
    task: &'static str,
    last_logged: Mutex<Option<Instant>>,
}

impl Trouble {
    pub const fn new(task: &'static str) -> Self {
        Self { task, last_logged: Mutex::new(None) }
    }

    pub fn check<T>(&self, outcome: Result<T, impl Display>) -> Option<T> {
        outcome.inspect_err(|error| self.report(error)).ok()
    }

    pub fn report(&self, error: &impl Display) {
        let mut last_logged = self.last_logged.lock();
        if last_logged.is_none_or(|at| at.elapsed() >= QUIET_FOR) {
            *last_logged = Some(Instant::now());
            tracing::warn!(%error, "cannot {}", self.task);
        }
    }
}
