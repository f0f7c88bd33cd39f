#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "cli/deploy.h"
#include "cli/load.h"
#include "config/address.h"

namespace bowhead {
namespace {

constexpr int kPrivilegedPortsEnd = 1024;

constexpr std::string_view kUnit = R"([Unit]
Description=Bowhead validator {name} of chain {chain}
Wants=network-online.target
After=network-online.target
StartLimitIntervalSec=0

[Service]
Type=exec
ExecStart={binary} run --config /var/lib/bowhead/{name}/node.toml
User=bowhead
# Named apart, a disk that is mounted at data/ is waited for, and handed to the user as well.
StateDirectory=bowhead/{name} bowhead/{name}/data
StateDirectoryMode=0700
UMask=0077
# A core dump would hold the signing key.
LimitCORE=0
Restart=on-failure
RestartSec=5
# Status 2 is a wrong configuration, which a restart cannot mend.
RestartPreventExitStatus=2

ProtectSystem=strict
ReadOnlyPaths=/var/lib/bowhead/{name}/node.toml
ReadOnlyPaths=-/var/lib/bowhead/{name}/committee.toml
ReadOnlyPaths=-/var/lib/bowhead/{name}/signing.key -/var/lib/bowhead/{name}/tls.key
CapabilityBoundingSet={capabilities}
AmbientCapabilities={capabilities}
NoNewPrivileges=yes
PrivateDevices=yes
PrivateMounts=yes
PrivateTmp=yes
ProtectClock=yes
ProtectControlGroups=yes
ProtectHome=yes
ProtectHostname=yes
ProtectKernelLogs=yes
ProtectKernelModules=yes
ProtectKernelTunables=yes
ProtectProc=invisible
LockPersonality=yes
MemoryDenyWriteExecute=yes
RemoveIPC=yes
# Name lookups use netlink and Unix sockets.
RestrictAddressFamilies=AF_INET AF_INET6 AF_NETLINK AF_UNIX
RestrictNamespaces=yes
RestrictRealtime=yes
RestrictSUIDSGID=yes
SystemCallArchitectures=native
SystemCallFilter=@system-service
SystemCallFilter=~@privileged
SystemCallErrorNumber=EPERM

[Install]
WantedBy=multi-user.target
)";

constexpr std::string_view kAdvice =
    R"(  sudo install -D -m 644 bowhead.conf /etc/sysusers.d/bowhead.conf && sudo systemd-sysusers
  sudo install -m 644 bowhead-NAME.service /etc/systemd/system/
  sudo systemctl enable --now bowhead-NAME

Run these on each validator's host, once its directory from `bowhead keygen` is at
/var/lib/bowhead/NAME. The files alerts.yml and dashboard.json are for Prometheus and Grafana.
)";

std::string QuoteProgram(const std::string& path) {
  const auto is_barred = [](unsigned char letter) {
    return letter < ' ' || std::string_view("\"'\\$").find(letter) != std::string_view::npos;
  };
  if (!path.starts_with('/') || std::ranges::any_of(path, is_barred)) {
    throw UsageError(
        "--binary must be an absolute path without quotes, \\, $ or control characters");
  }
  return '"' + boost::replace_all_copy(path, "%", "%%") + '"';
}

}  // namespace

Deployment DeploySystemd(const Chain& chain, const std::string& binary) {
  Deployment deployment{{{"bowhead.conf", "u bowhead - \"Bowhead validator\" /var/lib/bowhead\n"},
                         {"alerts.yml", std::string(kAlertRules)},
                         {"dashboard.json", std::string(kDashboard)}},
                        std::string(kAdvice)};
  for (const Member& member : chain.committee().members) {
    const bool privileged = ParseAddress(member.address).port < kPrivilegedPortsEnd;
    deployment.files.push_back(
        {fmt::format("bowhead-{}.service", member.name),
         fmt::format(kUnit, fmt::arg("name", member.name), fmt::arg("chain", ShortChainId(chain)),
                     fmt::arg("binary", QuoteProgram(binary)),
                     fmt::arg("capabilities", privileged ? "CAP_NET_BIND_SERVICE" : ""))});
  }
  return deployment;
}

}  // namespace bowhead
