-- Staff's events in the world $1, by the key $2, from the day $3 to the day $4. Those of one order share a `batch`.
WITH RECURSIVE matching AS NOT MATERIALIZED (
    SELECT position, id, player, type, data, CASE WHEN type NOT LIKE 'approval.%' THEN staff ->> 'order' END AS batch,
           staff ->> 'order' AS order_id
    FROM inputs
    WHERE world = $1 AND staff IS NOT NULL AND ($2::text IS NULL OR key = $2)
      AND ($3::text IS NULL OR received_at >= $3::date::timestamptz)
      AND ($4::text IS NULL OR received_at < ($4::date + 1)::timestamptz)),
