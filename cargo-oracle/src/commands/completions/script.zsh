(( $+functions[compdef] )) || { autoload -Uz compinit && compinit }

# Cargo's own script calls the function of this name.
_cargo-oracle() {
    local -a found
    found=(${(f)"$(cargo-oracle complete -- "${words[1,CURRENT-1]} $PREFIX" 2> /dev/null)"})
    found=("${(@)found/$'\t'/:}")
    if (( $#found )); then _describe 'cargo oracle' found; else compset -P '-*='; _files; fi
}
compdef _cargo-oracle cargo-oracle
(( $+_comps[cargo] )) || compdef _cargo-oracle cargo
