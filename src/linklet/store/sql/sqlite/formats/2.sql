-- Format 2: the trash, undoable bulk jobs, repeated forms, suspended keys, reversible bans
-- and the event stream.

ALTER TABLE site ADD COLUMN clock TEXT;  -- JSON
-- The id up to which links are indexed in this format's way. NULL once all are.
ALTER TABLE site ADD COLUMN reindexed INTEGER;
-- How often data was erased, and how many of those erasures have been scrubbed from the files.
ALTER TABLE site ADD COLUMN erasures INTEGER NOT NULL DEFAULT 0;
ALTER TABLE site ADD COLUMN scrubbed INTEGER NOT NULL DEFAULT 0;
-- Format 1 left old rows in its free pages, which -1 stands for.
UPDATE site SET reindexed = 0, scrubbed = -1 WHERE EXISTS (SELECT 1 FROM codes);

CREATE TABLE trash (
    id INTEGER PRIMARY KEY,
    version INTEGER NOT NULL,
    owner INTEGER NOT NULL,
    code TEXT NOT NULL,
    deleted_at REAL NOT NULL,
    deleted_by INTEGER NOT NULL,
    fields TEXT NOT NULL  -- JSON
) STRICT;
CREATE INDEX trash_by_age ON trash (deleted_at);
CREATE INDEX trash_by_owner ON trash (owner, deleted_at);
CREATE INDEX trash_by_code ON trash (code, deleted_at);

CREATE TABLE bulk_changes (
    job TEXT NOT NULL,
    link_id INTEGER NOT NULL,
    user_id INTEGER NOT NULL,
    at REAL NOT NULL,
    fields TEXT NOT NULL,  -- JSON
    PRIMARY KEY (job, link_id)
) STRICT;
CREATE INDEX bulk_changes_by_link ON bulk_changes (link_id);
CREATE INDEX bulk_changes_by_age ON bulk_changes (at);

CREATE TABLE submissions (
    key TEXT PRIMARY KEY,
    expires_at REAL NOT NULL,
    answered_at REAL,
    answer BLOB
) STRICT;
CREATE INDEX submissions_by_expiry ON submissions (expires_at);
CREATE INDEX answered_submissions ON submissions (answered_at) WHERE answered_at IS NOT NULL;

ALTER TABLE users ADD COLUMN keys_epoch INTEGER NOT NULL DEFAULT 0;
ALTER TABLE users ADD COLUMN skips_trash INTEGER NOT NULL DEFAULT 0;

-- This secret exists once someone has signed in.
INSERT INTO secrets (name, value) SELECT 'browsers', randomblob(32)
WHERE EXISTS (SELECT 1 FROM tokens WHERE kind = 'session')
   OR EXISTS (SELECT 1 FROM users WHERE password_hash IS NOT NULL);

-- LinkRecord computes these, and the pass of `store.reindexing` gives them to existing links.
ALTER TABLE links ADD COLUMN listed_from REAL;
ALTER TABLE links ADD COLUMN listed_until REAL;
ALTER TABLE links ADD COLUMN collect_at REAL;
ALTER TABLE links ADD COLUMN collect_traits INTEGER;
CREATE INDEX collectable_links ON links (collect_at) WHERE collect_at IS NOT NULL;
CREATE INDEX links_by_client ON links (extras ->> '$.client') WHERE owner = 0;

ALTER TABLE comments ADD COLUMN is_hidden INTEGER NOT NULL DEFAULT 0;
CREATE INDEX comments_by_client ON comments (author, client);

ALTER TABLE reports ADD COLUMN poster TEXT NOT NULL DEFAULT '';
ALTER TABLE reports ADD COLUMN code TEXT NOT NULL DEFAULT '';
ALTER TABLE reports ADD COLUMN evidence TEXT NOT NULL DEFAULT '';  -- JSON
CREATE INDEX reports_by_poster ON reports (poster);

ALTER TABLE bans ADD COLUMN link_id INTEGER NOT NULL DEFAULT 0;
-- An earlier ban stopped no posts, and the upgrade does not stop them either.
ALTER TABLE bans ADD COLUMN is_settled INTEGER NOT NULL DEFAULT 1;
ALTER TABLE bans ADD COLUMN was_disabled INTEGER NOT NULL DEFAULT 0;
CREATE INDEX bans_by_link ON bans (link_id);
CREATE INDEX unsettled_bans ON bans (is_settled, created_at);

ALTER TABLE outbox ADD COLUMN link_id INTEGER NOT NULL DEFAULT 0;
UPDATE outbox
SET link_id = coalesce((SELECT link_id FROM codes WHERE code = body ->> '$.data.code'), 0)
WHERE NOT is_visits;
CREATE INDEX outbox_by_link ON outbox (link_id);

CREATE TABLE events (
    id TEXT PRIMARY KEY,
    at REAL NOT NULL,
    actor INTEGER NOT NULL,
    action TEXT NOT NULL,
    link_id INTEGER NOT NULL,
    subject TEXT NOT NULL,  -- JSON
    changes TEXT NOT NULL  -- JSON
) STRICT;
