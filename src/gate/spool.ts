import { randomUUID } from 'node:crypto';
import { open, readFile, rm, type FileHandle } from 'node:fs/promises';
import { join } from 'node:path';
import { Halt, messageOf } from '../model/halt.js';
import type { Reply } from '../model/http.js';
import { makeScratch, type Scratch } from './scratch.js';

const MOST_IN_MEMORY = 2 ** 20;
/** This much of each end of a large file stays in memory, which is enough to tell its kind and whether it is whole. */
const END_BYTES = 2 ** 16;

export type Body = Pick<Reply, 'body' | 'spooled'>;

/** A reply with its whole body in memory, for one that is to be read and not saved. */
export async function inMemory(given: Reply): Promise<Reply> {
  const { spooled, ...reply } = given;
  if (!spooled) return given;
  const body = await readFile(spooled.path);
  await rm(spooled.path);
  return { ...reply, body };
}

/** A full disk is no fault of the site's. */
function diskError(error: unknown): never {
  throw new Halt('failed', `a download could not be written to the temporary folder: ${messageOf(error)}`, {
    cause: error,
  });
}

/** Keeps large downloads on the disk as they arrive, in a temporary folder that is made when the first one does. */
export class Spool {
  #scratch: Promise<Scratch> | undefined;

  async newPath(): Promise<string> {
    this.#scratch ??= makeScratch();
    return join((await this.#scratch).folder, randomUUID());
  }

  async take(chunks: AsyncIterable<Buffer>): Promise<Body> {
    const pending: Buffer[] = [];
    let pendingBytes = 0;
    let size = 0;
    let file: { path: string; handle: FileHandle } | undefined;
    const flush = async (): Promise<void> => {
      if (!file) {
        const path = await this.newPath();
        file = { path, handle: await open(path, 'wx+') };
      }
      pendingBytes = 0;
      await file.handle.appendFile(Buffer.concat(pending.splice(0)));
    };
    try {
      for await (const chunk of chunks) {
        pending.push(chunk);
        pendingBytes += chunk.length;
        size += chunk.length;
        if (pendingBytes > MOST_IN_MEMORY) await flush().catch(diskError);
      }
      if (!file) return { body: Buffer.concat(pending) };
      await flush().catch(diskError);
      const ends = Buffer.alloc(2 * END_BYTES);
      await file.handle.read(ends, 0, END_BYTES, 0);
      await file.handle.read(ends, END_BYTES, END_BYTES, size - END_BYTES);
      return { body: ends, spooled: { path: file.path, size } };
    } catch (error) {
      if (file) await rm(file.path, { force: true });
      throw error;
    } finally {
      await file?.handle.close();
    }
  }

  async close(): Promise<void> {
    await (await this.#scratch?.catch(() => undefined))?.remove();
  }
}
