-- One row, which says what code made the rows and the views. Older builds read it to learn that they are too old,
-- so these columns must stay.
CREATE TABLE tollgate_store.versions (
    -- Of the fold that made the rows. A database from before this table has version 1.
    projection integer NOT NULL,
    -- The release that last applied the views, as major, minor and patch.
    release    integer[] NOT NULL,
    views_hash text NOT NULL
);
CREATE UNIQUE INDEX ON tollgate_store.versions ((true));
INSERT INTO tollgate_store.versions VALUES (1, '{0,0,0}', '');
