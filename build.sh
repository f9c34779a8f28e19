#!/usr/bin/env bash
# Builds, runs, tests and deploys Channelbar. Needs only Go and Node 20 or newer.
set -euo pipefail
shopt -s nullglob
cd "$(dirname "$0")"

readonly LINTER=github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
readonly TEST_RUNNER=gotest.tools/gotestsum@v1.13.0
readonly RELEASE_TARGETS="linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64"
export PATH="$PWD/node_modules/.bin:$PWD/dist/tools:$PATH"
export GOFLAGS="${GOFLAGS:-$(go env GOFLAGS 2>/dev/null || true)} -trimpath"
# Without these, wrangler calls Cloudflare even when it runs locally.
export WRANGLER_SEND_METRICS=false WRANGLER_SEND_ERROR_REPORTS=false WRANGLER_HIDE_BANNER=true
export CLOUDFLARE_CF_FETCH_ENABLED=false

usage() {
  cat <<'TEXT'
Usage: ./build.sh [COMMAND]

  (none)             build everything into dist/
  cli, site, worker  build one part; cli embeds the site as it was last built
  dev                build, then run the site and the worker at 127.0.0.1:$PORT (8787)
  test               run all tests: Go natively and under js/wasm, then end to end on workerd and on serve
  e2e FILE...        run some end-to-end tests against what is already built; CHANNELBAR_HOST=serve for serve
  lint               run golangci-lint, Biome and tsc
  bench [NAME...]    measure Channelbar beside its peers
  release [OS/ARCH]  write archives and their checksums to dist/release/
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

# The archive is packed again only when the site has changed, so that Go can skip linking.
pack_site() {
  [ internal/site/pages.zip -nt dist/site/sw.js ] || go run ./cmd/zipdir dist/site internal/site/pages.zip
}

build_cli() {
  if [ -f dist/site/sw.js ]; then
    say "Building dist/channelbar"
    pack_site
    go build -tags=pages -o dist/channelbar ./cmd/channelbar
  else
    say "Building dist/channelbar without its web pages, which ./build.sh site builds"
    go build -o dist/channelbar ./cmd/channelbar
  fi
}

# Puts static/header.html where a page asks for it, with the page's own link marked.
insert_header() {
  local name
  name=$(basename "$1")
  sed "s|<a href=\"$name\"|& aria-current=\"page\"|" static/header.html >dist/header.html
  sed -e '/<!-- header.html -->/{r dist/header.html' -e 'd;}' "$1" >dist/page.html
  mv dist/page.html "$1"
  rm dist/header.html
}

build_site() {
  say "Building dist/site/"
  need_packages
  mkdir -p dist/site
  # The wasm modules stay, so that Go can skip linking those that have not changed.
  find dist/site -mindepth 1 -maxdepth 1 ! -name '*.wasm' -exec rm -r {} +
  local path package digest
  for path in static/*; do
    [[ $path =~ ^static/(scripts|header.html)$ ]] || cp -R "$path" dist/site/
  done
  # To keep the first load small, the previewer has no character tables, and no inlining off its hot path.
  compile_wasm dist/site/previewer.wasm -tags=utf8only \
    -gcflags={./wasm,encoding,fmt,reflect,github.com/nlnwa,golang.org/x}/...=-l ./wasm/previewer
  for package in wasm/*/; do
    package=$(basename "$package")
    [[ $package =~ ^(previewer|internal)$ ]] || compile_wasm "dist/site/$package.wasm" "./wasm/$package"
  done
  compile_wasm dist/site/reader-text.wasm ./wasm/reader/text
  go run ./cmd/zones "$(go env GOROOT)/lib/time/zoneinfo.zip" dist/site/zones
  copy_go_runtime dist/site/
  go run ./cmd/rulebook html >dist/site/rules.html
  for path in dist/site/*.html; do insert_header "$path"; done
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

build() { build_site; build_cli; build_worker; }

release() {
  build_site
  pack_site
  rm -rf dist/release
  mkdir -p dist/release
  cp internal/site/pages.zip dist/release/channelbar-pages.zip
  local target name folder
  for target in ${*:-$RELEASE_TARGETS}; do
    name=channelbar-${target/\//-}
    say "Building dist/release/$name"
    folder=dist/release/$name/$name
    mkdir -p "$folder"
    CGO_ENABLED=0 GOOS=${target%/*} GOARCH=${target#*/} go build -tags=pages -ldflags='-s -w' -o "$folder/" ./cmd/channelbar
    cp -R LICENSE ./*.md "$folder"
    mkdir "$folder/docs"
    cp docs/*.md docs/*.png "$folder/docs"
    [[ $target != linux/* ]] || cp packaging/channelbar.service "$folder"
    case $target in
      windows/*) go run ./cmd/zipdir "dist/release/$name" "dist/release/$name.zip" ;;
      *) tar -czf "dist/release/$name.tar.gz" -C "dist/release/$name" "$name" ;;
    esac
    rm -r "dist/release/$name"
  done
  (cd dist/release && $(command -v sha256sum || echo shasum -a 256) channelbar-* >SHA256SUMS)
  ls dist/release
}

# Runs Go's tests, and notes those that were skipped, with their reasons.
go_test() {
  gotestsum --format pkgname --format-hide-empty-pkg -- "$@" | tee dist/go-test.log
  sed -n '/^=== SKIP/,/^$/{/./p;}' dist/go-test.log >>dist/skipped.txt
}

test_go() {
  if ! gotestsum --version 2>/dev/null | grep -qF "${TEST_RUNNER##*@}"; then
    say "Installing gotestsum"
    GOBIN="$PWD/dist/tools" go install "$TEST_RUNNER"
  fi
  say "Testing Go"
  go_test ./...
  say "Testing cdfcore under js/wasm"
  # The wasm runtime refuses to start with more than a few kilobytes of environment.
  in_wasm go_test -exec "env -i PATH=$(dirname "$(command -v node)"):/usr/bin:/bin \
    CHANNELBAR_CORPUS=${CHANNELBAR_CORPUS:-} $(go env GOROOT)/lib/wasm/go_js_wasm_exec" -short ./cdfcore/... ./internal/core/...
}

test_end_to_end() {
  need_chromium
  local host=${CHANNELBAR_HOST:-workerd}
  if [ "$host" = serve ]; then
    say "Building dist/channelbar-race"
    pack_site
    go build -race -tags=pages -o dist/channelbar-race ./cmd/channelbar
  fi
  say "Testing end to end on $host"
  local file status=0
  for file; do run_test_file "$file" || run_browser_file_again "$file" || status=1; done
  return $status
}

run_test_file() {
  local status=0
  node --import tsx --test --test-force-exit --test-timeout=1200000 --test-reporter=spec --test-reporter-destination=stdout \
    --test-reporter=tap --test-reporter-destination=dist/e2e.tap "$1" || status=1
  sed -n "s/^ *ok [0-9]* - \(.*\) # SKIP *\(.*\)/=== SKIP on $host: \1: \2/p" dist/e2e.tap >>dist/skipped.txt
  return $status
}

# A browser's driver now and then fails to start or loses its page. A data race is never excused.
run_browser_file_again() {
  grep -qE 'support/(browser|engines|previewer|readers)\.ts' "$1" && ! grep -q 'DATA RACE' dist/e2e.tap || return 1
  say "Running $1 once more"
  run_test_file "$1" && echo "=== PASSED ONLY AT THE SECOND TRY on $host: $1" >>dist/skipped.txt
}

test_all() {
  build
  : >dist/skipped.txt
  test_go
  CHANNELBAR_HOST=workerd test_end_to_end e2e/*.test.ts
  # Every test that starts an instance runs again, but for those about workerd itself and those that ran on serve.
  CHANNELBAR_HOST=serve test_end_to_end $(grep -l startWorker e2e/*.test.ts | grep -Ev '/(worker-(host|memory)|crawl-memory|bounds|serve|rendering)\.')
  if [ -s dist/skipped.txt ]; then
    say "Passed, but these tests were skipped or needed a second try:"
    cat dist/skipped.txt
  else
    say "Passed, with no test skipped"
  fi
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
  for project in $(find native static worker -name tsconfig.json); do tsc --project "$project"; done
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
  test) test_all ;;
  e2e) need_packages; test_end_to_end "$@" ;;
  lint) need_packages; lint ;;
  bench) build; need_chromium; exec node --import tsx bench/run.ts "$@" ;;
  release) release "$@" ;;
  deploy) build_site; build_worker; exec node --import tsx worker/scripts/deploy.ts "$@" ;;
  *) usage >&2; exit 2 ;;
esac
