import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from 'node:zlib';
import { expect, test } from '@playwright/test';
import { decoded } from '../../src/gate/codings.js';

const BODY = 'year,fee\n2024,12\n';
const read = (coding, bytes) =>
  text(decoded(Readable.from(Array.from(bytes, (byte: number) => Buffer.of(byte))), { 'content-encoding': coding }));

test('content codings are undone in any spelling, a byte at a time', async () => {
  for (const [coding, bytes] of [
    ['GZIP', gzipSync(BODY)],
    ['x-gzip', gzipSync(BODY)],
    ['deflate', deflateSync(BODY)],
    ['deflate', deflateRawSync(BODY)],
    ['gzip, br', brotliCompressSync(gzipSync(BODY))],
    ['UTF-8', Buffer.from(BODY)],
  ])
    expect(await read(coding, bytes), String(coding)).toBe(BODY);
});

test('a packed body that is cut short fails', async () => {
  await expect(read('gzip', gzipSync(BODY).subarray(0, 15))).rejects.toThrow('unexpected end');
  await expect(read('deflate', deflateRawSync(BODY).subarray(0, 5))).rejects.toThrow('unexpected end');
});
