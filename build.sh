#!/usr/bin/env bash
# Builds, runs, tests and deploys Channelbar. Needs only Go and Node 20 or newer.
set -euo pipefail
shopt -s nullglob
cd "$(dirname "$0")"

readonly LINTER=github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
export PATH="$PWD/node_modules/.bin:$PWD/dist/tools:$PATH"
export GOFLAGS="${GOFLAGS:-$(go env GOFLAGS 2>/dev/null || true)} -trimpath"
# Without these, wrangler calls Cloudflare even when it runs locally.
export WRANGLER_SEND_METRICS=false WRANGLER_SEND_ERROR_REPORTS=false WRANGLER_HIDE_BANNER=true
export CLOUDFLARE_CF_FETCH_ENABLED=false

usage() {
  cat <<'TEXT'
Usage: ./build.sh [COMMAND]

  (none)             build everything into dist/
  cli, site, worker  build one part
  dev                build, then run the site and the worker at 127.0.0.1:$PORT (8787)
  test               run all tests: Go natively and under js/wasm, then workerd and Chromium
  e2e FILE...        run some end-to-end tests against what is already built
  lint               run golangci-lint, Biome and tsc
  bench [NAME...]    measure Channelbar beside its peers
  deploy             deploy to your Cloudflare account
TEXT
}

say() { printf '==> %s\n' "$*" >&2; }
fail() { printf 'build.sh: %s\n' "$*" >&2; exit 1; }

need_go() { command -v go >/dev/null || fail "Go is not installed. Get it from https://go.dev/dl/."; }

need_packages() {
  command -v node >/dev/null || fail "Node is not installed. Get version 20 or newer from https://nodejs.org/."
  [ "$(node -p 'parseInt(process.versions.node)')" -ge 20 ] || fail "Node $(node -v) is too old: 20 or newer is needed."
  if ! cmp -s package-lock.json node_modules/.installed-lock; then
    say "Installing npm packages"
    npm ci --ignore-scripts >&2
    cp package-lock.json node_modules/.installed-lock
  fi
}

find_chromium() {
  local candidate
  for candidate in "${CHROMIUM:-}" chromium chromium-browser google-chrome \
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome" \
    "$(node -p 'require("playwright-core").chromium.executablePath()')"; do
    command -v "$candidate" 2>/dev/null && return
  done
  return 1
}

need_chromium() {
  if ! find_chromium >/dev/null; then
    if [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null; then
      say "Installing Chromium with apt-get"
      { apt-get update -qq && apt-get install -qq -y chromium fonts-liberation; } >/dev/null || true
    fi
    if ! find_chromium >/dev/null; then
      say "Downloading Chromium with Playwright"
      playwright-core install chromium
    fi
  fi
  CHROMIUM=$(find_chromium) || fail "Chromium could not be installed. Set CHROMIUM to the path of one."
  export CHROMIUM
}

in_wasm() { GOOS=js GOARCH=wasm "$@"; }
compile_wasm() { in_wasm go build -ldflags='-s -w' -o "$@"; }
bundle() { esbuild --bundle --minify --format=iife --target=es2022 --log-level=warning "$@"; }
copy_go_runtime() { install -m 644 "$(go env GOROOT)/lib/wasm/wasm_exec.js" "$1"; }

build_cli() {
  say "Building dist/channelbar"
  go build -o dist/channelbar ./cmd/channelbar
}

build_site() {
  say "Building dist/site/"
  need_packages
  mkdir -p dist/site
  # The wasm modules stay, so that Go can skip linking those that have not changed.
  find dist/site -mindepth 1 -maxdepth 1 ! -name '*.wasm' -exec rm -r {} +
  local path package digest
  for path in static/*; do
    [ "$path" = static/scripts ] || cp -R "$path" dist/site/
  done
  # To keep the first load small, the previewer has no character tables, and no inlining off its hot path.
  compile_wasm dist/site/previewer.wasm -tags=utf8only \
    -gcflags={./wasm,encoding,fmt,reflect,github.com/nlnwa,golang.org/x}/...=-l ./wasm/previewer
  for package in wasm/*/; do
    package=$(basename "$package")
    [[ $package =~ ^(previewer|internal)$ ]] || compile_wasm "dist/site/$package.wasm" "./wasm/$package"
  done
  go run ./cmd/zones "$(go env GOROOT)/lib/time/zoneinfo.zip" dist/site/zones
  copy_go_runtime dist/site/
  go run ./cmd/rulebook html >dist/site/rules.html
  bundle static/scripts/*.ts --outdir=dist/site
  # Browsers update the offline app only when sw.js changes, so it carries a digest of the site.
  digest=$(find dist/site -type f -print0 | sort -z | xargs -0 cat | cksum | cut -d' ' -f1)
  bundle static/scripts/service-worker/main.ts --outfile=dist/site/sw.js --define:SITE_DIGEST="'$digest'"
}

build_worker() {
  say "Building dist/worker/"
  mkdir -p dist/worker
  compile_wasm dist/worker/worker.wasm ./worker
  copy_go_runtime dist/worker/
}

build() { build_cli; build_site; build_worker; }

test_go() {
  say "Testing Go"
  go test ./...
  say "Testing cdfcore under js/wasm"
  # The wasm runtime refuses to start with more than a few kilobytes of environment.
  in_wasm go test -exec "env -i PATH=$(dirname "$(command -v node)"):/usr/bin:/bin \
    CHANNELBAR_CORPUS=${CHANNELBAR_CORPUS:-} $(go env GOROOT)/lib/wasm/go_js_wasm_exec" -short ./cdfcore/... ./internal/core/...
}

test_end_to_end() {
  need_chromium
  say "Testing on workerd and in Chromium"
  node --import tsx --test --test-concurrency=1 --test-reporter=spec "$@"
}

lint() {
  if ! golangci-lint version 2>/dev/null | grep -qF " ${LINTER##*@v} "; then
    say "Installing golangci-lint"
    GOBIN="$PWD/dist/tools" go install "$LINTER"
  fi
  say "Linting Go"
  golangci-lint run ./...
  (cd bench && golangci-lint run ./...)
  say "Linting Go for js/wasm"
  in_wasm golangci-lint run ./cdfcore/... ./internal/... ./wasm/... ./worker/...
  say "Linting TypeScript and CSS"
  biome ci --error-on-warnings
  say "Checking types"
  local project
  for project in $(find static worker -name tsconfig.json); do tsc --project "$project"; done
}

command=${1:-build}
shift || true
case $command in
  help | -h | --help) usage; exit ;;
esac
need_go
case $command in
  build) build ;;
  cli | site | worker) "build_$command" ;;
  dev) build; exec node --import tsx worker/scripts/dev.ts "$@" ;;
  test) build; test_go; test_end_to_end e2e/*.test.ts ;;
  e2e) need_packages; test_end_to_end "$@" ;;
  lint) need_packages; lint ;;
  bench) build; need_chromium; exec node --import tsx bench/run.ts "$@" ;;
  deploy) build; exec node --import tsx worker/scripts/deploy.ts "$@" ;;
  *) usage >&2; exit 2 ;;
esac
