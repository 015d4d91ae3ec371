//! `order export`

use std::collections::HashMap;

use serde_json::{Value, json};

use super::till::Till;
use crate::{
    selling::set_up::{column, try_to_buy},
    support::Database,
};

on_each_database!(an_export_is_safe_in_a_spreadsheet_and_exact_as_json_lines);

async fn an_export_is_safe_in_a_spreadsheet_and_exact_as_json_lines(database: Database) {
    let keys = "variants = [{ id = '东看台', sku = '-E1', stock = 9 }]\nmetadata = { wave = 2 }";
    let till = Till::open(database, keys).await;
    let export = |words: &[&str]| till.node.run(&[&["order", "export"], words].concat()).success();
    assert!(export(&[]).starts_with("id,offer,buyer,"));
    let buyers = ["=1+1", "+8613800", "@SUM(A1)", " -2", "张伟", "a,\"b\""];
    let mut orders = Vec::new();
    for buyer in buyers {
        let (buyer, choice) = (till.shop.buyer(buyer), json!({ "variant": "东看台" }));
        orders.push(try_to_buy(&buyer, &till.node, choice).await.field("order_id"));
    }
    till.node.recorded("phone").await;
    till.pay(&orders[4], "=cmd").await;

    let rows = |words: &[&str]| -> Vec<HashMap<String, String>> {
        let text = export(words);
        csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
    };
    let cells = Vec::from_iter(rows(&[]).into_iter().map(|row| row["buyer"].clone()));
    assert_eq!(cells, ["'=1+1", "'+8613800", "'@SUM(A1)", "' -2", "张伟", "a,\"b\""]);
    let [paid] = &rows(&["--state", "paid"])[..] else { panic!("one order is paid") };
    let facts = ["id", "variant", "sku", "amount", "payment"].map(|name| &*paid[name]);
    assert_eq!(facts, [&*orders[4], "东看台", "'-E1", "99.00", "'=cmd"]);

    let lines = export(&["--json"]);
    let lines = Value::from_iter(lines.lines().map(|line| line.parse::<Value>().unwrap()));
    assert_eq!(column(&lines, "buyer"), buyers);
    assert_eq!(lines[0]["metadata"], json!({ "wave": 2 }));
}
