#!/bin/sh
# Pays one action with curl and jq. curl retries with the same body, so nothing is paid twice.
set -eu
now=$(date +%s)

# The token goes through a pipe, which keeps it out of the list of processes.
answer=$(echo "Authorization: Bearer $TOLLGATE_TOKEN" |
  curl -sS --fail --retry 5 --retry-connrefused -H @- "$TOLLGATE_URL/v1/events?wait=true" --data-binary '
{"id":"job-'"$now-$$"'","world":"main","type":"profession.selected","at":'"$now"',"player":"yew",
 "data":{"profession":"miner"}}
{"id":"swing-'"$now-$$"'","world":"main","type":"action.performed","at":'"$now"',"player":"yew",
 "data":{"action":"mine.iron_ore","pos":{"x":812,"y":40,"z":-7}}}')

printf '%s' "$answer" |
  jq -r '.results[] | .message // (.events[] | select(.type == "payout.issued") | "\(.player) earned \(.data.net)")'
