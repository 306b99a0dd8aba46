#!/usr/bin/env bash
# Runs the lab as an ordinary user in an emulated ARM machine, which has hardware counters, sibling
# threads and Debian's refusal of perf events, and checks what the lab finds there.
# It needs Debian's qemu-system-arm, gcc-aarch64-linux-gnu, libc6-dev-arm64-cross, cpio and python3.
set -euo pipefail
cd "$(dirname "$0")/../.."
declare -r arm=aarch64-unknown-linux-gnu folder=$PWD/target/emulated
declare -r packages=$folder/packages root=$folder/root

# apt keeps these lists apart from the system's, so it needs no root and installs nothing.
fetch_packages() {
    local -ra options=(-qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
        -o "Dir::State::Lists=$folder/lists" -o "Dir::Cache=$folder/cache" -o Dir::State::Status=/dev/null)
    mkdir -p "$folder"/{lists/partial,cache,debs}
    apt-get "${options[@]}" update
    local kernel package
    kernel=$(apt-cache "${options[@]}" depends linux-image-cloud-arm64 | awk '/Depends:/ && !seen++ { print $2 }')
    (cd "$folder/debs" && apt-get "${options[@]}" download "$kernel" busybox-static)
    for package in "$folder"/debs/*.deb; do dpkg-deb --extract "$package" "$packages.part"; done
    mv "$packages.part" "$packages"
}

[[ -d $packages ]] || fetch_packages
rustup target add "$arm"
CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc cargo build --locked --target "$arm"

rm -rf "$root"
mkdir -p "$root"/{bin,dev,etc,lib,proc,sys,tmp}
aarch64-linux-gnu-strip -o "$root/bin/slopfish" "target/$arm/debug/slopfish"
aarch64-linux-gnu-gcc -O2 -o "$root/bin/loop" scripts/emulated/loop.c
cp /usr/aarch64-linux-gnu/lib/{ld-linux-aarch64.so.1,libc.so.6,libm.so.6,libgcc_s.so.1} "$root/lib"
cp "$(find "$packages" -type f -path '*/bin/busybox')" "$root/bin"
install scripts/emulated/init.sh "$root/init"
chmod -R a+rX "$root"
(cd "$root" && find . | cpio --quiet --create --format=newc --owner=0:0) >"$folder/initrd"

# With -icount, the counters count, and time passes at one nanosecond an instruction.
timeout --foreground 30m qemu-system-aarch64 -M virt -cpu cortex-a72,pmu=on -smp 4,cores=2,threads=2 -m 1024 \
    -icount shift=0,sleep=off -nic none -nographic -no-reboot -kernel "$packages"/boot/vmlinuz-* \
    -initrd "$folder/initrd" -append 'console=ttyAMA0 quiet panic=-1' </dev/null |
    tee "$folder/console.txt" | grep --line-buffered -v '^SUMMARY'
python3 scripts/emulated/check.py "$folder/console.txt"
