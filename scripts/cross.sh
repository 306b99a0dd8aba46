#!/usr/bin/env bash
# Tests the NEON code under emulation, and compiles the engine for macOS and Windows.
# It needs Debian's qemu-user, gcc-aarch64-linux-gnu and libc6-dev-arm64-cross.
set -euo pipefail
cd "$(dirname "$0")/.."
declare -r arm=aarch64-unknown-linux-gnu mac=aarch64-apple-darwin windows=x86_64-pc-windows-gnu
rustup target add "$arm" "$mac" "$windows"

CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc \
    CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER="qemu-aarch64 -L /usr/aarch64-linux-gnu" \
    RUSTFLAGS="--cfg emulated" cargo test --locked --config profile.dev.package.slopfish-engine.debug=false \
    -p slopfish-engine --test internals --target "$arm"
cargo clippy --locked --target "$mac" -- -D warnings
cargo clippy --locked --target "$windows" -- -D warnings
