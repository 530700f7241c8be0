# shellcheck shell=bash
# shellcheck disable=SC2034 # The scripts that read this file use these.
# The Debian packages that each of ./dev's jobs needs.

readonly header_libraries=(libboost1.81-dev libcli11-dev libexpected-dev libprotozero-dev
  nlohmann-json3-dev)
readonly libraries=(libarchive-dev libbz2-dev libcctz-dev libcurl4-openssl-dev libfmt-dev
  liblzma-dev libsimdjson-dev libssl-dev libyaml-dev libzstd-dev nettle-dev prometheus-cpp-dev
  zlib1g-dev)
readonly test_libraries=(libgmock-dev libgtest-dev librapidcheck-dev)
# In place of `libraries` on macOS, from conda-forge.
readonly macos_libraries=(bzip2 libarchive libcurl libiconv liblzma-devel openssl yaml zlib zstd)

declare -rA packages=(
  [build]="g++ cmake ninja-build ccache pkg-config tzdata ${header_libraries[*]} ${libraries[*]}"
  [unit]="clang libclang-rt-14-dev mold python3 ${test_libraries[*]}"
  [lab]="busybox-static ca-certificates containerd containernetworking-plugins iproute2 iptables
    nftables openssl python3 runc"
  [e2e]="chromium chromium-driver curl fonts-dejavu-core haproxy jq man-db procps prometheus
    python3-jsonschema python3-pytest python3-selenium python3-yaml zsh zstd"
  [bench]="curl jq python3 time"
  [lint]="clang-format clang-tidy flake8 mypy python3 shellcheck"
  [package]="binutils dpkg-dev file gcc libc6-dev python3"
  [cross]="g++-aarch64-linux-gnu llvm proot qemu-user"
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
