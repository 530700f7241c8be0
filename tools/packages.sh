# shellcheck shell=bash
# The Debian packages that each of ./dev's jobs needs.

declare -rA packages=(
  [build]="g++ cmake ninja-build ccache pkg-config libarchive-dev libboost1.81-dev libcctz-dev
    libcli11-dev libcurl4-openssl-dev libexpected-dev libfmt-dev libprotozero-dev libsimdjson-dev
    libssl-dev libyaml-dev nlohmann-json3-dev prometheus-cpp-dev
    libbz2-dev liblzma-dev libzstd-dev nettle-dev tzdata zlib1g-dev"
  [unit]="libgmock-dev libgtest-dev librapidcheck-dev mold python3"
  [fuzz]="clang libclang-rt-14-dev python3"
  [lab]="busybox-static ca-certificates containerd containernetworking-plugins iproute2 iptables
    nftables openssl python3 runc"
  [e2e]="chromium chromium-driver curl fonts-dejavu-core haproxy jq man-db procps prometheus
    python3-jsonschema python3-pytest python3-selenium python3-yaml zsh zstd"
  [bench]="curl jq python3 time"
  [lint]="clang-format clang-tidy flake8 mypy python3 shellcheck"
  [package]="binutils dpkg-dev file gcc libc6-dev python3"
)

# need JOB...: installs what is missing, through sudo if this is not root.
need() {
  local job package missing=() as_root=()
  for job in "$@"; do
    for package in ${packages[$job]}; do
      [ "$(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] ||
        missing+=("$package")
    done
  done
  [ ${#missing[@]} != 0 ] || return 0
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  echo "dev: installing ${missing[*]}" >&2
  "${as_root[@]}" tools/install-packages "${missing[@]}" && return
  echo "dev: could not install them. As root, run: apt-get install ${missing[*]}" >&2
  exit 1
}
