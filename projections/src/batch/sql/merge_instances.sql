ON CONFLICT (instance, world) DO UPDATE
SET item       = excluded.item,
    properties = coalesce(excluded.properties, held.properties),
    made_at    = coalesce(excluded.made_at, held.made_at),
    kind       = coalesce(excluded.kind, held.kind),
    owner      = coalesce(excluded.owner, held.owner)
