# Cargo's script passes a subcommand on only with bash-completion 2.12 or later. So this one takes
# over `cargo`, and passes everything else on to cargo's.
complete -p cargo &> /dev/null || _comp_load cargo &> /dev/null || __load_completion cargo &> /dev/null || true
if [[ $(complete -p cargo 2> /dev/null) =~ -F\ ([^ ]+) && ${BASH_REMATCH[1]} != _cargo_oracle ]]; then
    _cargo_oracle_others=${BASH_REMATCH[1]}
fi

_cargo_oracle() {
    local line=${COMP_LINE:0:COMP_POINT} ours='^[^ ]*(cargo( +[+-][^ ]+)* +)?oracle ' word rest
    COMPREPLY=()
    if [[ $line =~ $ours ]]; then
        while IFS=$'\t' read -r word rest; do
            # To bash, a word starts after `=`.
            COMPREPLY+=("${word#*=}")
        done < <(cargo-oracle complete -- "$line" 2> /dev/null)
    elif [[ -n ${_cargo_oracle_others-} ]]; then
        "$_cargo_oracle_others" "$@"
    fi
}
complete -o default -F _cargo_oracle cargo cargo-oracle
