//! The parts of `flashgate.toml` that the gateway reads.

use std::{collections::HashSet, fmt, net::SocketAddr, num::NonZeroU32};

use flashgate_core::{Invalid, Label};
use http::HeaderName;
use ipnet::IpNet;
use jiff::SignedDuration;
use serde::{Deserialize, Deserializer, de::Error};

#[derive(Debug, Clone)]
pub struct Settings {
    /// The first signs, and all verify.
    pub signing_keys: Vec<Secret>,
    pub admin: Admin,
    pub buyers: Buyers,
    pub proxy: Proxy,
    pub limits: Limits,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Admin {
    pub listen: SocketAddr,
    pub tokens: Vec<AdminToken>,
}

impl Default for Admin {
    fn default() -> Self {
        Self { listen: ([127, 0, 0, 1], 9090).into(), tokens: Vec::new() }
    }
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AdminToken {
    pub name: Label,
    pub token: Secret,
    pub scopes: Vec<Scope>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Scope {
    Read,
    Payments,
    Operate,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Buyers {
    pub jwt_secret: Secret,
}

/// Whose word to take for a client's address.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Proxy {
    #[serde(deserialize_with = "networks")]
    pub trusted: Vec<IpNet>,
    #[serde(deserialize_with = "header_name")]
    pub header: HeaderName,
}

impl Default for Proxy {
    fn default() -> Self {
        Self { trusted: Vec::new(), header: HeaderName::from_static("x-forwarded-for") }
    }
}

fn networks<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<IpNet>, D::Error> {
    let network = |text: String| {
        text.parse().or_else(|_| text.parse::<std::net::IpAddr>().map(IpNet::from)).map_err(|_| {
            D::Error::custom(format!("{text} is no address or network, like 10.0.0.0/8"))
        })
    };
    Vec::deserialize(from)?.into_iter().map(network).collect()
}

fn header_name<'de, D: Deserializer<'de>>(from: D) -> Result<HeaderName, D::Error> {
    String::deserialize(from)?.parse().map_err(D::Error::custom)
}

/// Each applies to one node.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    pub per_buyer: Rate,
    pub per_address: Rate,
    /// Queued orders past which purchases get `busy`.
    pub backlog: NonZeroU32,
    pub connections: NonZeroU32,
    /// Order ids kept in memory, by which a node tells winners from losers without asking Redis.
    pub winners: usize,
    pub challenge_lifetime: SignedDuration,
    pub token_lifetime: SignedDuration,
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rate {
    pub per_second: NonZeroU32,
    pub burst: NonZeroU32,
}

impl Default for Limits {
    fn default() -> Self {
        let positive = |number| NonZeroU32::new(number).expect("not zero");
        Self {
            per_buyer: Rate { per_second: positive(10), burst: positive(40) },
            per_address: Rate { per_second: positive(10), burst: positive(40) },
            backlog: positive(1_000_000),
            connections: positive(50_000),
            winners: 1_500_000,
            challenge_lifetime: SignedDuration::from_mins(5),
            token_lifetime: SignedDuration::from_mins(10),
        }
    }
}

impl Settings {
    pub fn check(&self) -> Result<(), Invalid> {
        let keys = self.signing_keys.len();
        Invalid::unless((1..=8).contains(&keys), "signing_keys", "must hold 1 to 8 keys")?;

        // The shop holds the JWT secret and some tokens; none of them may open another door.
        let mut secrets = HashSet::<&str>::from_iter(self.signing_keys.iter().map(Secret::expose));
        let reused = "is also used for something else; each secret must be its own";
        Invalid::unless(
            secrets.insert(self.buyers.jwt_secret.expose()),
            "buyers.jwt_secret",
            reused,
        )?;
        for (index, each) in self.admin.tokens.iter().enumerate() {
            let token = each.token.expose();
            let printable = token.bytes().all(|byte| byte.is_ascii_graphic());
            Invalid::unless(secrets.insert(token), "token", reused)
                .and(Invalid::unless(
                    printable,
                    "token",
                    "must be ASCII without spaces, to fit a header",
                ))
                .and(Invalid::unless(!each.scopes.is_empty(), "scopes", "must name at least one"))
                .map_err(|fault| fault.under(&format!("admin.tokens[{index}]")))?;
        }

        let sane = SignedDuration::from_secs(1)..=SignedDuration::from_hours(24);
        let range = "must be between a second and 24 hours";
        Invalid::unless(
            sane.contains(&self.limits.challenge_lifetime),
            "limits.challenge_lifetime",
            range,
        )?;
        Invalid::unless(sane.contains(&self.limits.token_lifetime), "limits.token_lifetime", range)
    }
}

/// Refused when it is plainly guessable, and never printed.
#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct Secret(String);

impl Secret {
    /// 256 random bits, as hex.
    pub fn generate() -> Self {
        Self(data_encoding::HEXLOWER.encode(&rand::random::<[u8; 32]>()))
    }

    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret(…)")
    }
}

impl TryFrom<String> for Secret {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        const PLACEHOLDERS: [&str; 10] = [
            "changeme",
            "changethis",
            "example",
            "password",
            "placeholder",
            "qwerty",
            "replace",
            "secret",
            "0123456789",
            "abcdefghij",
        ];
        let letters = text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        let triples = HashSet::<_>::from_iter(text.as_bytes().windows(3)).len();
        let fault = if text.len() < 32 {
            "is shorter than 32 characters"
        } else if PLACEHOLDERS.iter().any(|word| letters.contains(word)) {
            "looks like a placeholder"
        } else if triples < 20 {
            "repeats itself"
        } else {
            return Ok(Self(text));
        };
        Err(format!("this secret {fault}; make one with `openssl rand -hex 32`"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn guessable_secrets_are_refused_and_random_ones_pass() {
        for weak in [
            "…",
            "hunter2",
            "CHANGE_ME_to_something_long_and_random_please",
            "your-256-bit-secret-goes-right-here-thanks",
            "0123456789abcdef0123456789abcdef",
            &"xyz".repeat(20),
        ] {
            assert!(Secret::try_from(weak.to_owned()).is_err(), "{weak}");
        }
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..1000 {
            assert!(Secret::try_from(format!("{:032x}", random.u128(..))).is_ok());
        }
    }
}
