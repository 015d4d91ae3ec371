//! Who the buyer is: the `sub` of a JWT that the shop signed, and nothing else.

use flashgate_core::BuyerId;
use http::{HeaderMap, header};
use jsonwebtoken::{Algorithm, DecodingKey, Validation};
use serde::Deserialize;

use crate::settings::Buyers;

/// Seconds by which the shop's clock may differ from ours.
const LEEWAY: u64 = 5;

pub(crate) struct Identity {
    key: DecodingKey,
    validation: Validation,
}

#[derive(Deserialize)]
struct Claims {
    sub: Subject,
}

/// The standard wants a string, but shops whose users have numbers often send the number.
#[derive(Deserialize)]
#[serde(untagged)]
enum Subject {
    Text(BuyerId),
    Number(u64),
}

impl Identity {
    pub fn new(settings: &Buyers) -> Self {
        let key = DecodingKey::from_secret(settings.jwt_secret.expose().as_bytes());
        let mut validation = Validation::new(Algorithm::HS256);
        (validation.leeway, validation.validate_nbf, validation.validate_aud) =
            (LEEWAY, true, false);
        Self { key: key.expect("a secret is never empty"), validation }
    }

    pub fn buyer(&self, headers: &HeaderMap) -> Option<BuyerId> {
        let token = jsonwebtoken::decode::<Claims>(bearer(headers)?, &self.key, &self.validation);
        match token.ok()?.claims.sub {
            Subject::Text(buyer) => Some(buyer),
            Subject::Number(number) => number.to_string().parse().ok(),
        }
    }
}

pub(crate) fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim_start())
}
