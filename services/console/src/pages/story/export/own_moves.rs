//! SQL that leaves other people's moves out of the rows of the player `$2`.
//!
//! A transaction, and all that follows from it, is filed under one player whoever its sides are.

/// What a `from` or a `to` is when it is the player's wallet, escrow or debt. A clawback's `to` is a bare id.
const THEIRS: &str = "ARRAY[jsonb_build_object('kind', 'player', 'owner', $2::text),
    jsonb_build_object('kind', 'escrow', 'owner', $2::text),
    jsonb_build_object('kind', 'system', 'owner', 'debt:' || $2::text), to_jsonb($2::text)]";

/// The view does not tell a player from a group with the same id.
pub(super) const TRANSFERS: &str = "(giver = $2 OR taker = $2)
    AND (cause, giver, taker, currency, amount) IN (
        SELECT cause, from_owner, to_owner, currency, amount FROM moves
        WHERE world = $1 AND ((from_owner = $2 AND from_kind <> 'group') OR (to_owner = $2 AND to_kind <> 'group')))";

/// Signs of a ring name and count its other accounts.
pub(super) const EVIDENCE: &str =
    "(SELECT jsonb_agg(sign - ARRAY['feeders', 'collector', 'accounts'] ORDER BY nth)
      FROM jsonb_array_elements(evidence) WITH ORDINALITY AS signs (sign, nth))";

/// The column `data` of an input, a result or a row of the staff log.
pub(super) fn data() -> String {
    format!(
        "CASE WHEN {is_others} THEN data - ARRAY['from', 'to', 'amount', 'lot']
              WHEN data ?| ARRAY['moves', 'goods'] THEN data || {lists}
              WHEN jsonb_typeof(data -> 'of') = 'object' THEN jsonb_set(data, '{{of}}', (data -> 'of') || {reversed})
              WHEN data #>> '{{terms,action}}' IN ('reverse', 'undo') THEN (data - 'totals') #- '{{terms,charge}}'
              WHEN type = 'trade.made' AND data ->> 'seller' <> $2 THEN data - 'fee'
              ELSE data END",
        is_others = is_others("data"),
        lists = own_lists("data"),
        reversed = own_lists("data -> 'of'"),
    )
}

/// The column `data` of `events`. A refusal may quote another's balance, standing or move.
pub(super) fn result_data() -> String {
    format!(
        "CASE WHEN type = 'request.refused'
                   AND (data #>> '{{args,holder}}' <> $2 OR data #>> '{{args,player}}' <> $2 OR EXISTS (
                       SELECT FROM inputs AS sent, jsonb_array_elements(sent.data -> 'moves') AS move
                       WHERE (sent.id, sent.world, sent.type) = (events.cause, $1, 'transaction.requested')
                         AND (move #>> '{{from,kind}}' <> 'system' AND move -> 'from' <> ALL ({THEIRS}) OR {is_others})))
              THEN data - ARRAY['message', 'args']
              WHEN {IS_POOLED} THEN data
              ELSE {data} END",
        is_others = is_others("move"),
        data = data(),
    )
}

/// Whether a result is a move of the player's wages at a company, or of the wallet that they share.
const IS_POOLED: &str = "('company' IN (data #>> '{from,kind}', data #>> '{to,kind}')
    OR ARRAY[data -> 'from', data -> 'to'] && ARRAY(SELECT jsonb_build_object('kind', 'player', 'owner', unnest(shared_wallets))
                                                    FROM worlds WHERE world = $1))";

/// The rows of `events`, but for those that are wholly about others.
pub(super) fn results() -> String {
    format!(
        "player = $2 AND CASE type
             WHEN 'instance.made' THEN data ->> 'instance' IN (
                 SELECT instance FROM item_moves
                 WHERE world = $1 AND to_owner = $2 AND to_kind IN ('player', 'escrow') AND from_kind = 'system')
             WHEN 'charge.stopped' THEN NOT EXISTS (
                 SELECT FROM inputs AS sent
                 WHERE (sent.id, sent.world, sent.type) = (events.data ->> 'charge', $1, 'charge.scheduled') AND {scheduled})
             ELSE NOT {is_others} OR {IS_POOLED} END",
        scheduled = is_others("sent.data"),
        is_others = is_others("data"),
    )
}

/// Whether `json` is a move or a charge of which the player is no side.
fn is_others(json: &str) -> String {
    format!(
        "({json} #> '{{from,owner}}' IS NOT NULL AND NOT ARRAY[{json} -> 'from', {json} -> 'to'] && {THEIRS})"
    )
}

/// An object with the lists of moves that `json` has, each cut down to the player's.
fn own_lists(json: &str) -> String {
    format!(
        "(SELECT coalesce(jsonb_object_agg(field.name, (
                     SELECT coalesce(jsonb_agg(move ORDER BY nth), '[]')
                     FROM jsonb_array_elements(list) WITH ORDINALITY AS listed (move, nth) WHERE NOT {is_others})), '{{}}')
          FROM jsonb_each({json}) AS field (name, list)
          WHERE field.name IN ('moves', 'goods') AND jsonb_typeof(list) = 'array')",
        is_others = is_others("move"),
    )
}
