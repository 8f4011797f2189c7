import { randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { appendFile, rm } from 'node:fs/promises';
import { Spool } from '../gate/spool.js';
import type { Batch } from '../model/finding.js';
import type { Download } from '../model/record.js';

const PIECE_BYTES = 2 ** 20;

/** A part of a large download, on its way from a worker's disk to the coordinator's. */
export interface Piece {
  file: string;
  base64: string;
}

type Spooled = Extract<Download, { spooled: object }>;

async function withEachSpooled(batch: Batch, change: (download: Spooled) => Promise<Download>): Promise<Batch> {
  const records = [];
  for (const record of batch.records) {
    const downloads = [];
    for (const download of record.downloads ?? [])
      downloads.push('spooled' in download ? await change(download) : download);
    records.push(record.downloads ? { ...record, downloads } : record);
  }
  return { ...batch, records };
}

/** Sends a batch's large downloads in pieces, and gives the batch with each one's id in place of its path. */
export function sendFiles(batch: Batch, send: (piece: Piece) => Promise<void>): Promise<Batch> {
  return withEachSpooled(batch, async (download) => {
    const { spooled } = download;
    const file = randomUUID();
    for await (const bytes of createReadStream(spooled.path, { highWaterMark: PIECE_BYTES }) as AsyncIterable<Buffer>)
      await send({ file, base64: bytes.toString('base64') });
    return { ...download, spooled: { path: file, size: spooled.size } };
  });
}

/** Puts the pieces together. A path that comes through Redis is only ever an id, and never names a file here. */
export class FileReceiver {
  readonly #spool = new Spool();
  readonly #files = new Map<string, Spooled['spooled']>();

  async add({ file, base64 }: Piece): Promise<void> {
    const spooled = this.#files.get(file) ?? { path: await this.#spool.newPath(), size: 0 };
    this.#files.set(file, spooled);
    const bytes = Buffer.from(base64, 'base64');
    await appendFile(spooled.path, bytes);
    spooled.size += bytes.length;
  }

  /** Delivers a batch with its files, and gives true, unless Redis has lost a piece of one. */
  async deliver(batch: Batch, deliver: (batch: Batch) => Promise<void>): Promise<boolean> {
    const paths: string[] = [];
    let isWhole = true;
    const local = await withEachSpooled(batch, async (download) => {
      const spooled = this.#files.get(download.spooled.path);
      this.#files.delete(download.spooled.path);
      if (spooled) paths.push(spooled.path);
      isWhole &&= spooled !== undefined && spooled.size === download.spooled.size;
      return spooled ? { ...download, spooled } : download;
    });
    try {
      if (isWhole) await deliver(local);
      return isWhole;
    } finally {
      for (const path of paths) await rm(path, { force: true });
    }
  }

  close(): Promise<void> {
    return this.#spool.close();
  }
}
