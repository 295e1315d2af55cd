"""The workspace's tables. A change is a new migration; released ones are never edited."""

import sqlite3

# Marks a SQLite file as ours: "hBOA" in ASCII.
APPLICATION_ID = 0x68424F41

_FIRST_TABLES = """
create table instances (
    id integer primary key,
    digest text not null unique,
    content blob not null
);
-- Never changed, so that a run replays whatever became of the bias's name.
create table bias_versions (
    id integer primary key,
    digest text not null unique,
    content blob not null
);
-- Only what is listed and filtered, so that a scan reads few pages.
create table runs (
    id integer primary key autoincrement,
    created real not null,
    status text not null,
    instance_id integer not null references instances,
    instance text not null,
    family text not null,
    size integer not null,
    sense text not null,
    algorithm text not null,
    seed integer not null,
    bias_version integer references bias_versions,
    bias text,
    kappa real,
    max_distance real,
    fixed_population integer,
    hill_climbing integer not null,
    target real,
    best real,
    reached integer,
    optimal integer,
    ending text,
    cpu_seconds real,
    evaluations integer,
    hc_steps integer,
    generations integer,
    population integer,
    models integer not null default 0,
    deleted real
);
create index running_runs on runs (id) where status = 'running';
create index runs_by_instance on runs (instance_id, status, deleted, algorithm, bias);
create table run_details (
    run_id integer primary key references runs on delete cascade,
    settings text not null,
    violations integer,
    course blob,
    splits blob
);
create table tags (
    run_id integer not null references runs on delete cascade,
    tag text not null,
    primary key (run_id, tag)
) without rowid;
create table biases (
    id integer primary key autoincrement,
    name text not null,
    version integer not null references bias_versions,
    summary text not null,
    history text not null,
    deleted real
);
create unique index bias_names on biases (name) where deleted is null;
create table bias_runs (
    bias_id integer not null references biases on delete cascade,
    run_id integer not null,
    primary key (bias_id, run_id)
) without rowid;
create table documents (
    kind text not null,
    name text not null,
    content text not null,
    primary key (kind, name)
)
"""

_CALLS = """
create table journals (
    id integer primary key,
    identity text not null,
    created real not null,
    facts text not null,
    inputs text not null default '{}',
    finished integer not null default 0
);
create index journals_by_identity on journals (identity);
-- A point is packed bits, or float64 values where `bits` is 0.
create table calls (
    id integer primary key,
    journal_id integer not null references journals on delete cascade,
    bits integer not null,
    point blob not null,
    value real,
    failure text,
    seconds real not null
);
create index calls_by_journal on calls (journal_id);
create table journal_runs (
    run_id integer primary key references runs on delete cascade,
    journal_id integer not null references journals on delete cascade
)
"""

_CLAIMS_AND_FINDINGS = """
alter table runs add column claim text;
update runs set claim = case when not optimal then '' when ending = 'proved' then 'proved'
    else 'matches' end where status = 'finished';
alter table runs add column stated_optimum;
-- A whole value past 2^53, which `best` can only round.
alter table runs add column whole_best text;
alter table run_details add column findings blob;
update biases set summary = json_set(summary, '$.holds', json_object('splits',
    'the splits of ' || json_extract(summary, '$.models') || ' models'))
"""

_ONE_KIND_OF_RUN = """
-- A run's methods, bound, reasons and notes, as JSON.
alter table run_details add column account text not null default '{}';
-- Whether variables were held, so that the run says nothing of the instance without the holds.
alter table runs add column held integer not null default 0
"""

# The statements that lead to each version, from 1 up.
MIGRATIONS = [_FIRST_TABLES, _CALLS, _CLAIMS_AND_FINDINGS, _ONE_KIND_OF_RUN]


def migrate(connection: sqlite3.Connection) -> None:
    """Apply what is pending inside the caller's transaction, so that it happens once or not."""
    # Slow to import, and needed only when the schema changes.
    from sqlite_utils import Database, Migrations

    migrations = Migrations("workspace")
    for version, script in enumerate(MIGRATIONS, 1):

        @migrations(name=f"version {version}")
        def step(db: Database, script: str = script) -> None:
            # executescript would commit.
            for statement in script.split(";\n"):
                db.execute(statement)
            if script is _ONE_KIND_OF_RUN:
                from solver.store.minimisations import into_runs

                into_runs(connection)

    migrations.apply(Database(connection, execute_plugins=False))
    connection.execute(f"pragma application_id = {APPLICATION_ID}")
    connection.execute(f"pragma user_version = {len(MIGRATIONS)}")
