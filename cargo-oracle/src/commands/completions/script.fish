function __cargo_oracle
    set -l line (commandline --current-process --cut-at-cursor | string collect)
    string match --quiet --regex '^\s*\S*cargo(\s+[+-]\S+)*[\s-]+oracle\s' -- $line
    and cargo-oracle complete -- $line 2>/dev/null
end
complete -c cargo -c cargo-oracle -n '__cargo_oracle >/dev/null' --no-files -a '(__cargo_oracle)'
