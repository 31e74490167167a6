# shellcheck shell=bash
# Completion for bash. gpuc itself knows the words; where it offers none, file names do.
_gpuc() {
  local line=${COMP_LINE:0:COMP_POINT} words offer
  read -ra words <<<"$line"
  [[ $line != *[[:blank:]] ]] || words+=("")
  # bash replaces only what follows an equals sign.
  local kept=${words[-1]%"$2"}
  COMPREPLY=()
  while IFS=$'\t' read -r offer _; do
    printf -v offer %q "${offer#"$kept"}"
    COMPREPLY+=("$offer")
  done < <("${1/#\~/$HOME}" --complete "${words[@]:1}" 2>/dev/null)
}
complete -o default -o bashdefault -F _gpuc gpuc
