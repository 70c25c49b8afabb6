# Installs the real programs that test/servers drives, and puts them on PATH. Sourced by .ci/run.

programs=${XDG_CACHE_HOME:-$HOME/.cache}/atomic-ci

as_root() { if ((EUID == 0)); then "$@"; else sudo "$@"; fi; }

install_debian_packages() {
  dpkg -s "$@" >/dev/null 2>&1 && return
  as_root apt-get update -qq && as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@" >/dev/null
}

# install_conda_package <folder> <program> <spec>
install_conda_package() {
  [ -x "$programs/$1/bin/$2" ] || micromamba create -y -q -p "$programs/$1" -c conda-forge "$3"
}

# pi needs a newer Node than the project does, so a wrapper gives it one.
install_pi() {
  [ -x "$programs/bin/pi" ] && return
  install_conda_package node node 'nodejs=22' &&
    npm install --prefix "$programs/pi" --ignore-scripts --loglevel=error @earendil-works/pi-coding-agent@1.11.0 &&
    printf '#!/bin/sh\nexec "%s" "%s" "$@"\n' "$programs/node/bin/node" "$programs/pi/node_modules/.bin/pi" >"$programs/bin/pi" &&
    chmod +x "$programs/bin/pi"
}

install_pi_packages() {
  export PI_PACKAGES=$programs/pi-packages
  mkdir -p "$PI_PACKAGES" &&
    cp test/fixtures/pi-packages/package.json "$PI_PACKAGES" &&
    npm install --prefix "$PI_PACKAGES" --ignore-scripts --legacy-peer-deps --loglevel=error
}

# typescript-language-server drives the TypeScript that is installed beside it.
install_language_servers() {
  [ -x "$programs/gopls/bin/gopls" ] || micromamba create -y -q -p "$programs/gopls" -c conda-forge gopls go-nocgo || return
  [ -x "$programs/language-servers/node_modules/.bin/pyright" ] ||
    npm install --prefix "$programs/language-servers" --ignore-scripts --loglevel=error \
      pyright@1.1.414 typescript-language-server@5.3.0 typescript@5.9.3 || return
  ln -sf "$programs"/gopls/bin/{go,gofmt,gopls} \
    "$programs"/language-servers/node_modules/.bin/{pyright-langserver,typescript-language-server} "$programs/bin/"
}

# Neither Debian nor conda-forge has a C++ runtime for musl. conda-forge's loads there once it is given three symbols.
install_musl_cxx_runtime() {
  export MUSL_CXX_RUNTIME=$programs/musl-cxx
  [ -e "$MUSL_CXX_RUNTIME/ld-linux-x86-64.so.2" ] && return
  micromamba create -y -q -p "$programs/cxx" -c conda-forge libstdcxx libgcc &&
    mkdir -p "$MUSL_CXX_RUNTIME" &&
    cp -L "$programs"/cxx/lib/{libstdc++.so.6,libgcc_s.so.1} "$MUSL_CXX_RUNTIME" &&
    echo 'int __cpu_model[4]; void __cpu_indicator_init(void) {} void __strftime_l(void) { __builtin_trap(); }' |
    gcc -shared -fPIC -nostdlib -x c - -o "$MUSL_CXX_RUNTIME/ld-linux-x86-64.so.2"
}

mkdir -p "$programs/bin" &&
  install_debian_packages bubblewrap busybox chromium clangd curl fish gcc musl openssl postgresql shellcheck socat zsh &&
  install_conda_package llama llama-server 'llama.cpp=*=cpu*' &&
  install_conda_package actionlint actionlint actionlint &&
  ln -sf "$programs/llama/bin/llama-server" "$programs/actionlint/bin/actionlint" "$programs/bin/" &&
  install_musl_cxx_runtime &&
  install_language_servers &&
  install_pi &&
  install_pi_packages &&
  export PATH="$programs/bin:$PATH"
