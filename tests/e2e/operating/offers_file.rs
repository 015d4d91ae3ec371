//! How `apply` reads a file, and refuses a bad one whole.

use crate::{
    selling::set_up::{assert_says, column, on_sale},
    support::sale,
};

#[tokio::test]
async fn a_fault_is_named_by_line_and_key_and_nothing_is_applied() {
    let (_shop, node) = on_sale("stock = 1").await;
    let sound = sale("phone", "stock = 9") + &sale("case", "stock = 9");
    let in_berlin = |time| format!("opens = {time}\ntime_zone = 'Europe/Berlin'");

    for (keys, key, advice) in [
        ("stok = 5", "stok", "unknown field"),
        ("stock = -1", "stock", "-1"),
        ("id = 'phone'", "id", "twice"),
        ("id = 'a b'", "id", "letters"),
        ("price = '1,299'", "price", "1299.00"),
        ("price = 9.999", "price", "decimals"),
        ("currency = 'RMB'", "currency", "ISO 4217"),
        ("per_buyer = 0", "per_buyer", "1 to"),
        ("captcha = 'off'", "captcha", "altcha"),
        ("pay_within = 15", "pay_within", "15m"),
        ("closes = 2019-01-01T00:00:00Z", "closes", "later than"),
        ("opens = 2027-02-01", "opens", "time of day"),
        ("opens = 2027-02-01T20:00:00", "opens", "no offset"),
        ("opens = 2027-02-01T20:00:00+01:00\ntime_zone = 'Asia/Shanghai'", "opens", "+08"),
        ("pay_within = '1M'", "pay_within", "minutes or months"),
        ("time_zone = 'CST+8'", "time_zone", "Asia/Shanghai"),
        (&in_berlin("2027-03-28T02:30:00"), "opens", "clocks change"),
        (&in_berlin("2027-10-31T02:30:00"), "opens", "clocks change"),
    ] {
        let stock = if key == "stock" { "" } else { "stock = 1\n" };
        let file = sound.clone() + &sale("faulty", &format!("{stock}{keys}"));
        let (index, _) =
            file.lines().enumerate().filter(|(_, line)| line.starts_with(key)).last().unwrap();
        let place = format!("offers.toml:{}: sale[2].{key}:", index + 1);
        assert_says(&node.try_apply(&file).failure(), &[&place, advice]);
    }

    let offers = node.run(&["offer", "list", "--json"]).json();
    assert_eq!(column(&offers, "id"), ["phone"]);
    assert_eq!(offers[0]["stock"], 1);
}

#[tokio::test]
async fn a_time_is_read_by_its_offset_or_the_sales_time_zone() {
    let (_shop, node) = on_sale("stock = 1").await;

    for (opens, zone, utc) in [
        ("2027-02-01T20:00:00+08:00", "", "2027-02-01T12:00:00Z"),
        ("2027-02-01 20:00:00", "time_zone = 'Asia/Shanghai'", "2027-02-01T12:00:00Z"),
        ("'2027-07-01 20:00'", "time_zone = 'Europe/Berlin'", "2027-07-01T18:00:00Z"),
        ("2027-10-31T02:30:00+01:00", "time_zone = 'Europe/Berlin'", "2027-10-31T01:30:00Z"),
    ] {
        node.apply(&sale("phone", &format!("stock = 1\nopens = {opens}\n{zone}")));
        assert_eq!(node.get("/v1/offers/phone").await["opens"], utc);
    }
}

#[tokio::test]
async fn a_number_without_quotes_is_read_as_it_is_written() {
    let (_shop, node) = on_sale("stock = 1").await;
    let written = |price: &str| {
        sale("shoe", "price = 'PRICE'\nvariants = [{ id = 'SIZE', stock = 1 }]")
            .replace("\"PRICE\"", price)
            .replace("\"SIZE\"", "10.10")
    };

    assert_says(&node.try_apply(&written("1.000")).failure(), &["price", "too many decimals"]);
    node.apply(&written("1_299.90"));

    let shoe = node.get("/v1/offers/shoe").await;
    assert_eq!(shoe["price_minor"], 129_990);
    assert_eq!(shoe["variants"][0]["id"], "10.10");
}

#[tokio::test]
async fn metadata_that_would_not_read_back_is_refused() {
    let (_shop, node) = on_sale("stock = 1").await;
    let offer = sale("phone", "stock = 1\nmetadata = { '$serde_json::private::RawValue' = 1 }");

    assert_says(&node.try_apply(&offer).failure(), &["sale[0].metadata", "cannot use"]);
}
