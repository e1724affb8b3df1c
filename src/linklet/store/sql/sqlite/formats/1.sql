-- Format 1. It is released: never edit it.

PRAGMA application_id = 1282304876;

CREATE TABLE site (id TEXT NOT NULL, origin TEXT, origin_digest TEXT) STRICT;
INSERT INTO site (id) VALUES (lower(hex(randomblob(8))));

CREATE TABLE users (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    name_key TEXT NOT NULL UNIQUE,
    admin INTEGER NOT NULL,
    disabled INTEGER NOT NULL DEFAULT 0,
    created_at REAL,
    password_hash TEXT,
    epoch INTEGER NOT NULL DEFAULT 0,
    deleted_at REAL,
    version INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX deleted_users ON users (deleted_at) WHERE deleted_at IS NOT NULL;
INSERT INTO users (id, name, name_key, admin)
VALUES (1, 'admin', 'admin', 1);

CREATE TABLE secrets (name TEXT PRIMARY KEY, value BLOB NOT NULL) STRICT, WITHOUT ROWID;

CREATE TABLE limits (bucket TEXT PRIMARY KEY, full_at REAL NOT NULL) STRICT, WITHOUT ROWID;

CREATE TABLE tokens (
    digest TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    user_id INTEGER NOT NULL,
    name TEXT NOT NULL,
    created_at REAL NOT NULL,
    expires_at REAL,
    epoch INTEGER NOT NULL,
    scopes TEXT NOT NULL  -- JSON
) STRICT, WITHOUT ROWID;
CREATE INDEX tokens_by_user ON tokens (user_id, kind);
CREATE INDEX tokens_by_kind ON tokens (kind);
CREATE INDEX tokens_by_expiry ON tokens (expires_at) WHERE expires_at IS NOT NULL;

CREATE TABLE links (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    version INTEGER NOT NULL,
    owner INTEGER NOT NULL,
    code TEXT NOT NULL,
    kind INTEGER NOT NULL,
    url TEXT NOT NULL,  -- only the layout, where origin_key is set
    created_at REAL NOT NULL,
    expires_at REAL,
    title TEXT,
    tags TEXT NOT NULL,  -- one a line
    public INTEGER NOT NULL,
    reuse_key BLOB,
    origin_key INTEGER,
    path_key INTEGER,
    query_key INTEGER,
    extras TEXT  -- JSON
) STRICT;
CREATE INDEX links_by_expiry ON links (expires_at) WHERE expires_at IS NOT NULL;
CREATE INDEX links_by_origin ON links (origin_key) WHERE origin_key IS NOT NULL;
CREATE INDEX links_by_path ON links (path_key) WHERE path_key IS NOT NULL;
CREATE INDEX links_by_query ON links (query_key) WHERE query_key IS NOT NULL;
CREATE INDEX links_by_owner ON links (owner);
-- An imported link keeps its date, so this is not the order of ids.
CREATE INDEX links_by_age ON links (created_at);
-- The fold asks which links count for more than themselves and the site.
CREATE INDEX notable_links ON links (id) WHERE public OR tags != '' OR owner != 1;
CREATE INDEX public_links ON links (public) WHERE public = 1;
CREATE INDEX public_links_by_owner ON links (owner) WHERE public = 1;
CREATE UNIQUE INDEX links_by_reuse_key ON links (reuse_key) WHERE reuse_key IS NOT NULL;
CREATE INDEX links_by_import_key ON links (extras ->> '$.import_key') WHERE instr(extras, '"import_key":');
-- For their sum. With the id second, an import only appends to it.
CREATE INDEX imported_visits ON links (owner, id, extras ->> '$.imported_visits')
WHERE extras ->> '$.imported_visits' IS NOT NULL;

-- A row that was removed, or whose link was, is a tombstone: it has last_owner to free_at.
CREATE TABLE codes (
    code TEXT PRIMARY KEY,  -- with @domain, unless that is the default one
    link_id INTEGER NOT NULL,
    folded TEXT,  -- NULL where case matters
    last_owner INTEGER,
    last_kind INTEGER,
    ended_at REAL,
    expired INTEGER,
    free_at REAL,
    free_rank INTEGER,  -- the code's place in `shortest`, once free_at has come
    domain TEXT AS (substr(code, instr(code || '@', '@') + 1))
) STRICT, WITHOUT ROWID;
CREATE INDEX codes_by_folded ON codes (folded) WHERE folded IS NOT NULL;
CREATE INDEX resting_codes ON codes (free_at) WHERE free_at IS NOT NULL AND free_rank IS NULL;
CREATE INDEX free_codes ON codes (domain, free_rank) WHERE free_rank IS NOT NULL;

CREATE TABLE counters (name TEXT PRIMARY KEY, last INTEGER NOT NULL) STRICT, WITHOUT ROWID;

CREATE TABLE blocked_hosts (
    host TEXT PRIMARY KEY,
    blocked_by INTEGER NOT NULL,
    blocked_at REAL NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE parts (key INTEGER PRIMARY KEY, text TEXT NOT NULL, stamp REAL) STRICT;
CREATE INDEX stamped_parts ON parts (stamp) WHERE stamp IS NOT NULL;

CREATE TABLE link_tags (
    tag_key TEXT NOT NULL,
    link_id INTEGER NOT NULL,
    public INTEGER NOT NULL,
    PRIMARY KEY (tag_key, link_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX public_tags ON link_tags (tag_key, link_id) WHERE public;

CREATE VIRTUAL TABLE link_words USING fts5 (
    words, content='', contentless_delete=1, detail=none, tokenize=ascii
);
CREATE VIRTUAL TABLE link_terms USING fts5vocab (link_words, instance);

CREATE TABLE versions (
    link_id INTEGER NOT NULL,
    number INTEGER NOT NULL,
    editor INTEGER NOT NULL,
    at REAL NOT NULL,
    fields TEXT NOT NULL,  -- JSON
    PRIMARY KEY (link_id, number)
) STRICT;

CREATE TABLE comments (
    link_id INTEGER NOT NULL,
    id INTEGER PRIMARY KEY,
    created_at REAL NOT NULL,
    author INTEGER NOT NULL,
    browser TEXT NOT NULL,
    client TEXT NOT NULL,
    name TEXT,
    is_registered INTEGER NOT NULL,
    text TEXT NOT NULL,
    tags TEXT NOT NULL  -- JSON
) STRICT;
CREATE INDEX comments_by_link ON comments (link_id);
CREATE INDEX comments_by_author ON comments (author);

CREATE TABLE reports (
    id TEXT PRIMARY KEY,
    link_id INTEGER NOT NULL,
    comment_id INTEGER NOT NULL,  -- 0 for the link itself
    created_at REAL NOT NULL,
    reason TEXT NOT NULL
) STRICT;
CREATE INDEX reports_by_age ON reports (created_at);
CREATE INDEX reports_by_subject ON reports (link_id, comment_id);

CREATE TABLE bans (
    client TEXT PRIMARY KEY,
    created_at REAL NOT NULL,
    cause TEXT NOT NULL
) STRICT;
CREATE INDEX bans_by_age ON bans (created_at);

CREATE TABLE check_run (version INTEGER NOT NULL, state TEXT NOT NULL) STRICT;
INSERT INTO check_run VALUES (0, '{}');

CREATE TABLE webhooks (
    id TEXT PRIMARY KEY,
    url TEXT NOT NULL,
    events TEXT NOT NULL,  -- JSON
    secret TEXT NOT NULL,
    created_at REAL NOT NULL,
    enabled INTEGER NOT NULL,
    changes INTEGER NOT NULL,
    visits INTEGER NOT NULL,
    dropped INTEGER NOT NULL,
    delivered_at REAL,
    failures INTEGER NOT NULL,
    error TEXT,
    paused_until REAL NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE outbox (
    id TEXT PRIMARY KEY,
    webhook TEXT NOT NULL,
    is_visits INTEGER NOT NULL,
    body TEXT NOT NULL,
    due_at REAL NOT NULL,
    number INTEGER NOT NULL,
    tries INTEGER NOT NULL
) STRICT;
CREATE INDEX outbox_by_due ON outbox (webhook, is_visits, due_at, number);
CREATE INDEX outbox_by_number ON outbox (webhook, is_visits, number);

CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    code TEXT NOT NULL
) STRICT;

CREATE TABLE lists (
    id TEXT PRIMARY KEY,
    owner INTEGER NOT NULL,
    name TEXT NOT NULL,
    published INTEGER NOT NULL,
    created_at REAL NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX lists_by_owner ON lists (owner);

CREATE TABLE list_items (
    list_id TEXT NOT NULL,
    code TEXT NOT NULL,
    link_id INTEGER NOT NULL,
    key TEXT NOT NULL,
    label TEXT,
    PRIMARY KEY (list_id, code)
) STRICT, WITHOUT ROWID;

CREATE TABLE ledgers (
    scope INTEGER PRIMARY KEY,
    oldest INTEGER,
    head BLOB NOT NULL,
    journal BLOB NOT NULL
) STRICT;
CREATE INDEX ledgers_by_oldest ON ledgers (oldest) WHERE oldest IS NOT NULL;

CREATE TABLE rankings (
    scope INTEGER PRIMARY KEY,
    board INTEGER NOT NULL,
    day_score REAL NOT NULL,
    week_score REAL NOT NULL,
    month_score REAL NOT NULL,
    year_score REAL NOT NULL
) STRICT;
CREATE INDEX day_ranking ON rankings (board, day_score);
CREATE INDEX week_ranking ON rankings (board, week_score);
CREATE INDEX month_ranking ON rankings (board, month_score);
CREATE INDEX year_ranking ON rankings (board, year_score);

CREATE TABLE rollups (
    scope INTEGER NOT NULL,
    day INTEGER NOT NULL,
    upto INTEGER NOT NULL,
    summary BLOB NOT NULL,
    detail BLOB NOT NULL,
    PRIMARY KEY (scope, day)
) STRICT;

CREATE TABLE packs (
    scope INTEGER NOT NULL,
    day INTEGER NOT NULL,
    start INTEGER NOT NULL,
    events BLOB NOT NULL,
    PRIMARY KEY (scope, day, start)
) STRICT;
CREATE INDEX packs_by_day ON packs (day);

CREATE TABLE labels (key INTEGER PRIMARY KEY, texts TEXT NOT NULL, day INTEGER NOT NULL) STRICT;
CREATE INDEX labels_by_day ON labels (day);

-- An unfinished batch has been applied to every scope from down_to upward.
CREATE TABLE batches (id TEXT PRIMARY KEY, down_to INTEGER NOT NULL) STRICT, WITHOUT ROWID;
