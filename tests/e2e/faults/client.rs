//! The requests of buyers, the shop and the operator. Each but the operator's goes into the history.

use std::{cell::RefCell, time::Duration};

use jsonwebtoken::{EncodingKey, Header};
use reqwest::RequestBuilder;
use serde_json::{Value, json};
use tokio::{sync::Notify, time::Instant};

use super::{
    history::{Attempt, Exchange, History, Offer, Step},
    rig::{Address, Rig},
};
use crate::support::{PATIENCE, client};

pub const PRICE: i64 = 9900;

pub struct Client {
    pub history: RefCell<History>,
    /// Rung as a purchase leaves.
    pub purchasing: Notify,
    began: Instant,
    http: reqwest::Client,
    nodes: Vec<Address>,
    jwt_key: EncodingKey,
    admin_token: String,
}

/// The way to add to one [`Attempt`]. Each method is a single try, on the node that it is given.
#[derive(Clone)]
pub struct Visit<'a> {
    client: &'a Client,
    attempt: usize,
    offer: String,
    choice: Value,
    jwt: String,
    pub patience: Duration,
}

impl Client {
    pub fn of(rig: &Rig) -> Self {
        let settings = rig.shop.written_settings();
        let secret = settings["buyers"]["jwt_secret"].as_str().unwrap();
        Self {
            history: RefCell::default(),
            purchasing: Notify::new(),
            began: Instant::now(),
            http: client(),
            nodes: rig.addresses.clone(),
            jwt_key: EncodingKey::from_secret(secret.as_bytes()).unwrap(),
            admin_token: rig.shop.admin_token("ops"),
        }
    }

    pub fn now(&self) -> Duration {
        self.began.elapsed()
    }

    /// With no name, the buyer is one who has never been seen.
    pub fn visit(
        &self,
        buyer: Option<&str>,
        offer: &str,
        (variant, quantity): (&'static str, i64),
    ) -> Visit<'_> {
        let attempts = &mut self.history.borrow_mut().attempts;
        let attempt = attempts.len();
        let buyer = buyer.map_or_else(|| format!("stranger-{attempt}"), String::from);
        let claims = json!({ "sub": buyer, "exp": 4_102_444_800_u64 });
        let jwt = jsonwebtoken::encode(&Header::default(), &claims, &self.jwt_key).unwrap();
        let named = Some(variant).filter(|variant| !variant.is_empty());
        let choice = json!({ "variant": named, "quantity": quantity });
        attempts.push(Attempt { buyer, offer: offer.into(), variant, quantity, exchanges: vec![] });
        Visit { client: self, attempt, offer: offer.into(), choice, jwt, patience: PATIENCE }
    }

    /// Returns whether the node confirmed it.
    pub async fn apply(&self, node: usize, offers: &[Offer]) -> bool {
        let body = json!({ "sale": Vec::from_iter(offers.iter().map(definition)) });
        let request = self.http.post(self.admin(node, "offers")).json(&body);
        let (status, body) = send(request.bearer_auth(&self.admin_token)).await;
        assert!(matches!(status, None | Some(200 | 503)), "{body}");
        status == Some(200)
    }

    pub async fn knows(&self, edge: usize, offer: &str) -> bool {
        send(self.http.get(self.public(edge, &format!("/v1/offers/{offer}")))).await.0 == Some(200)
    }

    fn public(&self, edge: usize, path: &str) -> String {
        format!("http://{}{path}", self.nodes[edge].public)
    }

    fn admin(&self, node: usize, path: &str) -> String {
        format!("http://{}/admin/v1/{path}", self.nodes[node].admin)
    }
}

impl Visit<'_> {
    pub async fn challenge(&self, edge: usize) -> Exchange {
        let request = self.post(edge, &format!("/v1/offers/{}/challenge", self.offer));
        self.exchange(Step::Challenge, edge, request).await
    }

    pub async fn token(&self, edge: usize, challenge: &Exchange) -> Exchange {
        let mut body = self.choice.clone();
        body["challenge"] = challenge.body["challenge"].clone();
        let request = self.post(edge, &format!("/v1/offers/{}/token", self.offer)).json(&body);
        self.exchange(Step::Token, edge, request).await
    }

    pub async fn purchase(&self, edge: usize, token: &Exchange) -> Exchange {
        let url = self.client.public(edge, token.body["purchase_path"].as_str().unwrap());
        self.client.purchasing.notify_waiters();
        self.exchange(Step::Purchase, edge, self.client.http.post(url)).await
    }

    pub async fn show(&self, edge: usize, order: &str) -> Exchange {
        let request =
            self.client.http.get(self.client.public(edge, &format!("/v1/orders/{order}")));
        self.exchange(Step::Show, edge, request.bearer_auth(&self.jwt)).await
    }

    pub async fn cancel(&self, edge: usize, order: &str) -> Exchange {
        let request = self.post(edge, &format!("/v1/orders/{order}/cancel"));
        self.exchange(Step::Cancel, edge, request).await
    }

    /// The shop's notice of the buyer's `nth` payment for the order.
    pub async fn pay(&self, node: usize, order: &str, nth: u32) -> Exchange {
        let reference = format!("payment-{}-{nth}", self.attempt);
        let amount = PRICE * self.choice["quantity"].as_i64().unwrap();
        let notice = json!({
            "order_ids": [order], "reference": reference, "amount_minor": amount, "currency": "CNY",
        });
        let request = self.client.http.post(self.client.admin(node, "payments")).json(&notice);
        let request = request.bearer_auth(&self.client.admin_token);
        self.exchange(Step::Pay { reference }, node, request).await
    }

    fn post(&self, edge: usize, path: &str) -> RequestBuilder {
        self.client.http.post(self.client.public(edge, path)).bearer_auth(&self.jwt)
    }

    async fn exchange(&self, step: Step, node: usize, request: RequestBuilder) -> Exchange {
        let sent = self.client.now();
        let (status, body) = send(request.timeout(self.patience)).await;
        let exchange = Exchange { step, node, sent, received: self.client.now(), status, body };
        self.client.history.borrow_mut().attempts[self.attempt].exchanges.push(exchange.clone());
        exchange
    }
}

async fn send(request: RequestBuilder) -> (Option<u16>, Value) {
    let reply = async {
        let response = request.send().await.ok()?;
        let (status, body) = (response.status().as_u16(), response.bytes().await.ok()?);
        Some((Some(status), serde_json::from_slice(&body).unwrap_or_default()))
    };
    reply.await.unwrap_or_default()
}

fn definition(offer: &Offer) -> Value {
    let mut sale = json!({
        "id": offer.id, "title": "Phone", "price": { "amount_minor": PRICE, "currency": "CNY" },
        "opens": "2020-01-01T00:00:00Z", "closes": "2099-01-01T00:00:00Z", "captcha": "none",
        "pay_within": "1s", "per_buyer": offer.per_buyer, "max_lapses": offer.max_lapses,
    });
    match offer.stock[..] {
        [("", units)] => sale["stock"] = units.into(),
        ref variants => {
            let variants = variants.iter().map(|(id, units)| json!({ "id": id, "stock": units }));
            sale["variants"] = variants.collect();
        }
    }
    sale
}
