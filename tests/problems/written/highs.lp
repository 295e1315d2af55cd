\ File written by HiGHS .lp file handler
max
 obj: +8 name +4 rope +2 stove -1 gas +0.25 k  +10
st
 loadlo: +1.5 name +0.20000000000000001 rope +0.10000000000000001 stove +0.69999999999999996 gas +0.10000000000000001 k >= +0.40000000000000002
 loadup: +1.5 name +0.20000000000000001 rope +0.10000000000000001 stove +0.69999999999999996 gas +0.10000000000000001 k <= +2
 few: +1 name +1 rope +1 stove +1 gas +0.55000000000000004 k <= +4.0999999999999996
 blank: >= -1
bounds
 name <= 1
 rope <= 1
 stove <= 1
 gas <= 1
 unused <= 1
 k = 2
bin
 name
 rope
 stove
 gas
 unused
gen
semi
end
