#!/usr/bin/env bash
# Runs both tasks of aicl eval on a small model, served on loopback by conda-forge's llama-server.
# It needs Go, micromamba, curl and Python 3.10 with venv. docs/models.md lists the variables.
set -euo pipefail
cd "$(dirname "$0")/.."

model=${MODEL:-HuggingFaceTB/SmolLM2-360M-Instruct}
threads=${THREADS:-1}
quantization=${QUANTIZATION:-Q8_0}
cache=.cache/eval-local
llama_server=${LLAMA_SERVER:-$cache/llama/bin/llama-server}
gguf=${GGUF:-$cache/${model##*/}-$quantization.gguf}
name=$(basename "$gguf" .gguf)
results=out/eval/$name

die() { echo "eval-local: $*" >&2; exit 1; }
for tool in go micromamba curl python3; do
	command -v "$tool" >/dev/null || die "$tool is not on PATH"
done
mkdir -p "$cache" "$results"

if [ ! -x "$cache/llama/bin/llama-server" ]; then
	micromamba create --quiet --yes --prefix "$PWD/$cache/llama" --override-channels --channel conda-forge 'llama.cpp=*=cpu*'
fi
if [ ! -f "$gguf" ]; then
	[ -z "${GGUF:-}" ] || die "GGUF names $GGUF, which is no file"
	python3 -m venv "$cache/python"
	"$cache/python/bin/pip" install --quiet --disable-pip-version-check gguf==0.19.0 huggingface_hub==2.8.0
	folder=$cache/${model##*/}
	"$cache/python/bin/hf" download "$model" config.json tokenizer.json tokenizer_config.json model.safetensors --local-dir "$folder"
	"$cache/python/bin/python" scripts/write_gguf.py "$folder" "$folder/whole.gguf"
	"$cache/llama/bin/llama-quantize" "$folder/whole.gguf" "$gguf.partial" "$quantization" "$threads" >"$results/quantize.log" 2>&1 ||
		die "llama-quantize could not write $quantization; see $results/quantize.log"
	mv "$gguf.partial" "$gguf"
	rm "$folder/whole.gguf"
fi
go build -o "$cache/aicl" ./cmd/aicl

port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
# The BLAS library has threads of its own. None spins while it waits, which would crawl on a busy machine.
OMP_WAIT_POLICY=PASSIVE OMP_NUM_THREADS=$threads MKL_NUM_THREADS=$threads nice "$llama_server" --model "$gguf" \
	--host 127.0.0.1 --port "$port" --threads "$threads" --poll 0 --parallel 1 --ctx-size 4096 --cache-ram 0 >"$results/server.log" 2>&1 &
server=$!
trap 'kill "$server" 2>/dev/null || true; wait' EXIT
deadline=$((SECONDS + 300))
until curl --silent --fail --noproxy '*' --max-time 5 --output /dev/null "http://127.0.0.1:$port/health"; do
	if ! kill -0 "$server" 2>/dev/null || ((SECONDS > deadline)); then
		die "llama-server did not start; see $results/server.log"
	fi
	sleep 1
done

# evaluate TASK CASES [FLAG…]
evaluate() {
	[ "$2" != 0 ] || return 0
	echo "== $1"
	env -u OPENAI_API_KEY -u AICL_MODEL_API_KEY "$cache/aicl" eval --task "$1" --limit "$2" --output "$results/$1.json" \
		--model "openai:$name" --url "http://127.0.0.1:$port/v1" --temperature 0 --max-tokens 96 "${@:3}"
}
write_cases=${WRITE_CASES:-32}
evaluate write "$write_cases" --mode "${WRITE_MODES:-full,draft,draft-grammar}"
evaluate read "${READ_CASES:-10}"

[ "$write_cases" = 0 ] || python3 - "$results/write.json" <<'PYTHON'
import json
import sys
from pathlib import Path

for mode in json.loads(Path(sys.argv[1]).read_bytes())["modes"]:
    if mode["mode"] == "draft-grammar":
        if mode["answered"] < mode["cases"] or "unparseable" in mode["outcomes"]:
            sys.exit(f"eval-local: the grammar did not hold; see {sys.argv[1]}")
        print("Under the grammar, every reply that was not cut off parsed.")
PYTHON
echo "The replies are in $results."
