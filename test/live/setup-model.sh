#!/usr/bin/env bash
# Serves a Hugging Face model through a real Ollama, without `ollama pull`. Safe to run again.
set -euo pipefail

usage() {
  cat <<'TEXT'
Usage: setup-model.sh OWNER/REPOSITORY NAME PORT
       setup-model.sh --stop PORT

Imports the repository's safetensors as the Ollama model NAME, and serves it on 127.0.0.1:PORT.
Prints the variables that point Handrail at it, so: eval "$(setup-model.sh ...)"

HANDRAIL_LIVE_DIR  holds the weights, the log and, if none is on PATH, Ollama (default: ~/.cache/handrail-live)
HF_ENDPOINT        a mirror of Hugging Face
TEXT
}

say() { echo "setup-model: $*" >&2; }
fail() { say "$*"; exit 1; }

dir=${HANDRAIL_LIVE_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/handrail-live}

if [[ $# == 2 && $1 == --stop && $2 =~ ^[0-9]+$ ]]; then
  pid=$(cat "$dir/ollama-$2.pid" 2>/dev/null) || fail "this script started no server on port $2"
  if [[ $(ps -p "$pid" -o command=) == *"ollama serve"* ]]; then kill "$pid"; fi
  rm "$dir/ollama-$2.pid"
  exit 0
fi
if [[ $# != 3 || ! $1 =~ ^[A-Za-z0-9][A-Za-z0-9._-]*/[A-Za-z0-9][A-Za-z0-9._-]*$ || ! $2 =~ ^[A-Za-z0-9._:-]+$ || ! $3 =~ ^[0-9]+$ ]]; then
  usage >&2
  exit 2
fi

repository=$1 name=$2 port=$3
host=http://127.0.0.1:$port
weights=$dir/weights/$repository
export OLLAMA_HOST=$host OLLAMA_MODELS=$dir/models
mkdir -p "$weights" "$OLLAMA_MODELS"

find_ollama() {
  command -v ollama && return
  if [[ ! -x $dir/ollama/bin/ollama ]]; then
    command -v micromamba >/dev/null || fail "install Ollama, or micromamba to have it installed for you"
    # In a prefix of its own: it crashes on the libraries of conda-forge's llama.cpp.
    micromamba create --yes --quiet --prefix "$dir/ollama" --channel conda-forge 'ollama=*=cpu*' >&2 ||
      fail "Ollama could not be installed"
  fi
  echo "$dir/ollama/bin/ollama"
}

answers() { curl --silent --fail --max-time 5 --output /dev/null "$host/api/version"; }

serve() {
  answers && return
  # Ollama's older engine splits the text of an imported SmolLM2 wrongly, which garbles its spacing.
  OLLAMA_NEW_ENGINE=1 nohup "$ollama" serve >"$dir/ollama-$port.log" 2>&1 </dev/null &
  echo $! >"$dir/ollama-$port.pid"
  for _ in {1..120}; do
    answers && return
    kill -0 $! 2>/dev/null || break
    sleep 0.5
  done
  fail "Ollama did not start; see $dir/ollama-$port.log"
}

download() {
  [[ -f $weights/$1 ]] && return
  curl --silent --show-error --fail --location --retry 3 --continue-at - --output "$weights/$1.part" \
    "${HF_ENDPOINT:-https://huggingface.co}/$repository/resolve/main/$1" && mv "$weights/$1.part" "$weights/$1"
}

download_weights() {
  for file in config.json tokenizer.json tokenizer_config.json; do
    download "$file" || fail "$repository has no $file that can be downloaded"
  done
  download generation_config.json 2>/dev/null || true
  download model.safetensors 2>/dev/null && return
  download model.safetensors.index.json || fail "$repository has no safetensors that can be downloaded"
  for file in $(grep -o '"[A-Za-z0-9._-]*\.safetensors"' "$weights/model.safetensors.index.json" | tr -d '"' | sort -u); do
    download "$file" || fail "$file could not be downloaded"
  done
}

# A bare FROM imports a model with no chat template.
chat_format() {
  if grep -q '"Qwen3_5' "$weights/config.json"; then
    printf 'RENDERER qwen3.5\nPARSER qwen3.5\n'
  elif grep -q '"Qwen2' "$weights/config.json"; then
    printf 'RENDERER qwen3-vl-instruct\nPARSER qwen3-vl-instruct\n'
  elif grep -q '<|im_start|>' "$weights/tokenizer_config.json"; then
    cat <<'TEXT'
TEMPLATE """{{- if .Tools }}<|im_start|>system
You can call these functions:
<tools>{{ range .Tools }}{{ .Function }}{{ end }}</tools>
To call one, reply with <tool_call>[{"name": "NAME", "arguments": {"KEY": "VALUE"}}]</tool_call><|im_end|>
{{ end }}{{- range .Messages }}<|im_start|>{{ if eq .Role "tool" }}user{{ else }}{{ .Role }}{{ end }}
{{ .Content }}{{ if .ToolCalls }}<tool_call>[{{ range .ToolCalls }}{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}{{ end }}]</tool_call>{{ end }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
PARAMETER stop "<|im_end|>"
TEXT
  else
    fail "$repository uses a chat format that this script does not know"
  fi
}

has_template() {
  local shown
  shown=$(curl --silent --fail "$host/api/show" --data "{\"model\":\"$name\"}") || return
  [[ $shown == *'range .Messages'* || $shown == *'RENDERER '* ]]
}

ollama=$(find_ollama)
serve
if ! has_template; then
  say "importing $repository as $name"
  download_weights
  { echo "FROM ."; chat_format; } >"$weights/Modelfile"
  (cd "$weights" && "$ollama" create "$name" --file Modelfile --quantize q8_0) >"$dir/import.log" 2>&1 ||
    fail "the import failed; see $dir/import.log"
  has_template || fail "$name was imported without a chat template"
fi
echo "export HANDRAIL_HOST=$host HANDRAIL_MODEL=$name"
