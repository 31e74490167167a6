# shellcheck shell=bash
# Completion for bash. gpuc itself knows the words; where it offers none, file names do.
_gpuc() {
  local line=${COMP_LINE:0:COMP_POINT} words offer
  # shellcheck disable=SC2162 # A backslash here keeps a blank within its word. The dot makes an empty last word count.
  read -a words <<<"${line//[\"\']/}."
  words[-1]=${words[-1]%.}
  # bash replaces only what follows an option's equals sign.
  local kept=
  [[ ${words[-1]} != --*=* ]] || kept=${words[-1]%%=*}=
  COMPREPLY=()
  while IFS=$'\t' read -r offer _; do
    offer=${offer#"$kept"}
    [[ ${line%"$2"} == *[\"\'] ]] || printf -v offer %q "$offer"
    COMPREPLY+=("$offer")
  done < <("${1/#\~/$HOME}" --complete "${words[@]:1}" 2>/dev/null)
}
complete -o default -o bashdefault -F _gpuc gpuc
