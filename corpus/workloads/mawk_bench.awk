# Counts words and pairs of words, edits lines, and sorts. Prints one checksum.
function mix(value) { sum = (sum * 31 + value) % 1000003 }

function sort(values, low, high,    i, last, swapped) {
  if (low >= high) return
  last = low
  for (i = low + 1; i <= high; i++)
    if (values[i] < values[low]) {
      swapped = values[++last]; values[last] = values[i]; values[i] = swapped
    }
  swapped = values[low]; values[low] = values[last]; values[last] = swapped
  sort(values, low, last - 1)
  sort(values, last + 1, high)
}

{
  for (i = 1; i <= NF; i++) {
    if (!count[$i]++) words[++distinct] = $i
    if (i > 1) pairs[substr($(i - 1), 1, 2), length($i)]++
  }
  if ($1 ~ /^[aeiou].*s$/) mix(index($0, $NF))
  line = toupper($2) sprintf(" %5d %s", NR, $3)
  mix(gsub(/[aeiou]+/, "<&>", line) + split(line, parts, "<"))
}

END {
  sort(words, 1, distinct)
  for (i = 1; i <= distinct; i++) mix(count[words[i]])
  for (pair in pairs) squares += pairs[pair] * pairs[pair] % 1000
  mix(squares)
  print sum
}
