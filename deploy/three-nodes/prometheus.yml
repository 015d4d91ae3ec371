# /etc/prometheus/prometheus.yml, with deploy/alerts.yml beside it.

global:
  scrape_interval: 5s
  evaluation_interval: 5s

rule_files:
  - alerts.yml

scrape_configs:
  # One job for each installation: the alerts compare the nodes of a job.
  - job_name: flashgate
    static_configs:
      - targets: ["10.0.0.1:9090", "10.0.0.2:9090", "10.0.0.3:9090"]
