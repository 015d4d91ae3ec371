//! Which offer a worker visits next.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};
use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::OfferId;

/// Offers that called come before those that are only due a look. None is visited twice at once,
/// and a call that arrives during a visit earns another.
#[derive(Default)]
pub(super) struct Agenda {
    lists: Mutex<Lists>,
    changed: Notify,
}

#[derive(Default)]
struct Lists {
    urgent: Line,
    routine: Line,
    /// Whether each has called again.
    visiting: HashMap<OfferId, bool>,
}

/// First in, first out, and nobody stands in it twice.
#[derive(Default)]
struct Line {
    order: VecDeque<OfferId>,
    members: HashSet<OfferId>,
}

impl Line {
    fn push(&mut self, id: OfferId) {
        if self.members.insert(id.clone()) {
            self.order.push_back(id);
        }
    }

    fn pop(&mut self) -> Option<OfferId> {
        self.members.take(&self.order.pop_front()?)
    }
}

impl Agenda {
    pub fn add(&self, ids: Vec<OfferId>) {
        let mut lists = self.lists.lock();
        ids.into_iter().for_each(|id| lists.routine.push(id));
        self.changed.notify_one();
    }

    pub fn hurry(&self, id: OfferId) {
        self.lists.lock().urgent.push(id);
        self.changed.notify_one();
    }

    /// Cancel safe. Each offer that it yields must be given back to [`Self::finish`].
    pub async fn next(&self) -> OfferId {
        loop {
            if let Some(id) = self.try_next() {
                return id;
            }
            self.changed.notified().await;
        }
    }

    fn try_next(&self) -> Option<OfferId> {
        let mut lists = self.lists.lock();
        loop {
            let id = lists.urgent.pop().or_else(|| lists.routine.pop())?;
            let called_again = lists.visiting.contains_key(&id);
            lists.visiting.insert(id.clone(), called_again);
            if !called_again {
                return Some(id);
            }
        }
    }

    pub fn finish(&self, id: OfferId, unfinished: bool) {
        let called_again = self.lists.lock().visiting.remove(&id) == Some(true);
        if unfinished || called_again {
            self.hurry(id);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_goes_first_and_one_during_a_visit_waits_for_its_end() {
        let [a, b] = ["a", "b"].map(|id| id.parse::<OfferId>().unwrap());
        let agenda = Agenda::default();
        agenda.add(vec![a.clone()]);
        agenda.hurry(b.clone());
        assert_eq!(agenda.try_next(), Some(b.clone()));

        agenda.hurry(b.clone());
        assert_eq!((agenda.try_next(), agenda.try_next()), (Some(a.clone()), None));
        agenda.finish(a, false);
        agenda.finish(b.clone(), false);
        assert_eq!((agenda.try_next(), agenda.try_next()), (Some(b), None));
    }
}
