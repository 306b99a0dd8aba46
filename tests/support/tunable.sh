# A UCI engine whose option Aim is best at 60, and whose other options do nothing. The two sides of
# a game shuffle their knights, learn through a file who is nearer to 60, and agree that this side has won.
aim=30
while read -r line; do
    set -- $line
    case $1 in
        uci)
            echo 'id name Tunable'
            echo 'option name Aim type spin default 30 min 0 max 100'
            echo 'option name Idle <b> type spin default 0 min -50 max 50'
            echo 'option name Loose type spin default 40 min 0 max 30000'
            echo 'option name Endless type spin default 1'
            echo 'option name Scale type spin default 1 min 0.25 max 1.5'
            echo 'option name Ponder type check default false'
            echo uciok ;;
        setoption) [ "$3" = Aim ] && aim=$5 ;;
        isready) echo readyok ;;
        position)
            case $line in *moves*) set -- ${line#*moves} ;; *) set -- ;; esac
            ply=$# ;;
        go)
            [ -e hook ] && . ./hook
            miss=$(((aim - 60) * (aim - 60))) side=$((ply % 2))
            echo $miss > miss$side
            other=$miss
            [ "$ply" -gt 0 ] && read -r other < miss$((1 - side))
            echo "info depth 1 score cp $((1000 * ((other > miss) - (other < miss))))"
            set -- g1f3 g8f6 f3g1 f6g8
            shift $((ply % 4))
            echo "bestmove $1" ;;
        quit) exit ;;
    esac
done
