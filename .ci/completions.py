#!/usr/bin/env python3
"""Tries the completions of the `cargo-oracle` on PATH in real shells.

    .ci/completions.py [SHELL…]    bash, zsh, fish or pwsh; by default all four

bash and zsh get a Tab on a terminal, both with and without cargo's own completions. For those,
bash needs the package bash-completion.
"""

from __future__ import annotations

import os
import pty
import re
import select
import subprocess
import sys
import tempfile

# What is typed, and the word that Tab makes of its end.
OURS = {
    "cargo oracle mut": "mutants",
    "cargo oracle mutants --write": "--write-tests",
    "cargo oracle check --level th": "thorough",
    "cargo oracle run --format=sa": "--format=sarif",
    "cargo oracle run -p de": "demo",
    "cargo oracle report Cargo.t": "Cargo.toml",
    "cargo-oracle critique set": "settle",
}
CARGOS = {"cargo build --rele": "--release"}
# Whether cargo's own completions are loaded.
HAS_CARGOS = {"bash": [False, True], "zsh": [False, True], "fish": [True], "pwsh": [False]}
BASH_COMPLETION = "/usr/share/bash-completion/bash_completion"


def output(*command: str) -> str:
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE).stdout


def press_tab(shell: list[str], setup: str, line: str) -> str:
    """Completes the line, puts `echo` before it, and gives the last word that this prints."""
    child, terminal = pty.fork()
    if child == 0:
        os.execvp(shell[0], shell)

    def wait_for(pattern: str) -> str:
        seen = ""
        while not re.search(pattern, seen):
            if not select.select([terminal], [], [], 30)[0]:
                sys.exit(f"{shell[0]} is stuck at:\n{seen}")
            seen += os.read(terminal, 4096).decode(errors="replace")
        return str(re.findall(pattern, seen)[0])

    os.write(terminal, f"{setup}; PS1=ready$((1+1))\n".encode())
    wait_for("ready2")
    os.write(terminal, f"{line}\t\x05 end$((1+1))\x01echo \n".encode())
    word = wait_for(r"(\S+) end2")
    os.close(terminal)
    os.waitpid(child, 0)
    return word


def complete(shell: str, has_cargos: bool, line: str) -> str:
    sysroot = output("rustc", "--print", "sysroot").strip()
    load = f'eval "$(cargo oracle completions {shell})"'
    if shell == "bash":
        cargos = f". {BASH_COMPLETION}; . '{sysroot}/etc/bash_completion.d/cargo'; {load}; "
        return press_tab(["bash", "--norc"], cargos * has_cargos + load, line)
    if shell == "zsh":
        cargos = f"fpath+=('{sysroot}/share/zsh/site-functions'); autoload compinit; compinit -u; "
        return press_tab(["zsh", "-f"], "bindkey -e; " + cargos * has_cargos + load, line)
    if shell == "fish":
        script = "cargo oracle completions fish | source; complete -C $argv[1] | cut -f1 | uniq"
        return output("fish", "-c", script, line).strip()
    load = "cargo oracle completions powershell | Out-String | Invoke-Expression"
    script = f"{load}; (TabExpansion2 '{line}' {len(line)}).CompletionMatches.ListItemText"
    return output(shell, "-NoProfile", "-c", script).strip()


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    os.environ.update(HISTFILE=os.devnull, ZDOTDIR=folder, TERM="dumb")
    os.environ.update(POWERSHELL_TELEMETRY_OPTOUT="1", POWERSHELL_UPDATECHECK="Off")
    output("cargo", "init", "--quiet", "--lib", "--name=demo", "--vcs=none")
    for name in sys.argv[1:] or HAS_CARGOS:
        for has_cargos in HAS_CARGOS[name]:
            for typed, expected in {**OURS, **(CARGOS if has_cargos else {})}.items():
                got = complete(name, has_cargos, typed)
                if got != expected:
                    sys.exit(f"{name}: `{typed}` gave `{got}`, and not `{expected}`")
        print(f"{name} completes `cargo oracle`")
