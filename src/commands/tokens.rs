use std::io::{Write, stdout};

use anyhow::Result;
use flashgate_core::OfferId;
use flashgate_gateway::{admin::MOST_TOKENS, settings::Scope};
use serde_json::json;

use crate::{client::Client, output::Output};

pub async fn run(client: &Client, offer: &OfferId, mut buyers: u64, out: Output) -> Result<()> {
    while buyers > 0 {
        let now = buyers.min(MOST_TOKENS.into());
        buyers -= now;
        let response = client
            .post(&[Scope::Operate], &format!("offers/{offer}/tokens"), &json!({ "buyers": now }))
            .await?;
        let mut lines = response.text().await?;
        if out.json {
            lines = lines
                .lines()
                .map(|path| format!("{}\n", json!({ "purchase_path": path })))
                .collect();
        }
        stdout().write_all(lines.as_bytes())?;
    }
    Ok(())
}
