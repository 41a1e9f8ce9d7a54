#!/usr/bin/env bash
# Pushes the branch that build.sh made, if it made one, and opens a pull request into BASE.
set -euo pipefail
base=${1:?BASE} branch=$(git branch --show-current)
[[ "$branch" == release/* ]] || exit 0

git -c 'credential.helper=!gh auth git-credential' push --quiet --force origin "$branch"
if [[ -z "$(gh pr list --head "$branch" --json number --jq '.[].number')" ]]; then
  gh pr create --base "$base" --head "$branch" --title "$(git log -1 --format=%s)" --body "$(git log -1 --format=%b)"
fi
