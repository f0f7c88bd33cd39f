#include <boost/algorithm/string/replace.hpp>

#include "cli/deploy.h"
#include "cli/output.h"
#include "config/key_file.h"
#include "config/text.h"

namespace bowhead {
namespace {

constexpr std::string_view kShared = R"(apiVersion: v1
kind: Namespace
metadata:
  name: "{namespace}"
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: bowhead
  namespace: "{namespace}"
data:
{files}---
# Resolves to the validators that are ready.
apiVersion: v1
kind: Service
metadata:
  name: bowhead
  namespace: "{namespace}"
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: bowhead
  ports:
    - name: client
      port: {client}
---
# The committee commits with byzantine + crash validators away. One that is not ready counts too.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: bowhead
  namespace: "{namespace}"
spec:
  minAvailable: {available}
  selector:
    matchLabels:
      app.kubernetes.io/name: bowhead
)";

// A StatefulSet for each validator, so that a pod is given no key but its own.
constexpr std::string_view kValidator = R"(---
apiVersion: v1
kind: Service
metadata:
  name: {service}
  namespace: "{namespace}"
spec:
  # No validator becomes ready until it reaches its peers.
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/instance: {service}
  ports:
    - name: peer
      port: {peer}
    - name: client
      port: {client}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {service}
  namespace: "{namespace}"
spec:
  serviceName: bowhead
  # A second replica would sign with the same key.
  replicas: 1
  # Otherwise one `kubectl apply` would restart every validator at once.
  updateStrategy:
    type: OnDelete
  selector:
    matchLabels:
      app.kubernetes.io/instance: {service}
  template:
    metadata:
      labels:
        app.kubernetes.io/name: bowhead
        app.kubernetes.io/instance: {service}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "{http}"
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels:
                    app.kubernetes.io/name: bowhead
      containers:
        - name: bowhead
          image: {image}
          args: [run, --config, /bowhead/config/node.toml, --log-format, json]
          ports:
            - name: peer
              containerPort: {peer}
            - name: client
              containerPort: {client}
            - name: http
              containerPort: {http}
          resources:
            requests:
              cpu: 500m
              memory: 1Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          startupProbe:
            httpGet:
              path: /healthz
              port: http
            periodSeconds: 5
            failureThreshold: 120
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet:
              path: /readyz
              port: http
            periodSeconds: 5
            timeoutSeconds: 5
          volumeMounts:
            - name: config
              mountPath: /bowhead/config
            - name: keys
              mountPath: /bowhead/keys
            - name: tls
              mountPath: /bowhead/tls
            - name: state
              mountPath: /bowhead/state
      volumes:
        - name: config
          configMap:
            name: bowhead
        - name: keys
          secret:
            secretName: {service}-keys
            defaultMode: 0440
        - name: tls
          secret:
            secretName: bowhead-client-port
            defaultMode: 0440
  volumeClaimTemplates:
    - metadata:
        name: state
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: {volume}Gi
)";

constexpr std::string_view kSecret = R"(---
apiVersion: v1
kind: Secret
metadata:
  name: {}
  namespace: "{}"
stringData:
{})";

// A file as an entry of a ConfigMap or a Secret.
std::string Entry(std::string_view name, std::string_view text) {
  std::string lines = boost::replace_all_copy(std::string(Trim(text)), "\r", "");
  return fmt::format("  {}: |\n    {}\n", name, boost::replace_all_copy(lines, "\n", "\n    "));
}

// Compaction and the window above the floor need room beyond the budget.
uint64_t VolumeGibibytes(uint64_t retain_bytes) { return 2 * (retain_bytes >> 30) + 4; }

}  // namespace

Deployment DeployKubernetes(const Chain& chain, const Containers& containers,
                            const std::string& name_space) {
  if (chain.size() == 1) {
    throw UsageError(
        "a committee of one cannot start on an empty volume, as it has no peer to say what it has "
        "signed: use systemd or compose");
  }
  containers.RequireUnusedKeys("the volumes start empty");
  const auto fill = [&](std::string_view pattern, const auto&... more) {
    return fmt::format(fmt::runtime(pattern), fmt::arg("namespace", name_space),
                       fmt::arg("peer", Containers::kPeerPort),
                       fmt::arg("client", Containers::kClientPort),
                       fmt::arg("http", Containers::kHttpPort), more...);
  };
  std::string manifests =
      fill(kShared, fmt::arg("available", chain.size() - chain.faults().f - chain.faults().c),
           fmt::arg("files", Entry("node.toml", containers.node_file) +
                                 Entry("committee.toml", containers.committee_file)));
  std::string secrets = fmt::format(kSecret, "bowhead-client-port", name_space,
                                    Entry("ca.crt", containers.server.authority) +
                                        Entry("tls.crt", containers.server.certificate) +
                                        Entry("tls.key", containers.server.private_key));
  std::string advice = "  kubectl apply -f bowhead.yaml\n  kubectl create -f secrets.yaml\n";
  for (const ValidatorId id : chain.everyone()) {
    const std::string service = Containers::ServiceName(id);
    manifests += fill(kValidator, fmt::arg("service", service),
                      fmt::arg("image", Json(containers.image).Dump()),
                      fmt::arg("volume", VolumeGibibytes(containers.retain_bytes)));
    if (const auto home = containers.homes.find(id); home != containers.homes.end()) {
      const auto key = [&](const char* name) {
        return Entry(name, ReadSecretFile(home->second / name));
      };
      secrets += fmt::format(kSecret, service + "-keys", name_space,
                             key(kSigningKeyFile) + key(kTlsKeyFile));
    } else {
      advice += fmt::format(
          "  kubectl -n {} create secret generic {}-keys --from-file={} --from-file={}  # by {}, "
          "whose keys are not here\n",
          name_space, service, kSigningKeyFile, kTlsKeyFile, chain.member(id).name);
    }
  }
  advice +=
      "\nsecrets.yaml holds private keys: keep it out of version control.\n"
      "The volumes start empty, so the first start waits for every validator, and none of these\n"
      "keys may have run before.\n";
  return {{{"bowhead.yaml", manifests},
           {"secrets.yaml", secrets, Access::kSecret},
           {"monitoring/alerts.yml", std::string(kAlertRules)},
           {"monitoring/dashboard.json", std::string(kDashboard)}},
          advice};
}

}  // namespace bowhead
