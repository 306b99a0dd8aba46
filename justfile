set positional-arguments

static_target := "x86_64-unknown-linux-musl"

# List the recipes
default:
    @just --list

# Run every test
test:
    cargo test --workspace

# Check formatting and lints
lint:
    cargo fmt --all --check
    cargo clippy --workspace --all-targets -- -D warnings

# Run the criterion benchmarks; an argument filters them by name
bench *arguments:
    cargo bench -p slopfish-benchmarks --bench engine -- "$@"

# Sweep 1 to 1024 threads, draw the curve and save the default
tune *arguments:
    cargo run --release -- tune "$@"

# Compare the speed with Fairy-Stockfish's, interleaved on one core
speed:
    cargo build --release
    rm -rf runs/speed
    target/release/slopfish compare --movetime 200 --precision 2% --positions scripts/middlegames.epd --out runs/speed \
        --engine cmd=fairy-stockfish option.VariantPath=arbiter/peers/capture.ini option.UCI_Variant=capture \
        --engine cmd=target/release/slopfish option.Threads=1

# Make a folder to upload: a static x86-64 engine, run.sh with the tuned thread count, and verify.sh
contest folder="contest":
    @test -d "$("${RUSTC:-rustc}" --print target-libdir --target {{ static_target }})" || { \
        echo "error: a static engine needs Rust's library for musl; run: rustup target add {{ static_target }}" >&2; \
        exit 2; }
    CARGO_PROFILE_RELEASE_STRIP=debuginfo \
        cargo build --release --no-default-features --target {{ static_target }} --target-dir target/lean
    scripts/contest.sh target/lean/{{ static_target }}/release/slopfish "$1"

# Draw target/flame/flame.svg; the arguments go to `slopfish profile`
flame *arguments:
    rm -rf target/flame
    cargo run --release -- profile --out target/flame "$@"

# Check the hardware counters, and profiling without perf events, in an emulated ARM machine
emulated:
    scripts/emulated/run.sh

# Test NEON under emulation, and compile for ARM Linux, macOS and Windows
cross:
    scripts/cross.sh
    cargo clippy --workspace --target aarch64-unknown-linux-gnu -- -D warnings

# Train the embedded network further; later arguments go to scripts/network.sh
network folder="runs/network" *arguments:
    cargo build --release
    scripts/network.sh "$@"

# Measure what each piece of chess reasoning costs under the rule
ablation games="200" nodes="5000":
    scripts/ablation.sh runs/ablation "$1" "$2"

# Measure results/ anew on an otherwise idle machine; arguments name the parts to run
results *parts:
    cargo build --release
    scripts/results.sh "$@"

# Fuzz each parser for some seconds; needs `cargo install cargo-fuzz`
fuzz seconds="180":
    for target in fen uci xboard engine_output network book lists settings runs; do \
        mkdir -p fuzz/corpus/$target; \
        cargo fuzz run --features libfuzzer --sanitizer none --debug-assertions $target fuzz/corpus/$target fuzz/seeds/$target \
            -- -max_total_time="$1" -timeout=20 || exit; \
    done
