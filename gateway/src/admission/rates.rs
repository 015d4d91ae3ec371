//! Rate limits for a crowd of any size, in one megabyte each.

use std::hash::{BuildHasher, Hash};

use foldhash::quality::RandomState;
use governor::{
    Quota, RateLimiter,
    clock::{DefaultClock, QuantaInstant},
    middleware::NoOpMiddleware,
    nanos::Nanos,
    state::StateStore,
};
use parking_lot::Mutex;

use crate::{Code, Refusal, settings::Rate};

const SETS: usize = 1 << 14;
const WAYS: usize = 5;

pub(crate) struct Limiter {
    limiter: RateLimiter<u64, Table, DefaultClock, NoOpMiddleware<QuantaInstant>>,
    /// Secret, so that nobody can aim at another's place in the table.
    salt: RandomState,
}

impl Limiter {
    pub fn new(rate: Rate) -> Self {
        let quota = Quota::per_second(rate.per_second).allow_burst(rate.burst);
        let table = Table(std::iter::repeat_with(Set::default).take(SETS).collect());
        Self {
            limiter: RateLimiter::new(quota, table, DefaultClock::default()),
            salt: RandomState::default(),
        }
    }

    pub fn check(&self, key: impl Hash) -> Result<(), Refusal> {
        self.limiter.check_key(&self.salt.hash_one(key)).map_err(|_| Code::SlowDown.into())
    }
}

/// A map would grow with the crowd, need sweeping, and miss the CPU's cache on every request.
/// Here a newcomer takes the place of the neighbour who has used the least of their allowance, so
/// the greedy stay remembered, and being forgotten never costs anyone a request.
struct Table(Box<[Set]>);

/// One cache line.
#[derive(Default)]
#[repr(align(64))]
struct Set(Mutex<Ways>);

#[derive(Default)]
#[repr(C, packed(4))]
struct Ways {
    tags: [u32; WAYS],
    /// When each key's allowance will be whole again.
    whole_at: [u64; WAYS],
}

const _: () = assert!(size_of::<Set>() == 64);

impl StateStore for Table {
    type Key = u64;

    fn measure_and_replace<T, F, E>(&self, key: &u64, decide: F) -> Result<T, E>
    where
        F: Fn(Option<Nanos>) -> Result<(T, Nanos), E>,
    {
        let (mut set, tag) = (self.0[*key as usize % SETS].0.lock(), (key >> 32) as u32);
        let known = set.tags.iter().position(|&each| each == tag);
        let (outcome, whole_at) = decide(known.map(|way| Nanos::new(set.whole_at[way])))?;
        let way = known.or_else(|| (0..WAYS).min_by_key(|&way| set.whole_at[way])).unwrap_or(0);
        (set.tags[way], set.whole_at[way]) = (tag, whole_at.as_u64());
        Ok(outcome)
    }
}

#[cfg(test)]
mod tests {
    use std::num::NonZeroU32;

    use governor::clock::FakeRelativeClock;

    use super::*;

    #[test]
    fn a_crowd_many_times_the_table_all_pass_and_push_no_greedy_key_out() {
        let [rate, burst] = [10, 40].map(|number| NonZeroU32::new(number).unwrap());
        let table = Table(std::iter::repeat_with(Set::default).take(SETS).collect());
        let limiter: RateLimiter<_, _, _, NoOpMiddleware<Nanos>> = RateLimiter::new(
            Quota::per_second(rate).allow_burst(burst),
            table,
            FakeRelativeClock::default(),
        );
        let mut keys = fastrand::Rng::with_seed(1);
        let greedy = keys.u64(..);

        assert_eq!((0..100).filter(|_| limiter.check_key(&greedy).is_ok()).count(), 40);
        assert!((0..10 * SETS * WAYS).all(|_| limiter.check_key(&keys.u64(..)).is_ok()));
        assert!(limiter.check_key(&greedy).is_err());
    }
}
