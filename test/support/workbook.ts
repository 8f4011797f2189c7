import { strToU8, zipSync } from 'fflate';

const STYLES = `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="00000"/></numFmts>
  <cellStyleXfs><xf numFmtId="0"/></cellStyleXfs>
  <cellXfs><xf numFmtId="0"/><xf numFmtId="164"/><xf numFmtId="14"/></cellXfs></styleSheet>`;

/** An .xlsx file laid out as Excel does it. A cell is text, a number, `{ zip }` or `{ day }`. */
export function workbook(sheets: Record<string, unknown[][]>) {
  const strings: string[] = [];
  function cell(value, place) {
    if (value === '') return '';
    if (typeof value === 'string') return `<c r="${place}" t="s"><v>${strings.push(value) - 1}</v></c>`;
    if (typeof value === 'number') return `<c r="${place}"><v>${value}</v></c>`;
    return `<c r="${place}" s="${value.zip ? 1 : 2}"><v>${value.zip ?? value.day}</v></c>`;
  }
  const row = (cells, at) =>
    `<row r="${at + 1}">${cells.map((value, column) => cell(value, `${'ABCDEFGH'[column]}${at + 1}`)).join('')}</row>`;
  const names = Object.keys(sheets);
  const links = [
    ...names.map((name) => ['worksheet', `worksheets/${name}.xml`]),
    ['sharedStrings', 'sharedStrings.xml'],
    ['styles', '/xl/styles.xml'],
  ].map(([type, target], at) => `<Relationship Id="r${at}" Type="relationships/${type}" Target="${target}"/>`);
  const parts = {
    'workbook.xml': `<workbook><sheets>${names.map((name, at) => `<sheet name="${name}" r:id="r${at}"/>`).join('')}</sheets></workbook>`,
    '_rels/workbook.xml.rels': `<Relationships>${links.join('')}</Relationships>`,
    ...Object.fromEntries(
      names.map((name) => [
        `worksheets/${name}.xml`,
        `<worksheet><sheetData>${sheets[name].map(row).join('')}</sheetData></worksheet>`,
      ]),
    ),
    'sharedStrings.xml': `<sst>${strings.map((text) => `<si><t>${text.replaceAll('&', '&amp;').replaceAll('<', '&lt;')}</t><rPh><t>guide</t></rPh></si>`).join('')}</sst>`,
    'styles.xml': STYLES,
  };
  return Buffer.from(
    zipSync(Object.fromEntries(Object.entries(parts).map(([name, xml]) => [`xl/${name}`, strToU8(xml)]))),
  );
}
