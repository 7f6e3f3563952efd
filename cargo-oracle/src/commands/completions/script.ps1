Register-ArgumentCompleter -Native -CommandName cargo, cargo-oracle -ScriptBlock {
    param($word, $command, $cursor)
    $length = $cursor - $command.Extent.StartOffset
    $line = $command.Extent.Text.PadRight($length).Substring(0, $length)
    if ($line -notmatch '^\S*cargo(\.exe)?(\s+[+-]\S+)*[\s-]+oracle(\.exe)?\s') { return }
    # Windows PowerShell does not escape a double quote in an argument, and a backslash is no escape here.
    cargo-oracle complete '--' $line.Replace('"', "'").Replace('\', '/') | ForEach-Object {
        $name, $help = $_ -split "`t"
        [System.Management.Automation.CompletionResult]::new($name, $name, 'ParameterValue', "$help ")
    }
}
