//! `/metrics`, as Prometheus reads it.

use std::{
    collections::BTreeSet,
    fs::{self, File},
};

use reqwest::Method;
use serde_json::{Value, json};

use crate::{
    selling::set_up::{on_sale, try_to_buy},
    support::{Node, Process, Reply, Run, client, eventually, free_port, program},
};

async fn scrape(node: &Node) -> String {
    Reply::to(node.admin_request(Method::GET, "/metrics")).await.json.as_str().unwrap().into()
}

#[tokio::test]
async fn prometheus_scrapes_a_sale_and_promtool_finds_no_fault() {
    let (shop, node) = on_sale("stock = 3").await;
    let (config, address) = (shop.scratch("yml"), format!("127.0.0.1:{}", free_port()));
    let job = json!({
        "job_name": "flashgate",
        "scrape_interval": "1s",
        "static_configs": [{ "targets": [node.admin] }],
    });
    fs::write(&config, json!({ "scrape_configs": [job] }).to_string()).unwrap();
    let mut command = Process::command(program("prometheus"));
    command.arg("--config.file").arg(config).arg("--storage.tsdb.path").arg(shop.scratch("tsdb"));
    let _prometheus =
        Process::spawn(command.args(["--web.listen-address", &address]), shop.scratch("log"));
    for name in ["ann", "ann", "bob"] {
        try_to_buy(&shop.buyer(name), &node, json!({})).await;
    }

    for query in [
        "flashgate_requests_total{offer='phone', step='purchase', outcome='limit_reached'} == 1",
        "flashgate_stock_units{offer='phone', state='held'} == 2",
        "flashgate_stock_units{offer='phone', state='available'} == 1",
        "flashgate_queued_orders{offer='phone'} == 0",
        "flashgate_queue_lag_seconds{offer='phone'} == 0",
        "flashgate_record_batch_size_sum == 2",
        "flashgate_reserve_batch_size_sum >= 3",
        "flashgate_request_duration_seconds_count{route='purchase'} >= 3",
        "sum(flashgate_storage_up) == 2",
    ] {
        eventually(query, async || {
            let request = client().get(format!("http://{address}/api/v1/query"));
            let response = request.query(&[("query", query)]).send().await.ok()?;
            response.json::<Value>().await.ok()?.pointer("/data/result/0").map(drop)
        })
        .await;
    }

    let (text, file) = (scrape(&node).await, shop.scratch("prom"));
    assert!(text.lines().all(|line| line.starts_with('#') || line.starts_with("flashgate_")));
    fs::write(&file, text).unwrap();
    let mut check = Process::command(program("promtool"));
    Run::of(check.args(["check", "metrics"]).stdin(File::open(file).unwrap())).success();
}

#[tokio::test]
async fn made_up_names_make_no_labels() {
    let (shop, node) = on_sale("stock = 1").await;

    for number in 0..30 {
        let (buyer, name) = (shop.buyer(format!("made-up-{number}")), format!("made-up-{number}"));
        buyer.challenge(&node, &name).await;
        buyer.post(&node, &format!("/v1/offers/{name}/token"), &json!({})).await;
        node.get(&format!("/v1/offers/{name}")).await;
        node.click(&format!("/v1/buy/{name}")).await;
        node.get(&format!("/{name}")).await;
    }

    let text = scrape(&node).await;
    let offers = text.split("offer=\"").skip(1).filter_map(|rest| rest.split('"').next());
    assert!(BTreeSet::from_iter(offers).is_subset(&["", "phone"].into()));
    assert!(!text.contains("made-up"));
    let strays = [r#"offer="""#, r#"outcome="not_found""#];
    assert_eq!(node.metric("flashgate_requests_total", &strays).await, 60.0);
}
