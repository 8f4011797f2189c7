import { SEARCH } from '../detect/forms/words.js';
import { findForms, type DetectedForm } from '../detect/forms/forms.js';
import { plain } from '../detect/wording.js';
import { addressOf } from '../dom/address.js';
import { textOf } from '../dom/text.js';
import type { Snapshot } from '../model/snapshot.js';
import { formSection } from './form-section.js';
import { ITEM, type Entry } from './entry.js';
import type { Move } from './move.js';
import { isShown, readForm, type SearchForm } from './search-form.js';
import { loginSection } from './sign-in.js';

const CONSENT =
  /^(i )?(agree|accept|acknowledge)|^(continue|proceed|enter)\b|akzeptieren|zustimmen|accepter|acept|同意/i;

/** Why no records were reached, and the part of a template that can be written all the same. */
export interface Unfinished {
  problem: string;
  sections: Entry[][];
}

/** It loads, so that `check --live` can open the page and say which locators would fit. */
const RESULTS: Entry = {
  key: 'results',
  entries: [
    {
      key: 'rows',
      value: '.result',
      guess: true,
      note: 'no list was seen; `deepcrawl check --live` suggests what would fit',
    },
    { key: 'fields', entries: [{ key: 'title', value: 'a', guess: true }] },
  ],
};

export function describeForm({ kind, sure, fields, submit }: DetectedForm): string {
  const labels = fields.filter(isShown).map(({ label, names }) => label ?? names[0] ?? 'unnamed');
  const button = submit && (textOf(submit) || submit.attribs.value);
  const search = sure ? 'a search form' : 'what may be a search form';
  const what = { other: 'a form that is no search', login: 'a sign-in form', search }[kind];
  return `${what} (${labels.slice(0, 8).join(', ') || 'no fields'}${button ? `; button "${button}"` : ''})`;
}

/** Where the search may be, going by the page's links. */
export function searchLinks(page: Snapshot): string[] {
  const links = page
    .$('a[href]')
    .toArray()
    .filter((link) => textOf(link).length < 50 && SEARCH.test(plain(textOf(link))));
  return links.slice(0, 3).flatMap((link) => {
    const address = addressOf(page, link);
    return address ? `It links to "${textOf(link)}" at ${address}` : [];
  });
}

const untried = (form: SearchForm, moves: Move[]): Entry[] => [formSection(form, { moves, reserves: [], idle: [] })];

/** For a search form that gave no list. */
export function withoutResults(form: SearchForm, moves: Move[], queries: number): Unfinished {
  const advice =
    moves.length > 0
      ? 'a word that it is sure to find'
      : 'a word that it is sure to find, or values for its fields with --vocabulary';
  return {
    problem: `no list of records came of ${queries} trial ${queries === 1 ? 'query' : 'queries'}. Give --query ${advice}`,
    sections: [untried(form, moves), [RESULTS]],
  };
}

/** For a sign-in form that was not filled in. `obstacle` is why the password that was given could not be used. */
export function withoutSignIn(page: Snapshot, form: DetectedForm, obstacle?: string): Unfinished {
  const advice = obstacle
    ? `, but ${obstacle}. Run \`init\` again with --login, to sign in by hand`
    : '. Set SITE_USER and SITE_PASSWORD and run `init` again with --force, or add --login to sign in by hand';
  return { problem: `the page asks for a sign-in${advice}`, sections: [[loginSection(page, form)], [RESULTS]] };
}

/** For a page with no form that is surely a search, and no list. */
export function withoutForm(page: Snapshot): Unfinished {
  const forms = findForms(page).filter(({ fields }) => fields.some(({ visible }) => visible));
  const doubtful = forms.find(({ kind }) => kind === 'search');
  if (doubtful) {
    const problem =
      'the form is not surely a search, so it was not submitted. If it is one, run `deepcrawl check --live` on the template';
    return { problem, sections: [untried(readForm(page, doubtful), []), [RESULTS]] };
  }
  const faces = page
    .$('a, button, input[type=submit], input[type=button]')
    .toArray()
    .map((each) => textOf(each) || (each.attribs.value ?? ''));
  const consent = faces.find((face) => face.length < 40 && CONSENT.test(face));
  if (consent) {
    const before = {
      key: 'before',
      entries: [{ key: ITEM, value: { click: `text=${consent}` }, off: true, note: 'switch this on if you do agree' }],
    };
    return {
      problem: `the page has no search form and no list, but asks for "${consent}", which is left to you`,
      sections: [[before], [RESULTS]],
    };
  }
  const crawl = {
    key: 'crawl',
    value: { maxPages: 100 },
    off: true,
    note: 'in place of `results`, this follows links and keeps the text of each page',
  };
  return {
    problem: 'the page has no search form and no list of records. Give the address of the search page itself',
    sections: [[RESULTS], [crawl]],
  };
}
