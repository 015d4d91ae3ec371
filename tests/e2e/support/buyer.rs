use base64::{Engine, engine::general_purpose::STANDARD};
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use super::{Node, Reply};

/// Someone whom the shop has signed in. Every step is sent again until its reply is final.
pub struct Buyer {
    pub jwt: String,
}

impl Buyer {
    pub fn request(&self, node: &Node, method: Method, path: &str) -> RequestBuilder {
        node.request(method, path).bearer_auth(&self.jwt)
    }

    pub async fn get(&self, node: &Node, path: &str) -> Reply {
        Reply::final_to(self.request(node, Method::GET, path)).await
    }

    pub async fn post(&self, node: &Node, path: &str, body: &Value) -> Reply {
        Reply::final_to(self.request(node, Method::POST, path).json(body)).await
    }

    pub async fn challenge(&self, node: &Node, offer: &str) -> Reply {
        self.post(node, &format!("/v1/offers/{offer}/challenge"), &json!({})).await
    }

    /// `choice` holds any of `answer`, `variant` and `quantity`.
    pub async fn token(
        &self,
        node: &Node,
        offer: &str,
        challenge: &Reply,
        mut choice: Value,
    ) -> Reply {
        choice["challenge"] = challenge.field("challenge").into();
        self.post(node, &format!("/v1/offers/{offer}/token"), &choice).await
    }

    /// A purchase path for an offer without a CAPTCHA.
    pub async fn path_for(&self, node: &Node, offer: &str, choice: Value) -> String {
        self.token(node, offer, &self.challenge(node, offer).await, choice)
            .await
            .field("purchase_path")
    }

    pub async fn path(&self, node: &Node, offer: &str) -> String {
        self.path_for(node, offer, json!({})).await
    }

    /// Buys one unit, and returns the order's id.
    pub async fn win(&self, node: &Node, offer: &str) -> String {
        node.buy(&self.path(node, offer).await).await.field("order_id")
    }

    pub async fn order(&self, node: &Node, id: &str) -> Reply {
        self.get(node, &format!("/v1/orders/{id}")).await
    }

    pub async fn cancel(&self, node: &Node, id: &str) -> Reply {
        self.post(node, &format!("/v1/orders/{id}/cancel"), &json!({})).await
    }
}

/// The answer that the ALTCHA widget would give.
pub fn solve(challenge: &Reply) -> String {
    let challenge = serde_json::from_value(challenge["altcha"].clone()).unwrap();
    let solution =
        altcha::solve_challenge(altcha::SolveChallengeOptions::new(&challenge)).unwrap().unwrap();
    STANDARD.encode(json!(altcha::Payload { challenge, solution }).to_string())
}
