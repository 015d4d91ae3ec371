use anyhow::Result;
use flashgate_core::BuyerId;
use flashgate_gateway::settings::Scope;
use serde_json::{Value, json};

use crate::{client::Client, output::Output};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Refuse these buyers any new order; those that they have stay
    Block {
        #[arg(required = true)]
        buyers: Vec<BuyerId>,
    },
    /// Let these buyers buy again
    Unblock {
        #[arg(required = true)]
        buyers: Vec<BuyerId>,
    },
}

impl Command {
    pub async fn run(self, client: &Client, out: Output) -> Result<()> {
        let (action, buyers) = match self {
            Self::Block { buyers } => ("block", buyers),
            Self::Unblock { buyers } => ("unblock", buyers),
        };
        let response = client
            .post(&[Scope::Operate], &format!("buyers/{action}"), &json!({ "buyers": buyers }))
            .await?;
        out.show(&response.json::<Value>().await?, |_| {
            Vec::from_iter(buyers.iter().map(|buyer| format!("{buyer} is {action}ed"))).join("\n")
        })
    }
}
