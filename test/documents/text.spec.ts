// The reader starts a thread from a built file, so these import the build.
import { deflateSync } from 'node:zlib';
import { documentText } from '../../dist/src/documents/text.js';
import { expect, test } from '../support/harness.js';
import { LOCK, pdf, SCAN, showing } from '../support/pdf.js';

test('a PDF gives the text of its pages, from bytes or from a path', async ({ desk }) => {
  const file = pdf([showing('First page'), SCAN, '', `${showing('Last page')} BT /F1 12 Tf 72 700 Td (Signed) Tj ET`]);
  desk.write('order.bin', file);
  const texts = await Promise.all([documentText(file), documentText(desk.path('order.bin'))]);
  expect(texts).toEqual(Array(2).fill('First page\n\nLast page\nSigned'));
});

test('Chinese in a font that the file does not hold is read', async () => {
  const font = `<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/GBK-EUC-H/DescendantFonts[<</Type/Font
    /Subtype/CIDFontType0/BaseFont/STSong-Light/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 2>>>>]>>`;
  expect(await documentText(pdf(['BT /F1 12 Tf 72 720 Td <B7A8D4BA> Tj ET'], { font }))).toBe('法院');
});

test('what was typed into a form is part of the text', async () => {
  const drawing = 'BT /F1 12 Tf 2 5 Td (Ada Quill) Tj ET';
  const more = [
    '<</Type/Annot/Subtype/Widget/FT/Tx/T(name)/V(Ada Quill)/F 4/Rect[72 600 272 620]/AP<</N 5 0 R>>>>',
    `<</Subtype/Form/BBox[0 0 200 20]/Resources<</Font<</F1 3 0 R>>>>/Length ${drawing.length}>>\nstream\n${drawing}\nendstream`,
  ];
  const form = pdf([showing('Plaintiff')], { more, root: '/AcroForm<</Fields[4 0 R]>>', page: '/Annots[4 0 R]' });
  expect(await documentText(form)).toMatch(/^Plaintiff\s+Ada Quill$/);
});

test('a scan, a picture and a blank file have no text', async () => {
  for (const file of [pdf([SCAN]), pdf(['']), Buffer.from('ffd8ffe000104a464946', 'hex'), Buffer.from(' \n')])
    expect(await documentText(file)).toBeNull();
});

test('a text file is read in its encoding', async () => {
  expect(await documentText(Buffer.from(' café\r\nau lait\n'))).toBe('café\nau lait');
  expect(await documentText(Buffer.from('\uFEFFcafé', 'utf16le'))).toBe('café');
  expect(await documentText(Buffer.from('café', 'latin1'), { encoding: 'windows-1252' })).toBe('café');
});

const sound = pdf([showing('Sound')]);
const garbled = (drawing) => deflateSync(drawing).fill(0xff, 2);
for (const [name, file, message, options] of [
  ['locked', () => pdf([showing('Sealed')], { trailer: LOCK }), 'is locked with a password'],
  ['cut off', () => sound.subarray(0, 300), 'is a damaged PDF'],
  ['garbled', () => pdf([showing('Lost')], { pack: garbled }), 'a page cannot be unpacked'],
  ['of another kind', () => Buffer.from('PK\x03\x04\0\0'), 'is neither a PDF nor a text file'],
  ['in another encoding', () => Buffer.from('café', 'latin1'), 'is not UTF-8 text'],
  ['too large', () => Buffer.alloc(2 ** 21), 'is larger than 1 MB', { megabytes: 3 }],
  ['too long', () => sound, 'has more than 4 characters', { characters: 4 }],
  ['too slow', () => pdf([showing('x').repeat(200_000)]), 'took more than 0.01 s', { seconds: 0.01 }],
  ['too greedy', () => pdf([Buffer.alloc(2 ** 26, ' ')]), 'needs more than 40 MB', { megabytes: 40 }],
]) {
  test(`a file that is ${name as string} is refused, and the next is read`, async () => {
    await expect(documentText(file(), options)).rejects.toThrow(message);
    expect(await documentText(sound)).toBe('Sound');
  });
}
