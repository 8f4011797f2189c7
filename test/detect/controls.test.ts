import { expect, test } from '@playwright/test';
import fc from 'fast-check';
import { findControls, findSubmit, realOptions } from '../../src/detect/forms/controls.js';
import { framedPage, pageOf } from './pages.js';

const controlsOf = (html) => findControls(pageOf(html));

const LABELS = {
  'for and id': ['<label for=a>County *</label><input id=a>', ['County']],
  'a wrapping label without its options': ['<label>Type: <select><option>Roof</select></label>', ['Type']],
  'aria-labelledby': ['<span id=l>Owner</span><hr><input aria-labelledby=l>', ['Owner']],
  'a placeholder under a heading': ['<h3>Catalogue</h3><input placeholder=Title>', ['Title']],
  'preceding text': ['Name <input> Town: <input><br>Street<br><input>', ['Name', 'Town', 'Street']],
  'hints between controls': ['From <input> (mm/dd/yyyy) To <input>', ['From', 'To']],
  'cells to the left': [
    '<table><tr><td><b>Number:</b><td><input> (digits)<td>Firm<td><input><tr><td>Status<td><select></select></table>',
    ['Number', 'Firm', 'Status'],
  ],
  'cells above': [
    '<table><tr><th>First<th colspan=2>Last<th>Town<tr><td><input><td><input><td></td><td><input></table>',
    ['First', 'Last', 'Town'],
  ],
  'columns of a grid': ['<div><div><span>Court</span></div><div><div><input></div></div></div>', ['Court']],
  'a label tied to nothing': ['<label>Judge</label><div><select></select></div>', ['Judge']],
  Chinese: ['<span>标题：</span><input><span>公告类型：</span><select></select>', ['标题', '公告类型']],
  'text after checkboxes': ['Show: <input type=checkbox> Open <input type=checkbox> Closed', ['Open', 'Closed']],
  'text before a checkbox': [
    '<table><tr><td>Active<td><input type=checkbox><td>Name<td><input></table>',
    ['Active', 'Name'],
  ],
  'the face of a widget': ['Phase <select hidden></select><span>Any</span> State <input>', ['Phase', 'State']],
  'a menu before the box': ['<ul><li><a href=/help>Help</a></ul><input>', [null]],
  'the label of another control': [
    '<div><input id=a type=checkbox><label for=a>Exact</label></div><input>',
    ['Exact', null],
  ],
  'two boxes in one label': ['<label>Price <input> to <input></label>', ['Price', 'to']],
};

for (const [name, [html, labels]] of Object.entries(LABELS)) {
  test(`labels: ${name}`, () => {
    expect(controlsOf(html).map(({ label }) => label)).toEqual(labels);
  });
}

test('names come strongest first, and buttons are no controls', () => {
  const controls = controlsOf(`<label for=i>Filed (mm/dd/yyyy)</label>
    <input id=i name=n aria-label=Spoken placeholder=Hint title=Tip><input type=submit><button>Go</button>`);
  expect(controls.map(({ names }) => names)).toEqual([
    ['Filed (mm/dd/yyyy)', 'Spoken', 'Filed', 'Hint', 'Tip', 'n', 'i'],
  ]);
});

test('a radio group is one control', () => {
  const groups = controlsOf(`<fieldset><legend>Damage</legend><p>Pick one</p>
      <label><input type=radio name=d value=0 checked> Minor</label><label><input type=radio name=d value=1> Severe</label></fieldset>
    <p>Match: <input type=radio name=m value=a> Start <input type=radio name=m value=b> Whole</p>
    <p>Yes <input type=radio name=y value=1> No <input type=radio name=y value=0></p>`);
  expect(groups.map(({ label, options }) => [label, ...options.map(({ text }) => text)])).toEqual([
    ['Damage', 'Minor', 'Severe'],
    ['Match', 'Start', 'Whole'],
    [null, 'Yes', 'No'],
  ]);
  expect(groups[0].options.map(({ selected }) => selected)).toEqual([true, false]);
});

test('radio buttons of one name in two forms are two groups', () => {
  expect(controlsOf('<form><input type=radio name=r></form><form><input type=radio name=r></form>')).toHaveLength(2);
});

test('a label that points at a hidden input names its widget', () => {
  const [widget, ...rest] = controlsOf('<label for=f>From</label><input type=hidden id=f name=from><input readonly>');
  expect(rest).toEqual([]);
  expect(widget).toMatchObject({ kind: 'text', visible: true, names: ['From', 'from', 'f'] });
  expect(widget.backing.attribs.name).toBe('from');
});

test('a token before a box backs nothing', () => {
  const kinds = controlsOf('<input type=hidden name=csrf><input placeholder=Search>').map(({ kind }) => kind);
  expect(kinds).toEqual(['hidden', 'text']);
});

