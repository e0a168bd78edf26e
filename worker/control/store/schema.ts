import type { Database } from "./database.ts";

export const FORMAT_VERSION = 1;

// Times are milliseconds since 1970. An `_entry` column is an audit entry's number, which orders events without ties.
// An `awaits` column is a feed number that live colos must acknowledge before the row moves on.
const TABLES = `
CREATE TABLE records (name TEXT PRIMARY KEY, epoch INTEGER NOT NULL, number INTEGER NOT NULL, audience TEXT, signed TEXT NOT NULL);
CREATE UNIQUE INDEX records_in_order ON records (epoch, number);
CREATE TABLE audit (number INTEGER PRIMARY KEY, signed TEXT NOT NULL);
CREATE TABLE control_countries (from_entry INTEGER PRIMARY KEY, country TEXT);

CREATE TABLE zones (id TEXT PRIMARY KEY, name TEXT NOT NULL UNIQUE, created_at INTEGER NOT NULL, certificates INTEGER NOT NULL);
CREATE TABLE tokens (
  id TEXT PRIMARY KEY, hash TEXT NOT NULL UNIQUE, kind TEXT NOT NULL, parent TEXT, role TEXT NOT NULL, zone TEXT,
  owner TEXT NOT NULL, scope TEXT, colos TEXT, created_at INTEGER NOT NULL, expires_at INTEGER);
CREATE INDEX tokens_by_parent ON tokens (parent) WHERE parent IS NOT NULL;
CREATE INDEX tokens_by_expiry ON tokens (expires_at) WHERE expires_at IS NOT NULL;

CREATE TABLE colos (
  id TEXT PRIMARY KEY, spec TEXT NOT NULL, state TEXT NOT NULL, invitation_hash TEXT UNIQUE, invitation_expires_at INTEGER,
  identity TEXT UNIQUE, credential_hash TEXT UNIQUE, attributes TEXT);
CREATE TABLE grants (
  colo TEXT NOT NULL, from_entry INTEGER NOT NULL, until_entry INTEGER, country TEXT NOT NULL, attributes TEXT NOT NULL,
  PRIMARY KEY (colo, from_entry));
CREATE TABLE presence (colo TEXT PRIMARY KEY, seen_at INTEGER NOT NULL, epoch INTEGER NOT NULL, number INTEGER NOT NULL);
CREATE TABLE round_trips (colo TEXT PRIMARY KEY, reported_at INTEGER NOT NULL, peers TEXT NOT NULL);

CREATE TABLE generations (
  generation INTEGER PRIMARY KEY, state TEXT NOT NULL, public_key TEXT, sealed_master TEXT, created_at INTEGER NOT NULL, awaits INTEGER);
CREATE TABLE colo_keys (
  colo TEXT NOT NULL, generation INTEGER NOT NULL, number INTEGER NOT NULL, outdated INTEGER NOT NULL,
  PRIMARY KEY (generation, colo));
CREATE TABLE policies (policy TEXT PRIMARY KEY, abe_policy TEXT NOT NULL);
CREATE TABLE policy_keys (
  id TEXT PRIMARY KEY, policy TEXT NOT NULL, public_key TEXT NOT NULL, escrow TEXT NOT NULL, closed INTEGER NOT NULL,
  generations TEXT NOT NULL, remove_after INTEGER, awaits INTEGER);
CREATE UNIQUE INDEX open_policy_keys ON policy_keys (policy) WHERE NOT closed;
CREATE INDEX policy_keys_by_wraps ON policy_keys (closed, generations);
CREATE INDEX unused_policy_keys ON policy_keys (remove_after) WHERE remove_after IS NOT NULL;
CREATE TABLE wraps (policy_key TEXT NOT NULL, generation INTEGER NOT NULL, ciphertext TEXT NOT NULL, PRIMARY KEY (policy_key, generation));
CREATE INDEX wraps_by_generation ON wraps (generation);

CREATE TABLE keys (
  zone TEXT NOT NULL, key_id TEXT NOT NULL, key_type TEXT NOT NULL, public_key TEXT NOT NULL, policy TEXT NOT NULL,
  policy_key TEXT NOT NULL, wrapped_data_key TEXT NOT NULL, sealed_key TEXT NOT NULL, arrived_sealed INTEGER NOT NULL,
  proved INTEGER NOT NULL, exposed INTEGER NOT NULL, created_at INTEGER NOT NULL, retires_at INTEGER,
  replaced_in TEXT, PRIMARY KEY (zone, key_id));
CREATE INDEX keys_by_policy_key ON keys (policy_key);
CREATE INDEX pending_keys ON keys (created_at) WHERE NOT proved;
CREATE INDEX exposed_keys ON keys (zone, key_id) WHERE exposed;
CREATE INDEX retiring_keys ON keys (retires_at) WHERE retires_at IS NOT NULL;
CREATE INDEX replaced_keys ON keys (replaced_in) WHERE replaced_in IS NOT NULL;

CREATE TABLE certificates (
  serial INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, zone TEXT NOT NULL, key_id TEXT NOT NULL, served_key_id TEXT,
  fingerprint TEXT NOT NULL, hosts TEXT NOT NULL, issuer TEXT NOT NULL, signature TEXT NOT NULL, priority INTEGER NOT NULL,
  bundle_method TEXT NOT NULL, policy_text TEXT, geo_label TEXT, expires_on INTEGER NOT NULL, uploaded_on INTEGER NOT NULL,
  modified_on INTEGER NOT NULL, chain TEXT NOT NULL);
CREATE INDEX certificates_by_zone ON certificates (zone, serial, hosts);
CREATE INDEX certificates_by_key ON certificates (zone, key_id);
CREATE INDEX certificates_by_served_key ON certificates (zone, served_key_id);
CREATE TABLE hosts (host TEXT NOT NULL, certificate TEXT NOT NULL, zone TEXT NOT NULL, PRIMARY KEY (host, certificate));
CREATE INDEX hosts_by_certificate ON hosts (certificate);

CREATE TABLE key_periods (
  zone TEXT NOT NULL, key_id TEXT NOT NULL, from_entry INTEGER NOT NULL, until_entry INTEGER, from_time INTEGER NOT NULL,
  until_time INTEGER, policy TEXT NOT NULL, arrived_sealed INTEGER NOT NULL, hosts TEXT NOT NULL,
  PRIMARY KEY (zone, key_id, from_entry));
CREATE TABLE openings (
  zone TEXT NOT NULL, key_id TEXT NOT NULL, from_entry INTEGER NOT NULL, colo TEXT NOT NULL,
  PRIMARY KEY (zone, key_id, from_entry, colo));
CREATE TABLE exposures (
  policy TEXT NOT NULL, colo TEXT NOT NULL, from_entry INTEGER NOT NULL, until_entry INTEGER NOT NULL,
  PRIMARY KEY (policy, colo, from_entry));

CREATE TABLE snapshot (serial INTEGER PRIMARY KEY, source TEXT NOT NULL, json TEXT NOT NULL);
CREATE TABLE held_records (
  name TEXT PRIMARY KEY, epoch INTEGER NOT NULL, number INTEGER NOT NULL, digest TEXT NOT NULL UNIQUE, signed TEXT NOT NULL)`;

/** Creates the tables in an empty database, and refuses a newer one without touching it. */
export function prepareDatabase(db: Database): void {
  if (db.exists("sqlite_master WHERE name = 'meta'")) {
    const version = db.getMeta<number>("version");
    if (version === FORMAT_VERSION) return;
    throw new Error(
      `control's database has format version ${version}, and this geokey reads ${FORMAT_VERSION}: upgrade geokey`,
    );
  }
  db.transaction(() => {
    db.run("CREATE TABLE meta (name TEXT PRIMARY KEY, json TEXT NOT NULL)");
    for (const statement of TABLES.split(";")) db.run(statement);
    db.setMeta("version", FORMAT_VERSION);
  });
}
