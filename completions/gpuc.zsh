#compdef gpuc
# gpuc itself knows the words; where it offers none, file names do.
local -a offers
offers=(${(f)"$(${~words[1]} --complete "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)"})
if ((${#offers})); then
  offers=("${(@)${(@)offers//:/\\:}/$'\t'/:}")
  _describe gpuc offers
else
  compset -P '*='
  _files
fi
