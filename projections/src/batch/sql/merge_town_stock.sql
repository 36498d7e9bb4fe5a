ON CONFLICT (world, town, kind, owner, item) DO UPDATE SET count = held.count + excluded.count
