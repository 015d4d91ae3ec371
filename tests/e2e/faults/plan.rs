//! The kinds of fault, and how a seed deals them into rounds.

use std::{collections::BTreeSet, time::Duration};

use fastrand::Rng;

use Kind::*;

/// How often one round goes through its menu, at most.
const HELPINGS: usize = 5;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    KillEdge,
    StopEdge,
    KillWorker,
    StopWorker,
    KillEverything,
    RollingRestart,
    ClocksApart,
    FullDisk,
    KillPrivateRedis,
    StopRedis,
    RedisBackEmpty,
    RedisBackBehind,
    WipeRedis,
    FullMemory,
    CutRedisLink,
    DelayRedisLink,
    BlackHoleRedisLink,
    SentinelFailover,
    ClusterFailover,
    ClusterReshard,
    KillPostgres,
    StopPostgres,
    DatabaseOutage,
    CutPostgresLink,
    DelayPostgresLink,
    BlackHolePostgresLink,
}

impl Kind {
    pub fn loses_writes(self) -> bool {
        matches!(
            self,
            RedisBackEmpty | RedisBackBehind | WipeRedis | SentinelFailover | ClusterFailover
        )
    }
}

/// A storage and the faults that it gets. `Outside` and `Forgetful` have the same storage, but the
/// first never loses a write, so that nothing there can be excused.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Menu {
    Default,
    Outside,
    Forgetful,
    Sentinel,
    Cluster,
}

impl Menu {
    const ALL: [Self; 5] =
        [Self::Outside, Self::Sentinel, Self::Cluster, Self::Default, Self::Forgetful];

    /// The kinds that need this storage, and others that are worth meeting on it too.
    fn kinds(self) -> [&'static [Kind]; 2] {
        match self {
            Self::Default => [
                &[KillEdge, StopEdge, KillEverything, FullDisk, KillPrivateRedis, StopRedis],
                &[KillWorker, StopWorker, RollingRestart, FullMemory],
            ],
            Self::Outside => [
                &[
                    ClocksApart,
                    CutRedisLink,
                    DelayRedisLink,
                    BlackHoleRedisLink,
                    KillPostgres,
                    StopPostgres,
                    DatabaseOutage,
                    CutPostgresLink,
                    DelayPostgresLink,
                    BlackHolePostgresLink,
                ],
                &[KillEdge, StopEdge, KillWorker, StopWorker],
            ],
            Self::Forgetful => [
                &[RedisBackEmpty, RedisBackBehind, WipeRedis, FullMemory, RollingRestart],
                &[StopRedis, StopWorker, CutPostgresLink],
            ],
            Self::Sentinel => [&[SentinelFailover, StopWorker], &[KillEdge, WipeRedis]],
            Self::Cluster => [&[ClusterFailover, ClusterReshard, KillWorker], &[StopEdge]],
        }
    }
}

pub struct Plan {
    pub name: String,
    pub menu: Menu,
    pub seed: u64,
    pub faults: Vec<(Kind, Duration)>,
}

/// Between them, the menus' short plans have every kind once.
pub fn short(menu: Menu) -> Plan {
    let faults = menu.kinds()[0].iter().map(|&kind| (kind, Duration::from_millis(400))).collect();
    Plan { name: format!("{menu:?}"), menu, seed: 1, faults }
}

/// At least `faults` faults, in whole helpings of every menu.
pub fn long(seed: u64, faults: usize) -> Vec<Plan> {
    let (mut dice, mut plans) = (Rng::with_seed(seed), Vec::new());
    let helpings = faults.div_ceil(Menu::ALL.iter().map(|menu| menu.kinds().concat().len()).sum());
    for served in (0..helpings).step_by(HELPINGS) {
        for menu in Menu::ALL {
            let mut kinds = menu.kinds().concat().repeat(HELPINGS.min(helpings - served));
            dice.shuffle(&mut kinds);
            let faults = kinds.into_iter().map(|kind| (kind, length(&mut dice))).collect();
            let name = format!("round {} ({menu:?})", plans.len() + 1);
            plans.push(Plan { name, menu, seed: dice.u64(..), faults });
        }
    }
    plans
}

/// Mostly brief. Some outlast the product's patience with Redis, and some that with PostgreSQL.
fn length(dice: &mut Rng) -> Duration {
    Duration::from_millis(match dice.u8(..20) {
        0 => dice.u64(5100..6500),
        1 | 2 => dice.u64(2100..3500),
        _ => dice.u64(50..800),
    })
}

#[test]
fn the_long_run_has_twenty_of_each_kind_and_the_short_ones_have_one() {
    let kinds = |plans: &[Plan]| {
        Vec::from_iter(plans.iter().flat_map(|plan| &plan.faults).map(|(kind, _)| *kind))
    };
    let (long, mut short) = (kinds(&long(7, 1000)), kinds(&Menu::ALL.map(short)));
    short.sort();

    assert_eq!(long.len(), 1000);
    assert_eq!(short, Vec::from_iter(BTreeSet::from_iter(long.clone())));
    assert!(short.iter().all(|kind| long.iter().filter(|each| *each == kind).count() >= 20));
}
