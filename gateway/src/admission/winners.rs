//! The ids of an offer's orders, so that a node can refuse the crowd and still know a winner.

use std::sync::{Arc, atomic::Ordering::Relaxed};

use flashgate_core::Serial;
use foldhash::HashSet;
use parking_lot::RwLock;

use super::Shared;

/// Only grows, until the node has no more room; from then on it knows nothing.
pub(super) struct Winners {
    serials: RwLock<Option<HashSet<Serial>>>,
    shared: Arc<Shared>,
}

impl Winners {
    pub fn new(shared: Arc<Shared>) -> Self {
        Self { serials: RwLock::new(Some(HashSet::default())), shared }
    }

    /// `None` if there were too many to keep.
    pub fn contains(&self, serial: Serial) -> Option<bool> {
        self.serials.read().as_ref().map(|serials| serials.contains(&serial))
    }

    pub fn has_overflowed(&self) -> bool {
        self.serials.read().is_none()
    }

    pub fn extend(&self, more: Vec<Serial>) {
        let mut serials = self.serials.write();
        let Some(known) = serials.as_mut() else { return };
        let (room, wanted) = (&self.shared.room_for_winners, known.len() + more.len());
        if room.fetch_update(Relaxed, Relaxed, |room| room.checked_sub(more.len())).is_ok() {
            known.extend(more);
            room.fetch_add(wanted - known.len(), Relaxed);
        } else {
            room.fetch_add(known.len(), Relaxed);
            *serials = None;
            tracing::warn!(
                "an offer has more orders than `limits.winners`, so its losers now cost a call to Redis"
            );
        }
    }
}

impl Drop for Winners {
    fn drop(&mut self) {
        let kept = self.serials.get_mut().as_ref().map_or(0, HashSet::len);
        self.shared.room_for_winners.fetch_add(kept, Relaxed);
    }
}
