# A scripted XBoard engine: argument N is the line that it prints when move N of the game is due.
# It logs its input to `heard`, in the working folder.
answer() {
    shift "$played"
    echo '4 100002 1 77 some line'
    echo 'Illegal move: post'
    echo "$1"
    played=$((played + 1))
}

while read -r line; do
    echo "$line" >> heard
    case $line in
        protover*)
            echo 'feature done=0 myname="Old Timer" ping=1 setboard=1 usermove=1 san=1 memory=1'
            echo 'feature option="Own Book -check 1" unheard=1 done=1' ;;
        new) played=0 ;;
        force) thinking= ;;
        ping*) echo "pong ${line#ping }" ;;
        usermove*) played=$((played + 1)); [ -n "$thinking" ] && answer "$@" ;;
        go) thinking=yes; answer "$@" ;;
        quit) exit ;;
    esac
done
