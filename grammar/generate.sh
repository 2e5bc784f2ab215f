#!/bin/sh
# Writes the parsers and the lexer's table into parser/. Needs Java 11 or later and curl.
set -eu

version=4.13.2
checksum=eae2dfa119a64327444672aff63e9ec35a20180dc5b8090b7a6ab85125df4d76
repository=${MAVEN_REPOSITORY:-https://repo.maven.apache.org/maven2}

cd "$(dirname "$0")"
jar=../.cache/antlr4-$version-complete.jar
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

command -v java >/dev/null || { echo "generate: ANTLR needs Java 11 or later on PATH" >&2; exit 1; }
if [ ! -f "$jar" ]; then
	mkdir -p ../.cache
	curl -fsSL -o "$jar.part" "$repository/org/antlr/antlr4/$version/antlr4-$version-complete.jar"
	mv "$jar.part" "$jar"
fi
actual=$({ sha256sum "$jar" 2>/dev/null || shasum -a 256 "$jar"; } | cut -d' ' -f1)
if [ "$actual" != "$checksum" ]; then
	echo "generate: ${jar#../} has SHA-256 $actual, not $checksum; delete it and run again" >&2
	exit 1
fi

# Bare file names, because the generated headers record the path.
antlr() { java -jar "$jar" -Dlanguage=Go -package parser -visitor -no-listener -Werror -lib "$work" -o "$work" "$@"; }
antlr AICLLexer.g4
antlr AICL.g4 AICLDense.g4
if grep -q AdaptivePredict "$work"/*.go; then
	echo "generate: a rule needs more than one token of lookahead; keep the grammars LL(1)" >&2
	exit 1
fi
rm "$work"/*_base_visitor.go # without them, a rule that no visitor handles does not compile
gofmt -w "$work"

cd ..
rm -f parser/aicl*.go parser/lexer_table.go
cp "$work"/*.go parser/
go run ./internal/tools/lextable >"$work/table"
cp "$work/table" parser/lexer_table.go
go test ./grammar
