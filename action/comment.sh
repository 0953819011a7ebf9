#!/bin/bash
# Put report.md in this job's own comment on the pull request, which is made the first time.
set -euo pipefail
mark="<!-- web3sentinel $GITHUB_JOB -->" issues=repos/$GITHUB_REPOSITORY/issues
body=$RUNNER_TEMP/web3sentinel-comment.md
{ echo "$mark"; cat "$RUNNER_TEMP/web3sentinel-run/report.md"; } >"$body"

ours=".[] | select(.user.type == \"Bot\" and (.body | startswith(\"$mark\"))) | .id"
id=$(gh api --paginate "$issues/$PULL_REQUEST/comments" --jq "$ours" | sed -n 1p)
if [ -n "$id" ]; then
  gh api --silent --method PATCH "$issues/comments/$id" --field "body=@$body"
else
  gh api --silent --method POST "$issues/$PULL_REQUEST/comments" --field "body=@$body"
fi
