#!/usr/bin/env bash
# Installs what the `aarch64` and `windows` test steps need, on x86-64 Debian 12, as root. It needs micromamba.
set -euo pipefail
tools=$(realpath -m "$(dirname "$0")/../target/tools")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

apt-get update -qq
apt-get install -qq --no-install-recommends qemu-user g++-aarch64-linux-gnu g++-mingw-w64-x86-64-win32 wine wine64 clang >/dev/null

# A Rust with the other targets' standard libraries, for machines whose rustup cannot add them.
rust=$tools/cross-rust
if [ ! -d "$rust" ]; then
    micromamba create -qy -p "$rust" -c conda-forge rust{,-src,-std-aarch64-unknown-linux-gnu,-std-x86_64-pc-windows-msvc}=1.94.0
fi

# conda-forge has no standard library for MinGW, so it is compiled from its source.
windows=x86_64-pc-windows-gnu
libraries=$rust/lib/rustlib/$windows/lib
if ! compgen -G "$libraries/libstd-*" >/dev/null; then (
    export PATH=$rust/bin:$PATH RUSTC_BOOTSTRAP=1
    cd "$scratch" && cargo init --quiet --lib --name empty --vcs none
    cargo build --quiet --release -Zbuild-std --target $windows --target-dir target
    mkdir -p "$libraries"
    for object in rsbegin rsend; do
        rustc --target $windows --emit=obj -o "$libraries/$object.o" "$rust/lib/rustlib/src/rust/library/rtstartup/$object.rs"
    done
    rm target/$windows/release/deps/libempty*
    cp target/$windows/release/deps/*.{rlib,rmeta} "$libraries"
) fi

# Python and NumPy for Arm, which replay NPP's recordings there.
python=$tools/aarch64-python
if [ ! -d "$python" ]; then
    mkdir -p "$scratch"/{lists,archives}/partial "$scratch/python" && touch "$scratch/status"
    arm=(-qq -oAPT::Architecture{,s}=arm64 -oDir::State::{Lists="$scratch/lists",Status="$scratch/status"} -oDir::Cache="$scratch"
        -oDir::Cache::Archives="$scratch/archives" -oAPT::Sandbox::User=root)
    apt-get "${arm[@]}" update
    apt-get "${arm[@]}" install --download-only --no-install-recommends python3 libstdc++6 >/dev/null
    for package in "$scratch"/archives/*.deb; do dpkg -x "$package" "$scratch/python"; done
    python3 -m pip install --quiet --root-user-action=ignore --only-binary=:all: --platform manylinux_2_28_aarch64 \
        --python-version 3.11 --target "$scratch/python/usr/lib/python3/dist-packages" 'numpy>=2'
    mv "$scratch/python" "$python"
fi
