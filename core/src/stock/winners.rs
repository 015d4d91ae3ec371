//! Paging through the ids of all an offer's orders.

use super::{Claim, Reading, Stock, script};
use crate::{Result, Serial, offer::Offer};

const PAGES_PER_CALL: usize = 128;
const HASH_LEN: usize = 16;

/// How far a reader has come, and by which history.
#[derive(Debug, Default)]
pub struct Bookmark {
    pages: usize,
    last_hash: Vec<u8>,
}

#[derive(Debug)]
pub enum Winners {
    /// The next ones. With `complete`, the reader now has every order as of this reading.
    Next { serials: Vec<Serial>, complete: bool },
    /// What was read before is not this Redis's history. The bookmark is back at the start.
    Diverged,
}

impl Stock {
    pub async fn winners(
        &self,
        offer: &Offer,
        bookmark: &mut Bookmark,
    ) -> Result<(Reading, Winners)> {
        if offer.retired {
            return Ok((
                Reading::retired(offer),
                Winners::Next { serials: Vec::new(), complete: true },
            ));
        }
        // The last page is read again: its hash vouches for all before it.
        let first = bookmark.pages.saturating_sub(1);
        let mut call = self.calling(&script::POLL, offer.id());
        call.arg(offer.revision).arg(first).arg(first + PAGES_PER_CALL);
        let (reading, pages, total): (Reading, Vec<Vec<u8>>, usize) = call.run().await?;

        let mut pages = pages.iter().filter_map(|page| page.split_at_checked(HASH_LEN));
        if bookmark.pages > 0 && pages.next().is_none_or(|(hash, _)| hash != bookmark.last_hash) {
            *bookmark = Bookmark::default();
            return Ok((reading, Winners::Diverged));
        }
        let mut serials = Vec::new();
        for (hash, claims) in pages {
            serials.extend(Claim::split(claims).map(|claim| claim.serial()));
            bookmark.pages += 1;
            hash.clone_into(&mut bookmark.last_hash);
        }
        Ok((reading, Winners::Next { serials, complete: bookmark.pages >= total }))
    }
}
