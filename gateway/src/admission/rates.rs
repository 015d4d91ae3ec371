use std::hash::{BuildHasher, Hash};

use foldhash::fast::RandomState;
use governor::{
    Quota, RateLimiter,
    clock::{DefaultClock, QuantaInstant},
    middleware::NoOpMiddleware,
    state::keyed::DashMapStateStore,
};

use crate::{Code, Refusal, settings::Rate};

type Store = DashMapStateStore<u64, RandomState>;

/// An allowance for each key. A key is kept as 64 secretly salted bits, and only until its
/// allowance is whole again, so memory follows the request rate and not the size of the crowd.
pub(crate) struct Limiter {
    limiter: RateLimiter<u64, Store, DefaultClock, NoOpMiddleware<QuantaInstant>>,
    salt: foldhash::quality::RandomState,
}

impl Limiter {
    pub fn new(rate: Rate) -> Self {
        let quota = Quota::per_second(rate.per_second).allow_burst(rate.burst);
        Self {
            limiter: RateLimiter::new(quota, Store::default(), DefaultClock::default()),
            salt: Default::default(),
        }
    }

    pub fn check(&self, key: impl Hash) -> Result<(), Refusal> {
        self.limiter.check_key(&self.salt.hash_one(key)).map_err(|_| Code::SlowDown.into())
    }

    pub fn sweep(&self) {
        self.limiter.retain_recent();
        // Shrinking in mid-crowd would only have the tables grow again.
        if self.limiter.len() < 1000 {
            self.limiter.shrink_to_fit();
        }
    }
}
