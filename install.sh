#!/bin/sh
# Installs atomic:  sh install.sh [version]
#
#   ATOMIC_INSTALL_DIR    where the program goes, by default ~/.local/bin
#   ATOMIC_RELEASES_URL   where releases are published; a release's own copy of this script knows

set -eu

published_at=''

fail() {
  printf 'install.sh: %s\n' "$*" >&2
  exit 1
}

has() {
  command -v "$1" >/dev/null 2>&1
}

system_name() {
  case $(uname -s) in
    Linux) echo linux ;;
    Darwin) echo darwin ;;
    MINGW* | MSYS* | CYGWIN*) echo windows ;;
    *) fail "there is no binary for $(uname -s). Install the npm package instead." ;;
  esac
}

processor_name() {
  case $(uname -m) in
    aarch64 | arm64) echo arm64 ;;
    # A shell under Rosetta says x86_64 on an Arm Mac.
    x86_64 | amd64) if [ "$(sysctl -n sysctl.proc_translated 2>/dev/null)" = 1 ]; then echo arm64; else echo x64; fi ;;
    *) fail "there is no binary for $(uname -m) processors." ;;
  esac
}

choose_target() {
  [ "$(uname -o 2>/dev/null)" != Android ] || fail "there is no binary for Android. In Termux, install the npm package instead."
  system=$(system_name)
  processor=$(processor_name)
  target=$system-$processor
  program=atomic
  case $system in
    linux) if [ -f /etc/alpine-release ] || ldd --version 2>&1 | grep -qi musl; then target=$target-musl; fi ;;
    windows) program=atomic.exe ;;
  esac
}

# download <url> <file>
download() {
  if has curl; then
    curl -fsSL -o "$2" "$1"
  elif has wget; then
    wget -q -O "$2" "$1"
  else
    fail "neither curl nor wget was found. Install one of them."
  fi || fail "could not download $1. Check the network and the version."
}

sha256() {
  if has sha256sum; then
    sha256sum
  elif has shasum; then
    shasum -a 256
  else
    fail "neither sha256sum nor shasum was found. Install one of them."
  fi
}

choose_version() {
  version=${1#v}
  if [ -z "$version" ]; then
    download "$releases/latest/download/version.txt" "$work/version.txt"
    version=$(tr -d ' \r\n' <"$work/version.txt")
  fi
  case $version in
    '' | [!0-9]* | *[!0-9A-Za-z.-]*) fail "no version number, such as 1.2.3, was given or found at $releases." ;;
  esac
}

fetch_program() {
  archive=atomic-$target.tar.gz
  download "$releases/download/v$version/SHA256SUMS" "$work/sums"
  expected=$(tr -d '*\r' <"$work/sums" | awk -v name="$archive" '$2 == name { print tolower($1) }')
  [ -n "$expected" ] || fail "release $version has no $archive."
  echo "Downloading atomic $version for $target..."
  download "$releases/download/v$version/$archive" "$work/archive"
  actual=$(sha256 <"$work/archive")
  [ "${actual%% *}" = "$expected" ] || fail "$archive does not match its checksum, so nothing was installed. Try again."
  (cd "$work" && tar -xzf archive "$program") || fail "could not unpack $archive into $directory."
}

try_program() {
  answer=$("$work/$program" --version 2>&1 </dev/null) && [ "$answer" = "$version" ] && return
  case $target:$answer in
    *-musl:*libstdc++* | *-musl:*libgcc*)
      fail "atomic needs the C++ runtime, so nothing was installed. On Alpine, run this and try again:
  apk add libstdc++ libgcc"
      ;;
    *) fail "atomic $version does not run here, so nothing was installed. Asked for its version: $answer" ;;
  esac
}

report() {
  echo "Installed atomic $version as $directory/$program"
  found=$(command -v atomic || true)
  case :$PATH: in
    *:"$directory":* | *:"$directory"/:*)
      cmp -s "$found" "$directory/$program" || echo "$found comes before it on your PATH. Remove that one, or reorder PATH."
      ;;
    *) echo "Add it to your PATH, in your shell's start-up file:  export PATH=\"$directory:\$PATH\"" ;;
  esac
}

main() {
  releases=${ATOMIC_RELEASES_URL:-$published_at}
  releases=${releases%/}
  [ -n "$releases" ] || fail "set ATOMIC_RELEASES_URL to where the releases are published."
  choose_target

  directory=${ATOMIC_INSTALL_DIR:-$HOME/.local/bin}
  # Beside its destination, the program arrives by one rename, and is tried where it will run: /tmp may be noexec.
  { mkdir -p "$directory" && directory=$(CDPATH='' cd "$directory" && pwd) && work=$(mktemp -d "$directory/.atomic-install-XXXXXX"); } ||
    fail "cannot write to $directory. Set ATOMIC_INSTALL_DIR to a folder of yours."
  trap 'rm -rf "$work"' EXIT
  trap 'exit 1' HUP INT TERM
  [ ! -d "$directory/$program" ] || fail "$directory/$program is a folder. Move it, or set ATOMIC_INSTALL_DIR."

  choose_version "${1:-}"
  fetch_program
  try_program
  mv -f "$work/$program" "$directory/$program"
  report
}

# On the last line, so that a download that was cut short does nothing.
main "$@"
