# shellcheck shell=bash
# Completion of pairtile's commands, options and choices, which it reads from the help. Anything else is a file's name.
_pairtile() {
    local program=$1 word=$2 previous=$3 candidates
    if ((COMP_CWORD == 1)); then
        candidates="$("$program" --help 2>/dev/null | sed -n 's/^  \([a-z]\+\) .*/\1/p') --help --version"
    else
        candidates=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null | awk -v word="$word" -v previous="$previous" '
            word ~ /^-/ && /^  --/ { print $1 }
            word !~ /^-/ && /^  --/ && $1 == previous && $2 ~ /\|/ { gsub(/\|/, " ", $2); print $2 }')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$candidates" -- "$word")
}
complete -o default -F _pairtile pairtile
