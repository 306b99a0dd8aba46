# Shared by the measuring scripts: talking to UCI engines, and the interval of a ratio.
export LC_ALL=C

declare -A to_engine from_engine engine_pid
declare -i nodes=0 nps=0

start() { # NAME COMMAND...
    local -r name=$1 pipes=$(mktemp -d)
    local -i input output
    mkfifo "$pipes/in" "$pipes/out"
    "${@:2}" <"$pipes/in" >"$pipes/out" &
    engine_pid[$name]=$!
    exec {input}>"$pipes/in" {output}<"$pipes/out"
    to_engine[$name]=$input from_engine[$name]=$output
    rm -r "$pipes"
}

send() { # NAME LINE...
    printf '%s\n' "${@:2}" >&"${to_engine[$1]}"
}

await() { # NAME START: reads up to a line that starts so, and keeps the last `nodes` and `nps`.
    local line
    while read -r -t 120 line <&"${from_engine[$1]}"; do
        [[ $line =~ \ nodes\ ([0-9]+) ]] && nodes=${BASH_REMATCH[1]}
        [[ $line =~ \ nps\ ([0-9]+) ]] && nps=${BASH_REMATCH[1]}
        [[ $line == "$2"* ]] && return
    done
    echo "$1 did not answer with $2" >&2
    exit 2
}

prepare() { # NAME POSITION
    send "$1" ucinewgame "position $2" isready
    await "$1" readyok
}

timed_search() { # NAME MILLISECONDS: prints the nodes per second, by this script's clock.
    local -ri began=${EPOCHREALTIME/./}
    send "$1" "go movetime $2"
    await "$1" bestmove
    echo $((nodes * 1000000 / (${EPOCHREALTIME/./} - began)))
}

# TOP BOTTOM: reads pairs of lines "arm nps", and prints the geometric mean of TOP over BOTTOM.
# The interval is Student's on the log ratios; the quantile is its Cornish-Fisher series.
ratio() {
    awk -v top="$1" -v bottom="$2" '
        { nps[$1] = $2; total[$1] += $2 }
        NR % 2 == 0 { x = log(nps[top] / nps[bottom]); n++; sum += x; squares += x * x }
        END {
            mean = sum / n; df = n - 1
            t = 1.96 + 2.3723 / df + 2.8225 / df ^ 2 + 2.5558 / df ^ 3
            half = t * sqrt((squares - n * mean * mean) / df / n)
            printf "nps %s / %s: %.4f (95%%: %.4f to %.4f; %d pairs; means %d and %d)\n", top, bottom,
                exp(mean), exp(mean - half), exp(mean + half), n, total[top] / n, total[bottom] / n
        }'
}
