//! ALTCHA's proof of work: the browser counts up until its hash is the one that we picked.

use altcha::{CreateChallengeOptions, Payload, VerifySolutionOptions};
use base64::{Engine, engine::general_purpose::STANDARD};
use data_encoding::HEXLOWER;

/// The solver needs half as many hashes on average. We need one to pose and one to check.
const COUNTERS: std::ops::Range<u32> = 10_000..110_000;

pub(super) fn pose(secret: &[u8; 32], expires: u32) -> altcha::Challenge {
    altcha::create_challenge(CreateChallengeOptions {
        algorithm: "SHA-256".into(),
        cost: 1,
        counter: Some(rand::random_range(COUNTERS)),
        expires_at: Some(expires.into()),
        hmac_signature_secret: Some(HEXLOWER.encode(secret)),
        ..CreateChallengeOptions::default()
    })
    .expect("the options are fixed and valid")
}

/// `answer` is the widget's payload. Its parameters are the client's word until their signature,
/// which the library checks before it does any work that they ask for, shows them to be ours.
pub(super) fn is_solved(secret: &[u8; 32], answer: &str) -> bool {
    let json = STANDARD.decode(answer).unwrap_or_default();
    serde_json::from_slice(&json).is_ok_and(|Payload { challenge, solution }| {
        let options = VerifySolutionOptions::new(&challenge, &solution, HEXLOWER.encode(secret));
        altcha::verify_solution(options).is_ok_and(|result| result.verified)
    })
}
