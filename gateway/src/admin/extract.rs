//! axum's extractors, refusing with our problems.

use std::time::Duration;

use axum::extract::{FromRequest, FromRequestParts, Request};
use http::request::Parts;
use serde::{Deserialize, de::DeserializeOwned};

use crate::{Code, Refusal, reply};

const LONGEST_BODY: usize = 64 << 20;
const BODY_PATIENCE: Duration = Duration::from_secs(60);

pub(super) struct Body<T>(pub T);

impl<S: Sync, T: DeserializeOwned> FromRequest<S> for Body<T> {
    type Rejection = Refusal;

    async fn from_request(request: Request, _: &S) -> Result<Self, Refusal> {
        reply::read_json(request.into_body(), LONGEST_BODY, BODY_PATIENCE).await.map(Self)
    }
}

pub(super) struct Query<T>(pub T);

impl<S: Sync, T: DeserializeOwned> FromRequestParts<S> for Query<T> {
    type Rejection = Refusal;

    async fn from_request_parts(request: &mut Parts, _: &S) -> Result<Self, Refusal> {
        reply::read_query(&request.uri).map(Self)
    }
}

pub(super) struct Path<T>(pub T);

impl<S: Send + Sync, T: DeserializeOwned + Send> FromRequestParts<S> for Path<T> {
    type Rejection = Refusal;

    async fn from_request_parts(request: &mut Parts, state: &S) -> Result<Self, Refusal> {
        let path = axum::extract::Path::from_request_parts(request, state).await;
        path.map(|path| Self(path.0))
            .map_err(|rejection| Code::NotFound.because(rejection.body_text()))
    }
}

/// The size of a page.
#[derive(Deserialize)]
pub(super) struct Limit {
    limit: Option<u32>,
}

impl Limit {
    pub fn at_most(&self, most: u32) -> u32 {
        self.limit.unwrap_or(100).clamp(1, most)
    }
}

/// The `next` of the page before.
#[derive(Deserialize)]
pub(super) struct After<T> {
    pub after: Option<T>,
}
