ON CONFLICT (world, town, kind, name) DO UPDATE SET data = held.data || excluded.data
