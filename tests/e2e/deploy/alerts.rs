//! `deploy/alerts.yml`

use std::collections::BTreeSet;

use serde_json::json;

use super::{file, prometheus::Prometheus, read};
use crate::support::{Database, Installation, Node, Process, Run, program};

const SEPARATE: &str = r#"alertname="FlashgateSeparateStorage""#;

#[test]
fn each_alert_fires_on_its_fault_and_not_before() {
    let mut promtool = Process::command(program("promtool"));
    Run::of(promtool.args(["test", "rules"]).arg(file("alerts.test.yml"))).success();

    let (rules, cases) = (read("alerts.yml"), read("alerts.test.yml"));
    for alert in rules.lines().filter_map(|line| line.trim().strip_prefix("- alert: ")) {
        assert!(cases.contains(&format!("alertname: {alert}\n")), "no case fires {alert}");
    }
}

/// Two nodes with the same settings, as if on two machines: each has its own `data_dir`.
async fn on_two_machines(shop: &mut Installation) -> [Node; 2] {
    let first = shop.serve("all").await;
    shop.settings.push(("DATA_DIR", "elsewhere".into()));
    [first, shop.serve("all").await]
}

#[tokio::test]
async fn nodes_on_separate_storage_raise_the_alert_and_a_sound_pair_does_not() {
    let mut own_ledgers = Installation::with_outside_redis(Database::Sqlite).await;
    let mut own_redis = Installation::new(Database::Postgres).await;
    let mut sound = Installation::with_outside_redis(Database::Postgres).await;
    let pairs = [
        ("own-ledgers", on_two_machines(&mut own_ledgers).await),
        ("own-redis", on_two_machines(&mut own_redis).await),
        ("sound", on_two_machines(&mut sound).await),
    ];
    let jobs = pairs.each_ref().map(|(job, [a, b])| {
        json!({ "job_name": job, "static_configs": [{ "targets": [a.admin, b.admin] }] })
    });
    let config = json!({
        "global": { "scrape_interval": "2s", "evaluation_interval": "250ms" },
        "rule_files": ["alerts.yml"],
        "scrape_configs": jobs,
    });
    let rules = read("alerts.yml").replace("for: 1m", "for: 500ms");
    let prometheus = Prometheus::start(&config.to_string(), &rules);

    // Silence about the sound pair counts only once the rule has run on all its names.
    let seen = &prometheus.await_series("count(flashgate_storage_info) == 12").await[0]["value"][0];
    let firing = format!(r#"timestamp(ALERTS{{{SEPARATE}, alertstate="firing"}}) > {seen}"#);
    prometheus.await_series(&format!("count({firing}) >= 3")).await;

    let ever = prometheus.await_series(&format!("count_over_time(ALERTS{{{SEPARATE}}}[1h])")).await;
    let ever =
        ever.iter().map(|it| ["job", "store"].map(|key| it["metric"][key].as_str().unwrap()));
    // Each ledger keeps its own keys in Redis, the name among them.
    let expected = [["own-ledgers", "ledger"], ["own-ledgers", "redis"], ["own-redis", "redis"]];
    assert_eq!(BTreeSet::from_iter(ever), expected.into());
}
