use http::{HeaderValue, Method};

use crate::token::PURCHASE_PATH;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Route<'a> {
    Purchase(&'a str),
    Challenge(&'a str),
    Token(&'a str),
    Offers,
    Offer(&'a str),
    Orders,
    Order(&'a str),
    Cancel(&'a str),
    Time,
    Health,
    Ready,
    Other,
}

/// A route's label in the metrics.
#[derive(Debug, Clone, Copy, strum::EnumCount, strum::VariantArray, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Kind {
    Purchase,
    Challenge,
    Token,
    Offers,
    Orders,
    Other,
}

impl<'a> Route<'a> {
    pub fn of(path: &'a str) -> Self {
        if let Some(token) = path.strip_prefix(PURCHASE_PATH) {
            return Self::Purchase(token);
        }
        let mut parts = path.splitn(5, '/').skip(1);
        match [(); 4].map(|()| parts.next()) {
            [Some("v1"), Some("offers"), None, _] => Self::Offers,
            [Some("v1"), Some("offers"), Some(offer), None] => Self::Offer(offer),
            [Some("v1"), Some("offers"), Some(offer), Some("challenge")] => Self::Challenge(offer),
            [Some("v1"), Some("offers"), Some(offer), Some("token")] => Self::Token(offer),
            [Some("v1"), Some("orders"), None, _] => Self::Orders,
            [Some("v1"), Some("orders"), Some(order), None] => Self::Order(order),
            [Some("v1"), Some("orders"), Some(order), Some("cancel")] => Self::Cancel(order),
            [Some("v1"), Some("time"), None, _] => Self::Time,
            [Some("healthz"), None, ..] => Self::Health,
            [Some("readyz"), None, ..] => Self::Ready,
            _ => Self::Other,
        }
    }

    pub fn kind(self) -> Kind {
        match self {
            Self::Purchase(_) => Kind::Purchase,
            Self::Challenge(_) => Kind::Challenge,
            Self::Token(_) => Kind::Token,
            Self::Offers | Self::Offer(_) => Kind::Offers,
            Self::Orders | Self::Order(_) | Self::Cancel(_) => Kind::Orders,
            Self::Time | Self::Health | Self::Ready | Self::Other => Kind::Other,
        }
    }

    fn is_post(self) -> bool {
        matches!(self, Self::Purchase(_) | Self::Challenge(_) | Self::Token(_) | Self::Cancel(_))
    }

    pub fn allows(self, method: &Method) -> bool {
        match *method {
            _ if self == Self::Other => true,
            Method::POST => self.is_post(),
            Method::GET | Method::HEAD => !self.is_post(),
            _ => false,
        }
    }

    pub fn allowed(self) -> HeaderValue {
        HeaderValue::from_static(if self.is_post() { "POST" } else { "GET, HEAD" })
    }
}
