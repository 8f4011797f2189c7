import { createHash } from 'node:crypto';
import { closeSync, copyFileSync, mkdirSync, openSync, readSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, parse } from 'node:path';
import type { Download, HarvestedRecord, Value } from '../model/record.js';
import type { FileRef } from '../model/sources.js';

const CHUNK_BYTES = 2 ** 20;
const HASH_IN_NAME = 10;

type Bytes = Pick<FileRef, 'sha256' | 'size'>;

function hashOfFile(path: string): string {
  const hash = createHash('sha256');
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  const file = openSync(path, 'r');
  try {
    for (let length = readSync(file, chunk); length > 0; length = readSync(file, chunk))
      hash.update(chunk.subarray(0, length));
  } finally {
    closeSync(file);
  }
  return hash.digest('hex');
}

function stateOf(path: string, { sha256, size }: Bytes): 'free' | 'same' | 'other' {
  const found = statSync(path, { throwIfNoEntry: false });
  if (!found) return 'free';
  return found.size === size && hashOfFile(path) === sha256 ? 'same' : 'other';
}

/** The names that a download may have, best first. The same bytes keep their name, and new bytes never take one over. */
function* namesFor(download: Download, { sha256 }: Bytes, earlier: FileRef[]): Generator<string> {
  const name = basename(download.name);
  const alike = earlier.filter((file) => file.sha256 === sha256);
  const same =
    alike.find(({ askedBy }) => askedBy === download.askedBy) ??
    alike.find(({ path }) => basename(path) === name) ??
    alike[0];
  if (same) yield basename(same.path);
  if (!earlier.some(({ path }) => basename(path) === name)) yield name;
  const { name: stem, ext } = parse(name);
  for (let copy = 1; ; copy++) yield `${stem}.${sha256.slice(0, HASH_IN_NAME)}${copy > 1 ? `-${copy}` : ''}${ext}`;
}

function saveFile(folder: string, download: Download, earlier: FileRef[]): FileRef {
  const { askedBy, type, validators } = download;
  const content = 'spooled' in download ? download.spooled : Buffer.from(download.base64, 'base64');
  const bytes: Bytes = Buffer.isBuffer(content)
    ? { sha256: createHash('sha256').update(content).digest('hex'), size: content.length }
    : { sha256: hashOfFile(content.path), size: content.size };
  const names = namesFor(download, bytes, earlier);
  for (;;) {
    const path = `${folder}/${names.next().value}`;
    const state = stateOf(path, bytes);
    if (state === 'other') continue;
    if (state === 'free') {
      const temporary = join(dirname(path), `.${basename(path)}.tmp`);
      mkdirSync(folder, { recursive: true });
      if (Buffer.isBuffer(content)) writeFileSync(temporary, content);
      else copyFileSync(content.path, temporary);
      renameSync(temporary, path);
    }
    return { askedBy, path, ...bytes, type, validators };
  }
}

function setAt(holder: Value, [step, ...rest]: (string | number)[], path: string): void {
  const parts = holder as Record<string | number, Value>;
  if (!Object.hasOwn(parts, step!)) return;
  if (rest.length > 0) setAt(parts[step!]!, rest, path);
  else parts[step!] = path;
}

/** Saves a record's downloads, and gives the record with their paths. `earlier` gives the files of its last copy. */
export function saveFiles(
  folder: string,
  { downloads, ...record }: HarvestedRecord,
  earlier: () => FileRef[] | undefined,
): HarvestedRecord {
  if (!downloads) return record;
  const before = earlier() ?? [];
  const saved = downloads.map((download) => {
    const file = saveFile(folder, download, before);
    setAt(record.fields, download.place, file.path);
    return file;
  });
  return { ...record, sources: { ...record.sources, files: [...saved, ...(record.sources?.files ?? [])] } };
}
