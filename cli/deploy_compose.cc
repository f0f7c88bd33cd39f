#include <unistd.h>

#include <boost/algorithm/string/replace.hpp>

#include "cli/deploy.h"
#include "cli/genesis.h"
#include "cli/load.h"
#include "cli/output.h"
#include "config/node_file.h"

namespace bowhead {
namespace {

// The validator's own directory holds the store, so its lock also keeps out a `bowhead run` on the
// host, and `docker compose down -v` loses nothing.
constexpr std::string_view kValidator = R"(  {service}:
    image: {image}
    command: [run, --config, /bowhead/config/node.toml]
    user: "{user}:{group}"
    restart: unless-stopped
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    ulimits:
      core: 0
    ports:
      - "127.0.0.1:{host_client}:{client}"
      - "127.0.0.1:{host_http}:{http}"
    volumes:
      - ./config:/bowhead/config:ro
      - ./server:/bowhead/tls:ro
      - type: bind
        source: {home}
        target: /bowhead/keys
        read_only: true
      - type: bind
        source: {home}
        target: /bowhead/state
    healthcheck:
      test: [CMD, curl, -fsS, --noproxy, "*", "http://127.0.0.1:{http}/healthz"]
      interval: 5s
      start_period: 1m
)";

constexpr std::string_view kMonitoring = R"(  prometheus:
    image: prom/prometheus:v2.53.0
    restart: unless-stopped
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus:/etc/prometheus:ro
      - prometheus:/prometheus
  grafana:
    image: grafana/grafana:11.1.0
    restart: unless-stopped
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/provisioning/dashboards/bowhead.json
    volumes:
      - ./grafana:/etc/grafana/provisioning:ro
volumes:
  prometheus:
)";

constexpr std::string_view kPrometheus = R"(global:
  scrape_interval: 5s
  evaluation_interval: 5s
rule_files: [alerts.yml]
scrape_configs:
  - job_name: bowhead
    static_configs:
      - targets:
)";

constexpr std::string_view kGrafanaSource = R"(apiVersion: 1
datasources:
  - name: Prometheus
    type: prometheus
    url: http://prometheus:9090
    isDefault: true
    jsonData:
      timeInterval: 5s
)";

constexpr std::string_view kGrafanaDashboards = R"(apiVersion: 1
providers:
  - name: bowhead
    options:
      path: /etc/grafana/provisioning/dashboards
)";

constexpr std::string_view kAdvice = R"(  docker compose up -d --wait
  bowhead status --node localhost:{} --tls client

Grafana is then at http://localhost:3000. The stores stay in the validators' own directories.
)";

// JSON is YAML, and Compose reads $$ as $.
std::string Quote(const std::string& text) {
  return Json(boost::replace_all_copy(text, "$", "$$")).Dump();
}

}  // namespace

Deployment DeployCompose(const Chain& chain, const Containers& containers, int base_port) {
  CheckBasePort(base_port, chain.size());
  if (!containers.HasStore()) containers.RequireUnusedKeys("no validator has its store in data/");
  std::string compose = fmt::format("name: bowhead-{:.8}\nservices:\n", ShortChainId(chain));
  std::string prometheus(kPrometheus);
  for (const ValidatorId id : chain.everyone()) {
    if (!containers.homes.contains(id)) {
      throw UsageError(
          "the keys of {} were not found, and Compose runs every validator on this host: point "
          "--keys at the directory that holds their directories",
          chain.member(id).name);
    }
    const std::string service = Containers::ServiceName(id);
    const int port = base_port + kPortsPerValidator * id.value;
    compose += fmt::format(
        kValidator, fmt::arg("service", service), fmt::arg("image", Quote(containers.image)),
        fmt::arg("user", geteuid()), fmt::arg("group", getegid()),
        fmt::arg("host_client", port + kClientPortOffset),
        fmt::arg("client", Containers::kClientPort), fmt::arg("host_http", port + kHttpPortOffset),
        fmt::arg("http", Containers::kHttpPort), fmt::arg("home", Quote(containers.homes.at(id))));
    prometheus += fmt::format("          - {}:{}\n", service, Containers::kHttpPort);
  }
  return {{{"compose.yaml", compose + std::string(kMonitoring)},
           {"config/committee.toml", containers.committee_file},
           {"config/node.toml", containers.node_file},
           {"server/ca.crt", containers.server.authority},
           {"server/tls.crt", containers.server.certificate},
           {"server/tls.key", containers.server.private_key, Access::kSecret},
           {"prometheus/prometheus.yml", prometheus},
           {"prometheus/alerts.yml", std::string(kAlertRules)},
           {"grafana/datasources/prometheus.yml", std::string(kGrafanaSource)},
           {"grafana/dashboards/bowhead.yml", std::string(kGrafanaDashboards)},
           {"grafana/dashboards/bowhead.json", std::string(kDashboard)}},
          fmt::format(kAdvice, base_port + kClientPortOffset)};
}

}  // namespace bowhead
