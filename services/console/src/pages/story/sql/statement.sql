-- The changes in the currency $3 from the position $4 up to, but without, $5.
SELECT at, max(at) OVER (ORDER BY position, leg) AS posted_at, cause, reason, other_kind, other, wallet, escrow, debt
FROM ({changes}
) AS changes
WHERE currency = $3 AND position >= $4 AND position < $5
ORDER BY position, leg
