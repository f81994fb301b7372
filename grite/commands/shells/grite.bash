# Completion of `grite` and `git grite` for bash 4 or later. The candidates come from grite itself.
# shellcheck shell=bash

# Sets `typed` to the words up to the cursor, joined again where readline broke them at = or :.
__grite_typed() {
  local line=${COMP_LINE:0:COMP_POINT} word bare i
  for ((i = 0; i <= COMP_CWORD; i++)); do
    bare=${line#"${line%%[![:space:]]*}"}
    word=${bare:0:${#COMP_WORDS[i]}}
    if ((i == 0)) || [[ $bare != "$line" ]]; then typed+=("$word"); else typed[-1]+=$word; fi
    line=${bare:${#word}}
  done
  for i in "${!typed[@]}"; do
    case ${typed[i]} in
      \"*\" | \'*\') typed[i]=${typed[i]:1:-1} ;;
      \~/*) typed[i]=$HOME${typed[i]:1} ;;
    esac
  done
}

# Usage: __grite_offer PROGRAM WORD...
__grite_offer() {
  local lines
  mapfile -t lines < <(command "$1" completion candidates -- "${@:2}" 2>/dev/null)
  COMPREPLY=("${lines[@]:1}")
  # Meanings are added only while readline lists the candidates, when it inserts nothing.
  ((${COMP_TYPE:-0} == 63 && ${#COMPREPLY[@]} > 1)) || COMPREPLY=("${COMPREPLY[@]%% *}")
  compopt +o default +o bashdefault +o nospace 2>/dev/null
  case ${lines[0]-} in
    files) compopt -o default 2>/dev/null ;;
    folders) compopt -o dirnames 2>/dev/null ;;
  esac
  return 0
}

_grite() {
  local typed=()
  __grite_typed
  type -P -- "${typed[0]}" >/dev/null || typed[0]=grite
  __grite_offer "${typed[@]}"
}

# Git's own completion calls this.
_git_grite() {
  local typed=() folders=() i
  __grite_typed
  for ((i = 1; i < ${#typed[@]}; i++)); do
    case ${typed[i]} in
      -C) folders+=(-C "${typed[++i]}") ;;
      -c | --git-dir | --work-tree | --namespace) ((++i)) ;;
      -*) ;;
      *) break ;;
    esac
  done
  __grite_offer git-grite "${folders[@]}" "${typed[@]:i+1}"
}

complete -F _grite grite git-grite
