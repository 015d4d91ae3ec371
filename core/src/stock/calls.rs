//! Calling the workers to an offer. A call can be lost, so whoever needs one keeps calling.

use std::time::Duration;

use futures_util::StreamExt;
use tokio::time::{sleep, timeout};

use super::Stock;
use crate::{Error, OfferId, Result};

const HEARTBEAT: Duration = Duration::from_millis(500);
const DEAF_AFTER: Duration = Duration::from_secs(2);

impl Stock {
    pub(super) fn channel(&self) -> String {
        format!("flashgate:{}:workers", self.installation)
    }

    pub async fn call_workers(&self, offer: &OfferId) -> Result<()> {
        self.publish(&self.key(offer, "state"), offer).await
    }

    async fn publish(&self, by_way_of: &str, message: &str) -> Result<()> {
        self.link.send(by_way_of, redis::cmd("PUBLISH").arg(self.channel()).arg(message)).await
    }

    /// Runs `ready` once subscribed, then hands each call to `hear` until the subscription fails.
    ///
    /// One to a deposed master, or over a dead link, just falls silent. So we also send heartbeats
    /// by the way that the calls take, and must hear those.
    pub(crate) async fn listen(
        &self,
        ready: impl Future<Output = Result<()>>,
        hear: impl Fn(OfferId),
    ) -> Result<()> {
        let mut messages = self.link.server().subscribe(&self.channel()).await?.into_on_message();
        let listen = async {
            while let Some(message) = timeout(DEAF_AFTER, messages.next())
                .await
                .map_err(|_| Error::redis("it fell silent"))?
            {
                message.get_payload::<String>().ok().and_then(|id| id.parse().ok()).map(&hear);
            }
            Err::<(), _>(Error::redis("it hung up"))
        };
        let beat = async {
            loop {
                sleep(HEARTBEAT).await;
                // Through any shard, so that one that is down does not make us seem deaf.
                let _ =
                    timeout(HEARTBEAT, self.publish(&rand::random::<u16>().to_string(), "")).await;
            }
        };
        tokio::select! {
            ended = async { tokio::try_join!(listen, ready) } => ended.map(drop),
            never = beat => never,
        }
    }
}
