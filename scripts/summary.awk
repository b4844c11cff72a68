# Adds up what testkit's Tally wrote, and the output of `cargo test`. Exits with 1 if a test failed or none ran.
# `status` is that of the commands that ran the tests.
function rest(fields, line) { line = $0; while (fields--) sub(/^[^ ]* ?/, "", line); return line }

FILENAME ~ /cargo$/ {
  if (/^test result: /) { passed += $4; failed += $6; skipped += $8 }
  next
}
$1 == "passed"  { passed++ }
$1 == "skipped" { skipped++; reasons[rest(1)]++ }
$1 == "failed"  { failed++; failures = failures "failed: " rest(1) "\n" }
$1 == "milliseconds" && $2 >= 10000 { printf "slow: %d s  %s\n", $2 / 1000, $3 }

END {
  for (reason in reasons) printf "skipped %d: %s\n", reasons[reason], reason
  if (!failed && (status || passed + skipped == 0)) {
    failed = 1
    failures = "failed: " (status ? "a build or a test process; see above" : "no test matches") "\n"
  }
  printf "%s%d passed, %d failed, %d skipped\n", failures, passed, failed, skipped
  exit failed > 0
}
