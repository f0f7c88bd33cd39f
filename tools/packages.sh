# shellcheck shell=bash disable=SC2034
# What Bowhead needs on Debian 12, and how to install it. Sourced by ./dev and .ci/run.

build_packages=(
  g++ cmake ninja-build pkg-config ccache mold
  libboost1.81-dev libcli11-dev libfmt-dev libspdlog-dev libtomlplusplus-dev nlohmann-json3-dev
  libssl-dev libsodium-dev librocksdb-dev prometheus-cpp-dev
  libgrpc++-dev libprotobuf-dev protobuf-compiler
)
deb_packages=(dpkg-dev file)
test_packages=(
  libgtest-dev libgmock-dev libbenchmark-dev
  python3-pytest python3-grpcio python3-grpc-tools python3-pkg-resources python3-protobuf python3-yaml
  iproute2 procps "${deb_packages[@]}"
)
lint_packages=(git clang-format-19 mypy)
# These bring services with them, so only CI installs them. A test that lacks one is skipped.
ci_packages=(prometheus systemd systemd-container)

tools_prefix=${XDG_CACHE_HOME:-$HOME/.cache}/bowhead/tools

install_packages() {
  if ! grep -qsx 'VERSION_CODENAME=bookworm' /etc/os-release; then
    echo "This is not Debian 12, so nothing is installed. Its packages would be: $*" >&2
    return
  fi
  local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q)
  for package; do
    installed "$package" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  if ! installed libboost1.81-dev && installed libboost1.74-dev; then
    echo "libboost1.81-dev replaces libboost-dev (1.74): Debian allows only one of them." >&2
  fi
  echo "Installing ${missing[*]}" >&2
  "${apt[@]}" update >&2
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >&2
}

installed() {
  [[ $(dpkg-query -W -f '${db:Status-Status} ' "$1" 2>/dev/null) =~ (^| )installed ]]
}

# The conda-forge packages of a program, where they are not named after it.
declare -A tool_packages=([clang-tidy-22]='clang-tools=22 clang-22')

# Puts programs that Debian 12 lacks on the PATH, from conda-forge.
install_tools() {
  local tool packages
  for tool; do
    PATH+=":$tools_prefix/$tool/bin"
    command -v "$tool" >/dev/null && continue
    if ! command -v micromamba >/dev/null; then
      echo "Install $tool, or micromamba, which would fetch it from conda-forge." >&2
      return 1
    fi
    read -ra packages <<<"${tool_packages[$tool]:-$tool}"
    micromamba create -q -y -p "$tools_prefix/$tool" --override-channels -c conda-forge \
      "${packages[@]}" >&2
  done
}
