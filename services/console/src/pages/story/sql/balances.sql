-- The money of the player $2 just before each of the rising times $3: all that came, in the log's order, before the first
-- change that is dated then or later.
WITH changes AS NOT MATERIALIZED ({changes}
), spans AS (
    SELECT currency, width_bucket(at, $3) AS span, min(position) AS first, max(position) AS last,
           sum(wallet) AS wallet, sum(escrow) AS escrow, sum(debt) AS debt
    FROM changes
    GROUP BY 1, 2
)
SELECT nth, currency, next, dated.wallet - late.wallet AS balance, dated.escrow - late.escrow AS escrow,
       dated.debt - late.debt AS debt, late.wallet AS late
FROM unnest($3) WITH ORDINALITY AS asked (before, nth)
CROSS JOIN (SELECT currency FROM spans UNION SELECT currency FROM worlds WHERE world = $1) AS held
CROSS JOIN LATERAL (
    SELECT min(first) FILTER (WHERE span >= nth) AS next, max(last) FILTER (WHERE span < nth) AS last,
           coalesce(sum(wallet) FILTER (WHERE span < nth), 0) AS wallet, coalesce(sum(escrow) FILTER (WHERE span < nth), 0) AS escrow,
           coalesce(sum(debt) FILTER (WHERE span < nth), 0) AS debt
    FROM spans WHERE spans.currency = held.currency
) AS dated
CROSS JOIN LATERAL (
    -- The history is read a second time only if something came late.
    SELECT coalesce(sum(wallet), 0) AS wallet, coalesce(sum(escrow), 0) AS escrow, coalesce(sum(debt), 0) AS debt
    FROM changes
    WHERE last > next AND at < before AND position > next AND changes.currency = held.currency
) AS late
ORDER BY nth, currency <> (SELECT currency FROM worlds WHERE world = $1), currency
