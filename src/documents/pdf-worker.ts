// The thread that reads PDFs. It uses PDFium, Chromium's reader, as WebAssembly: a file's scripts are never run.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { parentPort } from 'node:worker_threads';
import { init } from '@embedpdf/pdfium';
import { DocumentError, MEGABYTE, tooMuchText, type DocumentLimits } from './limits.js';
import { hasBrokenStream, hasEndMark } from './pdf-damage.js';

export interface PdfRequest {
  bytes: Uint8Array;
  limits: DocumentLimits;
}

export type PdfAnswer = { text: string } | { problem: string };

/** The values of FPDF_GetLastError for a password and for another kind of lock. */
const LOCKED = [4, 5];
const FLATTENED = 1;
const UTF16 = new TextDecoder('utf-16le');
const WASM_PAGE_BYTES = 65_536;
/** PDFium puts this in place of the hyphen and the line break inside a word. */
const BROKEN_WORD = /\uFFFE/g;

const wasm = readFileSync(createRequire(import.meta.url).resolve('@embedpdf/pdfium/pdfium.wasm'));
const pdf = await init({ wasmBinary: wasm, print: () => {}, printErr: () => {} });
pdf.PDFiumExt_Init();
const { malloc, free } = pdf.pdfium.wasmExports;
const { memory } = pdf.pdfium.wasmExports as unknown as { memory: WebAssembly.Memory };

/** A worker's `resourceLimits` do not cover WebAssembly. The function that this gives says whether memory was refused. */
function limitMemory(megabytes: number): () => boolean {
  let wasRefused = false;
  memory.grow = (pages): number => {
    wasRefused = memory.buffer.byteLength + pages * WASM_PAGE_BYTES > megabytes * MEGABYTE;
    if (wasRefused) throw new RangeError('past the limit of memory');
    return WebAssembly.Memory.prototype.grow.call(memory, pages);
  };
  return () => wasRefused;
}

/** What was typed into a form is no part of a page's text until the page has been flattened and loaded again. */
function loadPage(document: number, at: number): number {
  const page = pdf.FPDF_LoadPage(document, at);
  if (!page) throw new DocumentError(`is a damaged PDF: page ${at + 1} cannot be read`);
  if (!pdf.FPDF_GetFormType(document) || pdf.FPDFPage_Flatten(page, 0) !== FLATTENED) return page;
  pdf.FPDF_ClosePage(page);
  return pdf.FPDF_LoadPage(document, at);
}

function pageText(page: number): string {
  const textPage = pdf.FPDFText_LoadPage(page);
  const count = Math.max(pdf.FPDFText_CountChars(textPage), 0);
  const address = malloc(2 * (count + 1));
  const written = pdf.FPDFText_GetText(textPage, 0, count, address);
  const text = UTF16.decode(new Uint8Array(memory.buffer, address, 2 * written));
  free(address);
  pdf.FPDFText_ClosePage(textPage);
  return text.replace(BROKEN_WORD, '').replaceAll('\0', '').trim();
}

function openedText(document: number, { bytes, limits }: PdfRequest): string {
  if (!pdf.FPDF_DocumentHasValidCrossReferenceTable(document) && !hasEndMark(bytes))
    throw new DocumentError('is a damaged PDF: it breaks off');
  const texts: string[] = [];
  let characters = 0;
  let hasEmptyPage = false;
  for (let at = 0; at < pdf.FPDF_GetPageCount(document); at++) {
    const page = loadPage(document, at);
    const text = pageText(page);
    hasEmptyPage ||= pdf.FPDFPage_CountObjects(page) === 0;
    pdf.FPDF_ClosePage(page);
    characters += text.length;
    if (characters > limits.characters) throw tooMuchText(limits);
    texts.push(text);
  }
  if (texts.length === 0) throw new DocumentError('is a damaged PDF: it has no pages');
  if (hasEmptyPage && !pdf.EPDF_IsEncrypted(document) && hasBrokenStream(bytes))
    throw new DocumentError('is a damaged PDF: a page cannot be unpacked');
  return texts.filter(Boolean).join('\n\n');
}

/** Nothing is freed after a failure, because the thread is then ended. */
function read(request: PdfRequest): string {
  const { bytes } = request;
  const address = malloc(bytes.length);
  if (!address) throw new WebAssembly.RuntimeError('no room for the file');
  new Uint8Array(memory.buffer).set(bytes, address);
  const document = pdf.FPDF_LoadMemDocument(address, bytes.length, '');
  if (!document)
    throw new DocumentError(
      LOCKED.includes(pdf.FPDF_GetLastError()) ? 'is locked with a password' : 'is a damaged PDF',
    );
  const text = openedText(document, request);
  pdf.FPDF_CloseDocument(document);
  free(address);
  return text;
}

function answer(request: PdfRequest): PdfAnswer {
  const { megabytes } = request.limits;
  const wasRefused = limitMemory(megabytes);
  const outOfMemory = { problem: `needs more than ${megabytes} MB of memory to read` };
  try {
    const text = read(request);
    return wasRefused() ? outOfMemory : { text };
  } catch (error) {
    if (wasRefused()) return outOfMemory;
    if (error instanceof DocumentError) return { problem: error.message };
    return { problem: `is a PDF on which the reader failed (${String(error)})` };
  }
}

parentPort!.on('message', (request: PdfRequest) => parentPort!.postMessage(answer(request)));
