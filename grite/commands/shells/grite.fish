# Completion of `grite` and `git grite` for fish. The candidates come from grite itself.

# Prints the words before the cursor, with `git -C DIR grite` as `git-grite -C DIR`. Fails for git's other commands.
function __grite_typed
    set -l typed (commandline --current-process --cut-at-cursor --tokenize | string replace -r '^~/' "$HOME/")
    if string match -qr '(^|/)git$' -- "$typed[1]"
        argparse --stop-nonopt --ignore-unknown C=+ c=+ git-dir= work-tree= no-pager -- $typed[2..] 2>/dev/null
        and test "$argv[1]" = grite
        or return 1
        set typed git-grite -C$_flag_C $argv[2..]
    end
    printf '%s\n' $typed
end

function __grite_candidates
    set -l typed (__grite_typed)
    set -l current (commandline --current-token --cut-at-cursor)
    command -q -- $typed[1]; or set typed[1] grite
    set -l lines (command $typed[1] completion candidates -- $typed[2..] "$current" 2>/dev/null)
    set -l option (string match -r -- '^--[^=]*=' "$current")
    set -l value (string replace -r -- '^--[^=]*=' '' "$current")
    set -l candidates (string replace -- ' ' \t $lines[2..])
    switch "$lines[1]"
        case files
            set -a candidates (__fish_complete_path "$value")
        case folders
            set -a candidates (__fish_complete_directories "$value")
    end
    string join -- \n "$option"$candidates
end

complete --command grite --command git-grite --no-files --arguments '(__grite_candidates)'
complete --command git --condition '__grite_typed >/dev/null' --no-files --arguments '(__grite_candidates)'
