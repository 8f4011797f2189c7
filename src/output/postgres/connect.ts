import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { ConnectionOptions } from 'node:tls';
import pg from 'pg';
import { messageOf } from '../../model/halt.js';

const CONNECT_MS = 15_000;

/** Whether each `sslmode` of psql uses TLS, in the order that it tries. */
const TRIES: Record<string, boolean[]> = {
  disable: [false],
  allow: [false, true],
  prefer: [true, false],
  require: [true],
  'verify-ca': [true],
  'verify-full': [true],
};
const TLS_PARAMETERS = /(?<=[?&])ssl(mode|rootcert|cert|key)?=[^&]*&?/g;

/** A setting from the address, else from its PG variable. */
function settingOf(address: string, name: string): string | undefined {
  const written = new RegExp(`[?&]${name}=([^&]+)`).exec(address)?.[1];
  return written ? decodeURIComponent(written) : process.env[`PG${name.toUpperCase()}`] || undefined;
}

function modeOf(address: string): string {
  const implied = /[?&]ssl=(true|1)\b/.test(address) ? 'require' : undefined;
  const isSystem = settingOf(address, 'sslrootcert') === 'system';
  const mode = settingOf(address, 'sslmode') ?? implied ?? (isSystem ? 'verify-full' : 'prefer');
  if (Object.hasOwn(TRIES, mode)) return mode;
  throw new Error(`sslmode must be one of ${Object.keys(TRIES).join(', ')}, not "${mode}"`);
}

/** The file that a setting names, else the one that psql looks for, if that exists. */
function fileOf(address: string, setting: string, usualName: string): string | undefined {
  const named = settingOf(address, setting);
  const usual = join(homedir(), '.postgresql', usualName);
  const path = named ?? (existsSync(usual) ? usual : undefined);
  return path && path !== 'system' ? readFileSync(path, 'utf8') : undefined;
}

function tlsOptions(address: string, mode: string): ConnectionOptions {
  const ca = fileOf(address, 'sslrootcert', 'root.crt');
  if (mode === 'verify-ca' && !ca) throw new Error('sslmode=verify-ca needs a file of authorities in sslrootcert');
  const cert = fileOf(address, 'sslcert', 'postgresql.crt');
  const options = { ca, ...(cert && { cert, key: fileOf(address, 'sslkey', 'postgresql.key') }) };
  if (mode === 'verify-full') return options;
  // Given authorities, psql checks the chain in every mode. Only verify-full checks the name.
  return { ...options, rejectUnauthorized: ca !== undefined, checkServerIdentity: () => undefined };
}

/** Connects as psql would. The driver's own reading of `sslmode` verifies in every mode, and never falls back. */
export async function connect(address: string): Promise<pg.Client> {
  const mode = modeOf(address);
  const connectionString = address.replace(TLS_PARAMETERS, '');
  const isSocket = new pg.Client({ connectionString }).host.startsWith('/');
  const failures: unknown[] = [];
  for (const isEncrypted of isSocket ? [false] : TRIES[mode]!) {
    const ssl = isEncrypted && tlsOptions(address, mode);
    const client = new pg.Client({ connectionString, ssl, connectionTimeoutMillis: CONNECT_MS });
    // A lost connection also fails the query that is under way, which reports it.
    client.on('error', () => undefined);
    try {
      await client.connect();
      return client;
    } catch (error) {
      failures.push(error);
      void client.end().catch(() => undefined);
    }
  }
  const reasons = failures.map((error) => messageOf(error) || (error as NodeJS.ErrnoException).code);
  throw new Error([...new Set(reasons)].join('; '), { cause: failures.at(-1) });
}
