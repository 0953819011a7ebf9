#!/bin/bash
# Run against the base branch's report, if there is one. The exit code is kept for the action's last step.
set -u
out=$RUNNER_TEMP/web3sentinel-run base=$RUNNER_TEMP/web3sentinel-base
options=(--repo . --out "$out")
[ -f "$base/report.json" ] && options+=(--compare "$base/report.json")
while IFS= read -r -d '' word; do
  [ -n "$word" ] && options+=("$word")
done < <(xargs printf '%s\0' <<<"$ARGUMENTS")

"$RUNNER_TEMP/web3sentinel/bin/web3sentinel" run "${options[@]}"
echo "code=$?" >>"$GITHUB_OUTPUT"

if [ -f "$out/report.json" ]; then
  mkdir -p "$base" && cp "$out/report.json" "$base"
  cat "$out/report.md" >>"$GITHUB_STEP_SUMMARY"
  echo "reported=true" >>"$GITHUB_OUTPUT"
fi
