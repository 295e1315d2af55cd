-- A workspace as version 1 wrote it. Never regenerate it: later versions must still open this.
PRAGMA journal_mode = wal;
PRAGMA application_id = 1749176129;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE "_sqlite_migrations" (
   "id" INTEGER PRIMARY KEY,
   "migration_set" TEXT,
   "name" TEXT,
   "applied_at" TEXT
);
INSERT INTO "_sqlite_migrations" VALUES(1,'workspace','version 1','2027-01-02 06:24:16.625842+00:00');
CREATE TABLE bias_runs (
    bias_id integer not null references biases on delete cascade,
    run_id integer not null,
    primary key (bias_id, run_id)
) without rowid;
INSERT INTO "bias_runs" VALUES(1,1);
CREATE TABLE bias_versions (
    id integer primary key,
    digest text not null unique,
    content blob not null
);
INSERT INTO "bias_versions" VALUES(1,'2b6c36ce458fd31d748b8ba5566b19ea36d5ce6fe84c63374061b23f0bc84fb9',X'78011D8DDD0AC2300C85DF25D7512C9321BE4A2912BB4C0B595BDA6EA063EF6EEADD777E72B243A485E10E8050FD9B3BEFE0A9F12B95C0559329D446D1B3363297C74625D053B43793543E10CA1AB567109634B1280E08AD703FBEDE10665A82FCA7ACDA94C1E9ABF0EDB135A38A9CF22AD442EA33568D46221F457B3268CE17B4C3E81C76155711B4C63977FC0060BA3C26');
CREATE TABLE biases (
    id integer primary key autoincrement,
    name text not null,
    version integer not null references bias_versions,
    summary text not null,
    history text not null,
    deleted real
);
INSERT INTO "biases" VALUES(1,'old',1,'{"models":3,"runs":1,"families":["trap"],"sizes":[16],"categories":"distance","per_variable":false}','[[1798871058.9679415,"Learned from 1 run on trap-16-k4-seed0"]]',NULL);
CREATE TABLE documents (
    kind text not null,
    name text not null,
    content text not null,
    primary key (kind, name)
);
INSERT INTO "documents" VALUES('notes','a','[1,2]');
CREATE TABLE instances (
    id integer primary key,
    digest text not null unique,
    content blob not null
);
INSERT INTO "instances" VALUES(1,'57eff70f0d343a2e446b09b6e6c16459b54f27f1fab000ceaf95e766adbfc451',X'7801ED505B4EC3301034502084023D42E56F14255288108A44EF11E5C32D2EB594A455EC509E77E608AC1F8B620337C03FE319CFCE7AF78D4AF1CAE9DD3C2BAEE754F24E6A425BF64C81AF592B9A172DA89EEDB4B2DD29D10EAD2948521056DB4E2AD62950D224FD88AB8A2AB66CB84C40EE9584A2EAA60663296E75C0FB9051A0DFAE27D60BE3D7C6ACB0CEFC776733709357E4C6B636812580095C356C905EDFCCA6F97DD1E6354E477D4B91FB817B188F3FE8FF199B9E603C0806EEB978DCD8816DDC1FFFDBB07E14B6B46100751D9349349D4DCEC9C9E1D5657C747170761A1D4F8939D1C22209F0F3DED79123BA578275A823E27BC8519F2DECEDBFBFDB88DB47B8CF90FFD8A7AB431DD1A59290A30EFBFF02810995F4');
CREATE TABLE run_details (
    run_id integer primary key references runs on delete cascade,
    settings text not null,
    violations integer,
    course blob,
    splits blob
);
INSERT INTO "run_details" VALUES(1,'{"algorithm":"hboa","seed":1,"target":16.0,"time_limit":30.0,"generations":null,"population":40,"hill_climbing":true,"kappa":null,"max_distance":null}',0,X'78018B8E564A4FCD4B2D4A2CC9CCCF53D251883689D55150B2C9B400B2956A4A0D9580DC68A5D4B2C49C52B092629C6A920B4AE38B5393F3F35290D4A481CDB10152607392528B4B1006A049E6A62622B9004DB220BFA03407BF238BF3734A61BE3034037903E47E983762B91818999835022A1630BCD8C53BA1CDC39E61415E72ACB28F3D838482B0628C9F3DC385F9E78EC505D83380819E0376DAC0E1EC1920E0D172300681CD5A107E8FB6431A08A8E938680001231A0000AF755D0B',X'78018B8E562A2E492C2A2956D251883689D55150B2C9B400B2956A4A0D9580DC68A592A2D454B0ACB13944DA0445BA20B128350FA21DBB82E4FC529CF2B15C0C3C92AA8CCC2CAC6C1C9C5CDC3C7CFC8C4C200E3B88C7C7CFC0C40C65F3F23373B2B173F3F0F231B0F20345411C0E108F9F89858B13CA66646224060000BE362494');
INSERT INTO "run_details" VALUES(2,'{"algorithm":"hboa","seed":1,"target":16.0,"time_limit":30.0,"generations":null,"population":null,"hill_climbing":true,"kappa":4.0,"max_distance":null}',0,X'78018B8E564A4FCD4B2D4A2CC9CCCF53D25188368AD55150B2C9B400B2956A4A0D9580DC68A5D4B2C49C52B09262743536A5461035C905A5F1C5A9C9F97929486AD2C0E6D80029B03949A9C5250803D024735313915C802659905F509A83DF91C5F939A5305F189A81BC01723FCC1BB15C0C8C0D0C0C8C0C0AB2AFDA7A3CEC192A7AD6A6B2FBD83380818E03843680D06734207487A6434303231A0000938D499B',X'78018B8E562A2E492C2A2956D25188368AD55150B2C9B400B2956A4A0D9580DC68A592A2D454B0AC2154DA0445BA20B128350FA21DBB82E4FC529CF2B15C0C3C0C4CCC6CEC1C9C5CDC3CBCFC2CFC8C2CACECCC4C2CECCC7C8C480000CC17228C');
CREATE TABLE runs (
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
INSERT INTO "runs" VALUES(1,1.79887105890747761721e+09,'finished',1,'trap-16-k4-seed0','trap',16,'max','hboa',1,NULL,NULL,NULL,NULL,40,1,16.0,16.0,1,1,'proved',1.13224800000000236366e-03,160,216,3,40,3,NULL);
INSERT INTO "runs" VALUES(2,1.7988710589857728481e+09,'finished',1,'trap-16-k4-seed0','trap',16,'max','hboa',1,1,'old',4.0,NULL,NULL,1,16.0,16.0,1,1,'proved',9.54372000000036635469e-04,256,835,1,128,1,NULL);
CREATE TABLE tags (
    run_id integer not null references runs on delete cascade,
    tag text not null,
    primary key (run_id, tag)
) without rowid;
INSERT INTO "tags" VALUES(1,'kept');
CREATE UNIQUE INDEX "idx__sqlite_migrations_migration_set_name"
    ON "_sqlite_migrations" ("migration_set", "name");
CREATE INDEX running_runs on runs (id) where status = 'running';
CREATE INDEX runs_by_instance on runs (instance_id, status, deleted, algorithm, bias);
CREATE UNIQUE INDEX bias_names on biases (name) where deleted is null;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('runs',2);
INSERT INTO "sqlite_sequence" VALUES('biases',1);
COMMIT;
