# shellcheck shell=bash

fail() {
  echo "error: $1" >&2
  exit "${2:-1}"
}

heading() {
  printf '\n== %s\n' "$*"
}
