#!/usr/bin/env bash
# Keeps the work folder in a private git repository, as one commit without history.
#
#   store.sh restore|save
#
# STORE_URL is the repository and STORE_KEY its deploy key. STORE_PUBLIC_URL is where anyone could read it if it were
# public. WORK is the work folder, and STORE_CLONE a scratch folder that both steps share.
set -euo pipefail

readonly BRANCH=work-store
readonly PIECE=.store-piece-
# GitHub refuses a file of over 100 MiB and a push of over 2 GB.
readonly PIECE_BYTES="${STORE_PIECE_BYTES:-45000000}" PUSH_BYTES="${STORE_PUSH_BYTES:-1000000000}"

fail() { printf 'error: %s\n' "$*" >&2; exit 2; }
in_clone() { git -C "$STORE_CLONE" -c user.name=claimbench -c user.email=claimbench@invalid -c core.autocrlf=false "$@"; }

use_key() {
  [[ -n "${STORE_KEY:-}" ]] || return 0
  key_file=$(mktemp)
  trap 'rm -f "$key_file"' EXIT
  printf '%s\n' "$STORE_KEY" >"$key_file"
  export GIT_SSH_COMMAND="ssh -i ${key_file@Q} -o IdentitiesOnly=yes -o StrictHostKeyChecking=accept-new"
}

refuse_public() {
  if GIT_TERMINAL_PROMPT=0 git -C / -c credential.helper= ls-remote "$STORE_PUBLIC_URL" >/dev/null 2>&1; then
    fail "$STORE_PUBLIC_URL is public, and the work store holds others' articles. Make that repository private."
  fi
}

restore() {
  local heads first
  [[ ! -e "$WORK" ]] || fail "$WORK exists. Move it away."
  # Only a repository that answers can be taken for an empty one.
  heads=$(git ls-remote --heads "$STORE_URL" "$BRANCH") || fail "$STORE_URL cannot be read. Check its deploy key."
  git init --quiet "$STORE_CLONE"
  mkdir -p "$WORK"
  if [[ -n "$heads" ]]; then
    in_clone fetch --quiet --depth 1 "$STORE_URL" "$BRANCH:refs/restored"
    in_clone read-tree refs/restored
    in_clone checkout-index --all --prefix "$(realpath "$WORK")/"
    while IFS= read -r -d '' first; do
      cat "${first%0000}"* >"${first%"$PIECE"0000}"
      rm "${first%0000}"*
    done < <(find "$WORK" -name "*${PIECE}0000" -print0)
  fi
  touch "$STORE_CLONE/.git/whole"
}

# Sends what is staged so far, to a branch that no restore reads.
send_ahead() {
  ahead=$(in_clone commit-tree -m "Part of a save" ${ahead:+-p "$ahead"} "$(in_clone write-tree)")
  in_clone push --quiet --force "$STORE_URL" "$ahead:refs/heads/$BRANCH-incoming"
}

save() {
  local restored size file staged=0 parts=() commit
  [[ -e "$STORE_CLONE/.git/whole" ]] || fail "The store was not restored, so saving would replace it with less."
  restored=$(in_clone rev-parse --quiet --verify refs/restored || true)
  ahead=
  # A build writes its media archives again.
  tar -C "$WORK" --exclude ./archives -cf - . | tar -C "$STORE_CLONE" -xf -
  while IFS= read -r -d '' file; do
    split --bytes "$PIECE_BYTES" --numeric-suffixes --suffix-length 4 "$file" "$file$PIECE"
    rm "$file"
  done < <(find "$STORE_CLONE" -name .git -prune -o -type f ! -name "*$PIECE*" -size "+${PIECE_BYTES}c" -print0)
  while IFS= read -r -d '' file; do
    size=$(stat --format %s "$STORE_CLONE/$file")
    if ((staged > 0 && staged + size > PUSH_BYTES)); then
      printf '%s\0' "${parts[@]}" | in_clone update-index --add -z --stdin
      send_ahead
      staged=0 parts=()
    fi
    staged=$((staged + size)) parts+=("$file")
  done < <(in_clone ls-files -z --others --modified | while IFS= read -r -d '' file; do
    [[ ! -e "$STORE_CLONE/$file" ]] || printf '%s\0' "$file"
  done)
  in_clone add --all --force
  commit=$(in_clone commit-tree -m "Work store" "$(in_clone write-tree)")
  in_clone push --quiet "--force-with-lease=$BRANCH:$restored" "$STORE_URL" "$commit:refs/heads/$BRANCH" ||
    fail "The store is not saved. If another run saved it meanwhile, that one stands."
  [[ -z "$ahead" ]] || in_clone push --quiet "$STORE_URL" ":refs/heads/$BRANCH-incoming"
}

: "${STORE_URL:?}" "${STORE_PUBLIC_URL:?}" "${STORE_CLONE:?}" "${WORK:=work}"
refuse_public
use_key
case "${1:-}" in
  restore) restore ;;
  save) save ;;
  *) fail "Usage: store.sh restore|save" ;;
esac
