# Completion of hedgerow for bash. The command says what may come next; otherwise it is a file.
# shellcheck shell=bash

_hedgerow() {
    # COMP_WORDS would split a word at "=" and ":".
    local line=${COMP_LINE:0:COMP_POINT} words word
    read -ra words <<<"$line"
    [[ $line != *[[:space:]] ]] || words+=("")
    COMPREPLY=()
    while read -r word; do
        [[ $word != "$2"* ]] || COMPREPLY+=("$word")
    done < <("${1/#\~\//$HOME/}" --complete "${words[@]:1}" 2>/dev/null)
}

complete -o default -F _hedgerow hedgerow
