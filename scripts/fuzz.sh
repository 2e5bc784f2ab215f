#!/bin/sh
# Runs each fuzz target of the module in turn: fuzz.sh TIME [PATTERN].
# An input that fails is saved under the package's testdata/fuzz, where go test replays it.
set -eu
cd "$(dirname "$0")/.."
status=0
for file in $(grep -rl --include='*_test.go' --exclude-dir='.?*' '^func Fuzz' .); do
	for target in $(sed -n 's/^func \(Fuzz[A-Za-z0-9_]*\)(.*/\1/p' "$file" | grep -E "${2:-.}"); do
		echo "== $(dirname "$file") $target"
		go test "$(dirname "$file")" -run '^$' -fuzz "^$target\$" -fuzztime "$1" -fuzzminimizetime 5s || status=1
	done
done
exit $status