test('ids resolve within their own frame', () => {
  const page = framedPage(
    '<label for=q>Outer</label><input id=q><iframe></iframe>',
    '<label for=q>Inner</label><input id=q>',
  );
  expect(findControls(page).map(({ label }) => label)).toEqual(['Outer', 'Inner']);
});

test('a form holds the controls that a table or an attribute has put outside it', () => {
  const page = pageOf(
    '<table><form id=f><tr><td><input name=a></td></tr></form></table><input name=b form=f><input name=c>',
  );
  expect(findControls(page, page.$('form')[0]).map(({ element }) => element.attribs.name)).toEqual(['a', 'b']);
});

function kept(first, value = first, label = 'County') {
  const [select] = controlsOf(
    `<label>${label} <select><option value="${value}">${first}<option>Kent<option>Lake</select></label>`,
  );
  return realOptions(select).length === 3;
}

test('prompts are no real options', () => {
  const prompts = `All|Any|-- All --|(any)|Select one|Please select|Select a county|Choose...|All counties|All Counties|Any type
    |Alle|Bitte wählen|Tous|Toutes les régions|Choisissez|Todos|Seleccione|Tutti|Wszystkie|Все|请选择|--请选择类型--|全部|不限|すべて|選択してください|-----`;
  expect(prompts.split('|').filter((text) => kept(text.trim()))).toEqual([]);
  expect([kept('County', ''), kept('', ''), kept('Select County', '0'), kept('All Boards', '-1')]).not.toContain(true);
});

test('options that only look like prompts stay', () => {
  const real = `Allen County|Allegany|Select Committee|All Saints|Anyang|None|Other|All other|Toulouse|Todos Santos|Alle Valley
    |Choose Life Inc|All terrain|全州|所有权|0|A`;
  expect(real.split('|').filter((text) => !kept(text.trim()))).toEqual([]);
  expect([kept('Select Committee', 'sc', 'Committee'), kept('Unassigned', ''), kept('Adams', '0')]).not.toContain(
    false,
  );
});

test('disabled options and groups are no real options', () => {
  const [select] = controlsOf('<select><option>A<option disabled>B<optgroup disabled><option>C</optgroup></select>');
  expect(realOptions(select).map(({ text }) => text)).toEqual(['A']);
});

test('any text is read back from a label', () => {
  fc.assert(
    fc.property(fc.stringMatching(/^[A-Za-z]{1,12}( [a-z]{1,12}){0,3}$/), fc.nat(3), (text, layout) => {
      const html = [
        `<label>${text} <input></label>`,
        `<input id=x><label for=x>${text}</label>`,
        `<table><tr><td>${text}:<td><input></table>`,
        `<div>${text}</div><div><input></div>`,
      ][layout];
      expect(controlsOf(html)[0].label).toBe(text);
    }),
    { seed: 7 },
  );
});

const SUBMITS = {
  'after reset and export':
    '<form><input id=c><input type=reset><button>Export CSV</button><button id=it>Search</button></form>',
  'in Chinese': '<form><input id=c><input type=button value="重 置"><input type=button value="查 询" id=it></form>',
  'without a form':
    '<a href=/search>Search</a><div><input id=c><button>Clear</button><button id=it>Find</button></div>',
  'that is an icon': '<div><input id=c><span class=btn id=it><i class="fa fa-search"></i></span></div>',
  'that is a link': '<form><input id=c><a href="javascript:go()" id=it>Search</a><a href=#>Advanced search</a></form>',
  'that says something else': '<form><input id=c><input type=submit value="Abfrage starten" id=it></form>',
  'before a pager':
    '<form><input id=c><input type=submit value=Next><input type=submit value=2><button id=it>Go</button></form>',
  'in a form around the whole page':
    '<form><div><input><button>Search</button></div><div><input id=c><button id=it>Get permits</button></div></form>',
  'for a password':
    '<form><input id=c type=password><button>Forgot password</button><button id=it>Sign in</button></form>',
  'tied by attribute': '<form id=f><input id=c></form><button form=f id=it>Apply</button>',
  'none but the wrong ones':
    '<form><input id=c><button>Sign out</button><button>Clear search</button><button>Next</button></form>',
  'none in its own form': '<form><input id=c></form><form><input><button>Search</button></form>',
  'none that shows': '<form><input id=c><button hidden>Search</button></form>',
};

for (const [name, html] of Object.entries(SUBMITS)) {
  test(`submit button: ${name}`, () => {
    const page = pageOf(html);
    expect(findSubmit(page, page.$('#c').toArray())?.attribs).toEqual(page.$('#it')[0]?.attribs);
  });
}
