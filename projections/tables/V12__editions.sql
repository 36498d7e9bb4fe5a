-- A world that was projected before this column is on edition 1, whose logs have no marker.
ALTER TABLE tollgate_store.worlds ADD edition integer NOT NULL DEFAULT 1;
