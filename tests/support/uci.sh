# A scripted UCI engine: argument N is what it does when move N of the game is due.
# It logs its input to `heard` and its process ids to `pids`, in the working folder.
script=$* games=0
echo $$ >> pids

stall() {
    sleep 600 &
    echo $! >> pids
    echo $$ > stalled
    wait
}

word_for() {
    index=$1
    set -- $script
    word= reply=
    if [ "$index" -lt $# ]; then shift "$index"; word=$1 reply=${2-}; fi
}

act() {
    word_for "$played"
    if [ -e gate ] && [ "$games" -gt 3 ]; then stall; fi
    case $word in
        hang) stall ;;
        crash) echo 'out of cheese' >&2; exit 7 ;;
        flood) yes 'info depth 1' ;;
        garbage) printf '\377\376 noise\n\nbestmove \033[31m"]{\377\n' ;;
        late:*) held=${word#late:} ;;
        widen:*) taskset -pc "$(cat all-cores)" $$ > /dev/null; echo "bestmove ${word#widen:}" ;;
        *)
            score=${word#*@}
            [ "$score" = "$word" ] && score=0
            printf 'info depth 3 score cp %s nodes 42\r\n\377\n' "$score"
            echo "bestmove ${word%@*} ponder ${reply%@*}" ;;
    esac
}

while read -r line; do
    echo "$line" >> heard
    set -- $line
    case $1 in
        uci)
            echo 'id name Scripted'
            echo 'option name Threads type spin default 1 min 1 max 8'
            echo 'option name Move Overhead type spin default 10 min 0 max 100'
            echo 'option name Ponder type check default false'
            echo uciok ;;
        isready) echo readyok ;;
        ucinewgame) games=$((games + 1)) ;;
        position)
            case $line in *moves*) set -- ${line#*moves} ;; *) set -- ;; esac
            played=$# ;;
        go) case $line in *ponder*) held=0000 ;; *) act ;; esac ;;
        ponderhit) held=; act ;;
        stop) [ -n "$held" ] && echo "bestmove $held"; held= ;;
        quit) exit ;;
    esac
done
