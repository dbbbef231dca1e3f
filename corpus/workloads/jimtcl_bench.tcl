# Indexes the lines of a text, ranks its words, suggests spellings and fills in a report. Prints one checksum.
set sum 0
proc mix {text} {
  global sum
  foreach character [split $text ""] {
    set sum [expr {($sum * 31 + [scan $character %c]) % 1000000007}]
  }
}

# For each word, the numbers of the lines that have it.
proc index {path} {
  set file [open $path]
  for {set number 1} {[gets $file line] >= 0} {incr number} {
    foreach word [split [string trimright $line .]] {
      lappend places($word) $number
    }
  }
  close $file
  return $places
}

proc distance {from to} {
  set row [range [expr {[string length $to] + 1}]]
  foreach a [split $from ""] {
    set last [expr {[lindex $row 0] + 1}]
    set next [list $last]
    foreach b [split $to ""] diagonal [lrange $row 0 end-1] above [lrange $row 1 end] {
      set last [expr {($last < $above ? $last : $above) + 1}]
      if {$a ne $b} {incr diagonal}
      if {$diagonal < $last} {set last $diagonal}
      lappend next $last
    }
    set row $next
  }
  lindex $row end
}

proc byCount {a b} {
  expr {[lindex $a 1] == [lindex $b 1] ? [string compare $a $b] : [lindex $b 1] - [lindex $a 1]}
}

set places [index [lindex $argv 0]]
set ranked [lsort -command byCount [lmap {word lines} $places {list $word [llength $lines]}]]
set common [lmap entry [lrange $ranked 0 199] {lindex $entry 0}]
foreach entry [lrange $ranked end-99 end] {
  set word [lindex $entry 0]
  mix [lindex [lsort [lmap other $common {format "%02d %s" [distance $word $other] $other}]] 0]
}
foreach entry $ranked {
  lassign $entry word count
  set lines [join [lrange [dict get $places $word] 0 2] ", "]
  regsub -all {[aeiou]+} $word {<&>} marked
  mix [string map {< ( > )} [subst {[string totitle $marked]: $count times, in $lines}]]
}
puts $sum
