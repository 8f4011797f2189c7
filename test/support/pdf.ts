import { deflateSync } from 'node:zlib';

const HELVETICA = '<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>';

export const showing = (text) => `BT /F1 12 Tf 72 720 Td (${text}) Tj ET`;

/** A page that is one picture. */
export const SCAN = 'q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q';

/** A trailer's entry for a password that nobody knows. */
export const LOCK = `/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<${'ab'.repeat(32)}>/U<${'cd'.repeat(32)}>>>/ID[<01><01>]`;

/** A PDF with a page for each of `drawings`. `pack` compresses one. `more` are objects, numbered from 4. */
export function pdf(
  drawings,
  { font = HELVETICA, pack = deflateSync, trailer = '', root = '', page = '', more = [] } = {},
) {
  const first = 4 + more.length;
  const objects = [
    `<</Type/Catalog/Pages 2 0 R${root}>>`,
    `<</Type/Pages/Kids[${drawings.map((_, at) => `${first + 2 * at} 0 R`).join(' ')}]/Count ${drawings.length}>>`,
    font,
    ...more,
    ...drawings.flatMap((drawing, at) => {
      const packed = pack(drawing).toString('latin1');
      return [
        `<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents ${first + 2 * at + 1} 0 R/Resources<</Font<</F1 3 0 R>>>>${page}>>`,
        `<</Length ${packed.length}/Filter/FlateDecode>>\nstream\n${packed}\nendstream`,
      ];
    }),
  ];
  const size = objects.length + 1;
  let file = '%PDF-1.4\n';
  let index = `xref\n0 ${size}\n0000000000 65535 f \n`;
  for (const [at, object] of objects.entries()) {
    index += `${String(file.length).padStart(10, '0')} 00000 n \n`;
    file += `${at + 1} 0 obj\n${object}\nendobj\n`;
  }
  const end = `trailer\n<</Size ${size}/Root 1 0 R${trailer}>>\nstartxref\n${file.length}\n%%EOF\n`;
  return Buffer.from(file + index + end, 'latin1');
}
