#compdef hedgerow
# Completion of hedgerow for zsh. The command says what may come next; otherwise it is a file.

local -a found
found=(${(f)"$(${~words[1]} --complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
compset -P '--[^=]#='
compadd -a found || _files
