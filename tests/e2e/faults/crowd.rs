//! Buyers who do everything that buyers do, and an operator who keeps them in scarce offers.

use std::{
    cell::{Cell, RefCell},
    time::Duration,
};

use fastrand::Rng;
use futures_util::future::join_all;
use tokio::time::{Instant, sleep};

use super::{
    client::{Client, Visit},
    history::{Exchange, Offer},
    rig::{EDGES, NODES},
};
use crate::support::{PATIENCE, until};

/// The offer that never sells out, by which to see that selling has resumed.
pub const AMPLE: &str = "ample";

const BUYERS: usize = 30;
const OFFERS_AT_ONCE: usize = 3;
const NEW_OFFER_EVERY: Duration = Duration::from_secs(3);
/// Longer than a hold lasts.
const TOO_LATE: Duration = Duration::from_millis(1200);

pub struct Crowd<'a> {
    client: &'a Client,
    /// The scarce offers that every edge has heard of, oldest first.
    advertised: RefCell<Vec<Offer>>,
    leaving: Cell<bool>,
}

impl<'a> Crowd<'a> {
    pub async fn gather(client: &'a Client, dice: &mut Rng) -> Self {
        let this = Self { client, advertised: RefCell::default(), leaving: Cell::new(false) };
        let stock = vec![("", 1_000_000)];
        this.apply(Offer { id: AMPLE.into(), stock, per_buyer: 1000, max_lapses: 500 }, dice).await;
        this.advertise(dice).await;
        this
    }

    /// Until [`Self::disperse`], and then until everyone has finished.
    pub async fn run(&self, mut dice: Rng) {
        let buyers = Vec::from_iter((0..BUYERS).map(|number| Buyer {
            crowd: self,
            name: format!("buyer-{number}"),
            // Those who hang up keep the other edges busy while one is frozen.
            patience: if number % 3 == 0 { PATIENCE } else { Duration::from_millis(600) },
            dice: dice.fork(),
            wins: Vec::new(),
        }));
        let operator = async {
            while !self.leaving.get() {
                self.advertise(&mut dice).await;
                sleep(NEW_OFFER_EVERY).await;
            }
        };
        tokio::join!(operator, join_all(buyers.into_iter().map(Buyer::run)));
    }

    pub fn disperse(&self) {
        self.leaving.set(true);
    }

    pub fn on_sale(&self) -> Vec<Offer> {
        self.advertised.borrow().iter().rev().take(OFFERS_AT_ONCE).cloned().collect()
    }

    async fn advertise(&self, dice: &mut Rng) {
        let variants: &[_] = if dice.bool() { &[""] } else { &["s", "m", "l"] };
        let most = 18 / variants.len() as i64;
        let offer = Offer {
            id: format!("scarce-{}", self.advertised.borrow().len()),
            stock: variants.iter().map(|&variant| (variant, dice.i64(most / 3..=most))).collect(),
            per_buyer: dice.i64(1..=3),
            max_lapses: dice.u32(1..=3),
        };
        self.apply(offer.clone(), dice).await;
        self.advertised.borrow_mut().push(offer);
    }

    /// With those on sale again, as when an operator adds to a file.
    async fn apply(&self, offer: Offer, dice: &mut Rng) {
        let (client, id) = (self.client, offer.id.clone());
        client.history.borrow_mut().offers.insert(id.clone(), offer.clone());
        let file = [self.on_sale(), vec![offer]].concat();
        until("the offer is applied", async || client.apply(dice.usize(..NODES), &file).await)
            .await;
        for edge in EDGES {
            until("every edge knows the offer", async || client.knows(edge, &id).await).await;
        }
    }
}

struct Buyer<'a> {
    crowd: &'a Crowd<'a>,
    name: String,
    patience: Duration,
    dice: Rng,
    /// Each with its token.
    wins: Vec<(Visit<'a>, Exchange)>,
}

impl Buyer<'_> {
    async fn run(mut self) {
        while !self.crowd.leaving.get() {
            self.dawdle(150).await;
            if self.wins.is_empty() || self.dice.u8(..3) > 0 {
                self.shop().await;
            } else {
                self.look_back().await;
            }
        }
    }

    async fn shop(&mut self) -> Option<()> {
        let offer = self.dice.choice(self.crowd.on_sale()).filter(|_| self.dice.u8(..8) > 0);
        let (id, choice) = offer.as_ref().map_or((AMPLE, ("", 1)), |offer| {
            let (variant, _) = offer.stock[self.dice.usize(..offer.stock.len())];
            (&offer.id, (variant, self.dice.i64(1..=offer.per_buyer)))
        });
        let mut visit = self.crowd.client.visit(Some(&self.name), id, choice);
        visit.patience = self.patience;

        let challenge = Some(visit.challenge(self.edge()).await).filter(Exchange::succeeded)?;
        let token = Some(visit.token(self.edge(), &challenge).await).filter(Exchange::succeeded)?;
        self.dawdle(200).await;
        if self.dice.u8(..4) == 0 {
            let twin = visit.token(self.edge(), &challenge).await;
            let twin = if twin.succeeded() { &twin } else { &token };
            tokio::join!(visit.purchase(self.edge(), &token), visit.purchase(self.edge(), twin));
        }
        let win = self.insist(EDGES.end, async |edge| visit.purchase(edge, &token).await).await;
        let order = win.order_id()?;
        self.wins.push((visit.clone(), token.clone()));
        visit.purchase(self.edge(), &token).await;
        self.follow_up(&visit, order).await;
        Some(())
    }

    async fn follow_up(&mut self, visit: &Visit<'_>, order: &str) {
        for _ in 0..self.dice.u8(..4) {
            if visit.show(self.edge(), order).await.shows_recorded() {
                break;
            }
            self.dawdle(100).await;
        }
        let pay = async |node| visit.pay(node, order, 1).await;
        match self.dice.u8(..12) {
            0..3 => _ = self.insist(NODES, pay).await,
            3 => {
                // The same notice twice, and other money for the same order, all at once.
                let [a, b, c] = [(); 3].map(|()| self.dice.usize(..NODES));
                tokio::join!(pay(a), pay(b), visit.pay(c, order, 2));
            }
            4 => {
                sleep(TOO_LATE).await;
                self.insist(NODES, pay).await;
            }
            5 => _ = tokio::join!(pay(self.dice.usize(..NODES)), visit.cancel(self.edge(), order)),
            6..9 => {
                self.dawdle(400).await;
                visit.cancel(self.edge(), order).await;
            }
            _abandons => {}
        }
    }

    /// Sends an earlier winning path again, mostly a recent one.
    async fn look_back(&mut self) {
        let reach = if self.dice.u8(..4) == 0 { self.wins.len() } else { self.wins.len().min(2) };
        let (visit, token) = self.wins[self.wins.len() - self.dice.usize(1..=reach)].clone();
        if let Some(order) = visit.purchase(self.edge(), &token).await.order_id() {
            visit.show(self.edge(), order).await;
        }
    }

    /// Tries any of the first `nodes` nodes until the answer is final, or the crowd leaves.
    async fn insist(&mut self, nodes: usize, request: impl AsyncFn(usize) -> Exchange) -> Exchange {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let exchange = request(self.dice.usize(..nodes)).await;
            if !exchange.is_open() || self.crowd.leaving.get() || deadline < Instant::now() {
                return exchange;
            }
            self.dawdle(250).await;
        }
    }

    fn edge(&mut self) -> usize {
        self.dice.usize(EDGES)
    }

    async fn dawdle(&mut self, most_millis: u64) {
        sleep(Duration::from_millis(self.dice.u64(..most_millis))).await;
    }
}
