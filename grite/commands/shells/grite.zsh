#compdef grite git-grite
#description share a backlog among coding agents

# Completion of `grite` and `git grite` for zsh. The candidates come from grite itself.

_grite() {
  local program=${${(Q)words[1]}/#\~\//$HOME/} line
  local -a typed lines described
  whence -p -- $program >/dev/null || program=grite
  # Git's own completion has read its options by now.
  [[ -n ${opt_args[-C]-} ]] && typed=(-C ${(Q)opt_args[-C]})
  typed+=("${(@Q)words[2,CURRENT-1]}")
  lines=("${(@f)$(command $program completion candidates -- "${(@)typed/#\~\//$HOME/}" "$PREFIX" 2>/dev/null)}")
  compset -P 1 '--*='
  case $lines[1] in
    files) _files && return ;;
    folders) _files -/ && return ;;
  esac
  for line in $lines[2,-1]; do described+=("${line%% *}${${line#* }:+:${${line#* }//\\/\\\\}}"); done
  _describe grite described
}

if [[ $zsh_eval_context[-1] == loadautofunc ]]; then
  _grite "$@"
else
  _git-grite() { _grite "$@" }
  compdef _grite grite git-grite
fi
