//! The buyer is the `sub` of the shop's JWT.

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use jiff::Timestamp;
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use reqwest::Method;
use serde_json::json;

use super::set_up::{on_sale, try_to_buy};
use crate::support::{Buyer, Reply};

const FAR_OFF: u64 = 4_102_444_800;

#[tokio::test]
async fn only_a_live_hs256_jwt_of_the_shop_names_a_buyer() {
    let (shop, node) = on_sale("stock = 1").await;
    let (claims, now) = (json!({ "sub": "ann", "exp": FAR_OFF }), Timestamp::now().as_second());
    let signed = |algorithm, secret: &str| {
        let key = EncodingKey::from_secret(secret.as_bytes()).unwrap();
        jsonwebtoken::encode(&Header::new(algorithm), &claims, &key).unwrap()
    };
    let [header, payload] =
        [&json!({ "alg": "none" }), &claims].map(|part| URL_SAFE_NO_PAD.encode(part.to_string()));
    let settings = shop.written_settings();
    let secret = settings["buyers"]["jwt_secret"].as_str().unwrap();

    for (fault, jwt) in [
        ("no JWT", "ann".into()),
        ("wrong key", signed(Algorithm::HS256, &secret.to_uppercase())),
        ("another algorithm", signed(Algorithm::HS512, secret)),
        ("alg none", format!("{header}.{payload}.")),
        ("expired", shop.jwt(&json!({ "sub": "ann", "exp": now - 30 }))),
        ("not yet valid", shop.jwt(&json!({ "sub": "ann", "exp": FAR_OFF, "nbf": now + 3600 }))),
        ("no exp", shop.jwt(&json!({ "sub": "ann" }))),
        ("no sub", shop.jwt(&json!({ "exp": FAR_OFF }))),
        ("empty sub", shop.jwt(&json!({ "sub": "", "exp": FAR_OFF }))),
        ("sub of two lines", shop.jwt(&json!({ "sub": "ann\nbob", "exp": FAR_OFF }))),
        ("admin token", shop.admin_token("ops")),
    ] {
        let reply = Buyer { jwt }.challenge(&node, "phone").await;
        assert_eq!(reply.outcome(), (401, "unauthenticated"), "{fault}");
    }
    let sound = Buyer { jwt: signed(Algorithm::HS256, secret) };
    assert_eq!(sound.challenge(&node, "phone").await.status, 200);
}

#[tokio::test]
async fn without_a_jwt_nothing_personal_is_served_and_there_is_no_guest_sign_in() {
    let (shop, node) = on_sale("stock = 1").await;
    let order = shop.buyer("ann").win(&node, "phone").await;

    for (method, path) in [
        (Method::POST, "/v1/offers/phone/challenge?buyer=ann".into()),
        (Method::POST, "/v1/offers/phone/token".into()),
        (Method::GET, "/v1/orders?buyer=ann".into()),
        (Method::GET, format!("/v1/orders/{order}")),
        (Method::POST, format!("/v1/orders/{order}/cancel")),
    ] {
        let reply = Reply::to(node.request(method, &path)).await;
        assert_eq!(reply.outcome(), (401, "unauthenticated"), "{path}");
        assert_eq!(reply.headers["www-authenticate"], "Bearer");
    }
    assert_eq!(node.click("/demo/sign-in").await.status, 404);
    assert_eq!(node.click(&format!("/demo/checkout/{order}")).await.status, 404);
}

#[tokio::test]
async fn a_numeric_sub_or_an_audience_names_the_same_buyer() {
    let (shop, node) = on_sale("stock = 5").await;
    shop.buyer("42").win(&node, "phone").await;

    for claims in [
        json!({ "sub": 42, "exp": FAR_OFF }),
        json!({ "sub": "42", "exp": FAR_OFF, "aud": "shop", "iss": "shop" }),
        json!({ "sub": "42", "exp": FAR_OFF, "aud": ["shop", "app"] }),
        json!({ "sub": "42", "exp": FAR_OFF as f64 + 0.5 }),
    ] {
        let reply = try_to_buy(&Buyer { jwt: shop.jwt(&claims) }, &node, json!({})).await;
        assert_eq!(reply.outcome(), (409, "limit_reached"), "{claims}");
    }
}
