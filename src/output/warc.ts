import { writeFile } from 'node:fs/promises';
import { STATUS_CODES } from 'node:http';
import { WARCRecord } from 'warcio';
import { WARCSerializer } from 'warcio/node';
import { VERSION } from '../model/version.js';
import type { Format, Table } from './table.js';

const warcVersion = 'WARC/1.1';

async function* once(bytes: Uint8Array): AsyncGenerator<Uint8Array> {
  yield bytes;
}

async function* records(table: Table): AsyncGenerator<Uint8Array> {
  const pack = (record: WARCRecord): Promise<Uint8Array> => WARCSerializer.serialize(record, { gzip: true });
  yield await pack(
    WARCRecord.createWARCInfo({ warcVersion }, { software: `deepcrawl/${VERSION}`, format: 'WARC File Format 1.1' }),
  );
  for (const { url, status, headers, body, at } of table.captures?.() ?? []) {
    const statusline = `HTTP/1.1 ${status} ${STATUS_CODES[status] ?? ''}`;
    const httpHeaders = { ...headers, 'content-length': String(body.length) };
    yield await pack(
      WARCRecord.create({ url, date: at, type: 'response', warcVersion, statusline, httpHeaders }, once(body)),
    );
  }
}

/** The replies that the records were read from. Requests are left out, since they carry cookies and passwords. */
export const writeWarc: Format = (table, path) => writeFile(path, records(table));
