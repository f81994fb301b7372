# Completion of `grite` and `git grite` for fish. The candidates come from grite itself.

function __grite_candidates
    set -l typed (commandline --current-process --cut-at-cursor --tokenize | string replace -r '^~/' "$HOME/")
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

for program in grite git-grite
    complete --command $program --erase
    complete --command $program --no-files --arguments '(__grite_candidates)'
end
