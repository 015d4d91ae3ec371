//! Many buyers at once, for an offer named [`OFFER`].

use std::collections::BTreeSet;

use futures_util::{Stream, StreamExt, stream};

use crate::support::{Installation, Node, Reply, eventually, sale, until};

pub const OFFER: &str = "phone";
pub const SOLD_OUT: (u16, &str) = (409, "sold_out");
/// The most purchases that a crowd has under way on one node.
pub const AT_ONCE: usize = 16;

pub type Orders = BTreeSet<String>;

/// A rehearsal, so that `Node::paths` can make up its buyers.
pub fn offer(keys: &str) -> String {
    sale(OFFER, &format!("rehearsal = true\n{keys}"))
}

/// Starts a node and applies the offer through it.
pub async fn open(shop: &Installation, role: &str, keys: &str) -> Node {
    let node = shop.serve(role).await;
    node.apply(&offer(keys));
    node
}

/// Lifts the buyers' rate limit, which would hide what else holds a persistent buyer back.
pub fn unthrottled(shop: Installation) -> Installation {
    shop.set("LIMITS__PER_BUYER__PER_SECOND", 1_000_000).set("LIMITS__PER_BUYER__BURST", 1_000_000)
}

/// Each path's final reply, as they come. The crowd moves on only while this is polled.
pub fn replies(node: &Node, paths: &[String]) -> impl Stream<Item = Reply> {
    stream::iter(paths).map(|path| node.buy(path)).buffer_unordered(AT_ONCE)
}

/// The orders that the replies name. Everyone else must have heard `sold_out`.
pub fn orders_in(replies: impl IntoIterator<Item = Reply>) -> Orders {
    let won = replies.into_iter().filter(|reply| reply.outcome() != SOLD_OUT);
    won.map(|reply| reply.field("order_id")).collect()
}

pub async fn rush(node: &Node, paths: &[String]) -> Orders {
    orders_in(replies(node, paths).collect::<Vec<_>>().await)
}

/// The orders of a new crowd.
pub async fn sell(node: &Node, buyers: usize) -> Orders {
    rush(node, &node.paths(OFFER, buyers)).await
}

/// Sends a path until it wins, whatever it is told meanwhile.
pub async fn persist(node: &Node, path: &str) -> String {
    let attempt = async || Some(node.click(path).await).filter(|reply| reply.status < 300);
    eventually("the purchase wins", attempt).await.field("order_id")
}

/// Waits until the node tells the public that this many units are left.
pub async fn await_available(node: &Node, units: u32) {
    let path = format!("/v1/offers/{OFFER}");
    until(&format!("{units} are available"), async || node.get(&path).await["available"] == units)
        .await;
}
