//! A purchase path takes a solved challenge.

use base64::{Engine, engine::general_purpose::STANDARD};
use jiff::Timestamp;
use ring::hmac;
use serde_json::{Value, json};

use super::set_up::{assert_won, on_sale, open};
use crate::support::{Buyer, Database, Installation, Node, Reply, eventually, sale, solve, until};

const ALTCHA: &str = "stock = 5\ncaptcha = 'altcha'";
const REFUSED: (u16, &str) = (403, "bad_captcha");

async fn answer(buyer: &Buyer, node: &Node, challenge: &Reply, answer: &str) -> Reply {
    buyer.token(node, "phone", challenge, json!({ "answer": answer })).await
}

/// What the picture shows, which only the holder of the signing key can work out.
fn pictured(shop: &Installation, challenge: &Reply) -> String {
    const ALPHABET: &[u8] = b"ACEHKNPRTUX235689";
    let sign = |key: &[u8], text: &str| {
        hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, key), text.as_bytes())
    };
    let key =
        sign(shop.written_settings()["signing_keys"][0].as_str().unwrap().as_bytes(), "Answer");
    let secret = sign(key.as_ref(), &challenge.field("challenge"));
    let number = u128::from_le_bytes(*secret.as_ref().first_chunk().unwrap());
    let base = ALPHABET.len() as u128;
    (0..6).map(|place| char::from(ALPHABET[(number / base.pow(place) % base) as usize])).collect()
}

#[tokio::test]
async fn a_solved_altcha_buys_only_for_its_buyer_offer_and_challenge() {
    let (shop, node) = on_sale(ALTCHA).await;
    node.apply(&sale("tablet", ALTCHA));
    let (ann, bob) = (shop.buyer("ann"), shop.buyer("bob"));
    let (challenge, next) =
        (ann.challenge(&node, "phone").await, ann.challenge(&node, "phone").await);
    let solution = solve(&challenge);

    assert_eq!(answer(&bob, &node, &challenge, &solution).await.outcome(), REFUSED);
    assert_eq!(answer(&ann, &node, &next, &solution).await.outcome(), REFUSED);
    let elsewhere = ann.token(&node, "tablet", &challenge, json!({ "answer": solution })).await;
    assert_eq!(elsewhere.outcome(), REFUSED);

    let path = answer(&ann, &node, &challenge, &solution).await.field("purchase_path");
    assert_won(node.buy(&path).await);
}

#[tokio::test]
async fn an_altcha_made_easier_by_the_buyer_is_refused() {
    let (shop, node) = on_sale(ALTCHA).await;
    let ann = shop.buyer("ann");
    let mut challenge = ann.challenge(&node, "phone").await;
    challenge.json["altcha"]["parameters"]["keyPrefix"] = "0".into();

    assert_eq!(answer(&ann, &node, &challenge, &solve(&challenge)).await.outcome(), REFUSED);
}

#[tokio::test]
async fn a_wrong_answer_ends_the_altcha() {
    let (shop, node) = on_sale(ALTCHA).await;
    let ann = shop.buyer("ann");
    let challenge = ann.challenge(&node, "phone").await;
    let right = solve(&challenge);
    let mut wrong: Value = serde_json::from_slice(&STANDARD.decode(&right).unwrap()).unwrap();
    wrong["solution"]["counter"] = 1.into();

    let wrong = STANDARD.encode(wrong.to_string());
    assert_eq!(answer(&ann, &node, &challenge, &wrong).await.outcome(), REFUSED);
    assert_eq!(answer(&ann, &node, &challenge, &right).await.outcome(), REFUSED);
}

#[tokio::test]
async fn a_solved_altcha_and_its_path_expire() {
    let shop = Installation::new(Database::Sqlite).await;
    let shop = shop.set("LIMITS__CHALLENGE_LIFETIME", "2s").set("LIMITS__TOKEN_LIFETIME", "1s");
    let (shop, node) = open(shop, "all", ALTCHA).await;
    let ann = shop.buyer("ann");
    let in_time = async || {
        let challenge = ann.challenge(&node, "phone").await;
        let solution = solve(&challenge);
        let token = answer(&ann, &node, &challenge, &solution).await;
        (token.status == 200).then_some((challenge, solution, token))
    };
    let (challenge, solution, token) = eventually("it is in time", in_time).await;

    for reply in [&challenge, &token] {
        let end = reply.field("expires_at").parse::<Timestamp>().unwrap().as_second();
        until("it has expired", async || Timestamp::now().as_second() > end).await;
    }

    assert_eq!(answer(&ann, &node, &challenge, &solution).await.outcome(), REFUSED);
    assert_eq!(node.buy(&token.field("purchase_path")).await.outcome(), (403, "token_expired"));
}

#[tokio::test]
async fn an_image_is_a_png_whose_text_buys_unless_a_wrong_guess_came_first() {
    let (shop, node) = on_sale("stock = 5\ncaptcha = 'image'").await;
    let ann = shop.buyer("ann");
    let (first, second) =
        (ann.challenge(&node, "phone").await, ann.challenge(&node, "phone").await);
    let image = first.field("image");
    let png = STANDARD.decode(image.strip_prefix("data:image/png;base64,").unwrap()).unwrap();
    assert!(png.starts_with(b"\x89PNG\r\n\x1a\n"));

    assert_eq!(answer(&ann, &node, &first, "000000").await.outcome(), REFUSED);
    assert_eq!(answer(&ann, &node, &first, &pictured(&shop, &first)).await.outcome(), REFUSED);

    let token = answer(&ann, &node, &second, &pictured(&shop, &second).to_lowercase()).await;
    assert_won(node.buy(&token.field("purchase_path")).await);
}

#[tokio::test]
async fn neither_no_answer_nor_the_challenge_as_a_path_gets_round_the_captcha() {
    let (shop, node) = on_sale(ALTCHA).await;
    let ann = shop.buyer("ann");
    let challenge = ann.challenge(&node, "phone").await;

    let as_path = format!("/v1/buy/{}", challenge.field("challenge"));
    assert_eq!(node.buy(&as_path).await.outcome(), (403, "bad_token"));
    assert_eq!(ann.token(&node, "phone", &challenge, json!({})).await.outcome(), REFUSED);
}
