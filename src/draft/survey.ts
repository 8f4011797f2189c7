import { findForms } from '../detect/forms/forms.js';
import { textOf } from '../dom/text.js';
import { DisallowedError } from '../model/errors.js';
import { Halt, messageOf } from '../model/halt.js';
import type { Snapshot } from '../model/snapshot.js';
import { listOn } from './answer.js';
import { explore, type Exploration } from './explore.js';
import type { Entry } from './entry.js';
import { firstResults } from './first-results.js';
import { fixed, settingsOf, withMove, type Move } from './move.js';
import { Prober, typedIn, type Opening, type Probe } from './prober.js';
import { withScriptedLists } from './scripted-lists.js';
import { isSiteWide, readForm, searchForms, type SearchForm } from './search-form.js';
import { signIn, signInForm, unfitForPassword, type Credentials } from './sign-in.js';
import {
  describeForm,
  searchLinks,
  withoutForm,
  withoutResults,
  withoutSignIn,
  type Unfinished,
} from './unfinished.js';
import type { Visitor } from './visitor.js';
import { matchVocabulary, type Vocabulary } from './vocabulary.js';
import { openingMoves, widen } from './widen.js';

const FORMS_TRIED = 2;

export interface Wishes {
  query?: string;
  vocabulary?: Vocabulary;
  credentials?: Credentials;
  onProbe(probe: Probe): void;
}

export type Survey = (Exploration | Unfinished) & { notes: string[]; login?: Entry; title?: string };

/** The moves that the user asked for. */
function wishedMoves(form: SearchForm, { query, vocabulary }: Wishes, notes: string[]): Move[] {
  const [box] = form.boxes;
  if (query && !box) notes.push('The form has no box for words, so --query is not used.');
  const asked = query && box ? [fixed(box.name, query, 'a list here makes one query for each')] : [];
  if (!vocabulary) return asked;
  const { moves, unused } = matchVocabulary(
    vocabulary,
    form.controls.filter((control) => !(query && control === box)),
  );
  for (const { key, note } of moves.flatMap(({ fields }) => fields!)) notes.push(`"${key}" takes its values ${note}.`);
  if (unused.length > 0)
    notes.push(`The form has no field for these labels of the vocabulary: ${unused.slice(0, 20).join(', ')}.`);
  return [...asked, ...moves];
}

/** If the user's own values find too little to learn from, other values stand in for them during the trials. */
async function openForm(
  prober: Prober,
  form: SearchForm,
  wished: Move[],
  notes: string[],
): Promise<Opening | undefined> {
  const base = wished.reduce(withMove, openingMoves(form));
  const first = await prober.ask(base);
  const isLoneHit =
    first.outcome === 'unknown' &&
    typedIn(settingsOf(wished)).some(
      (text) =>
        textOf(first.dom.root).toLowerCase().includes(text.toLowerCase()) &&
        !textOf(prober.start.root).toLowerCase().includes(text.toLowerCase()),
    );
  if (wished.length === 0 || (first.outcome !== 'empty' && !isLoneHit)) {
    const opening = await firstResults(prober, form, base);
    if (opening || wished.length === 0) return opening;
  }
  for (const move of wished) {
    const { key, value } = move.fields![0]!;
    for (const other of Array.isArray(value) ? (value as string[]).slice(1, 4) : []) {
      const moves = withMove(base, { ...move, settings: [[key, other]] });
      const hit = prober.canAsk(4) ? await prober.ask(moves) : undefined;
      if (hit?.outcome === 'rows') return { moves, hit };
    }
  }
  const opening = prober.canAsk(4) ? await firstResults(prober, form, openingMoves(form)) : undefined;
  if (!opening) return undefined;
  notes.push('The values given found no list, so the results were learned from another query.');
  const standIns = wished.map((move) => {
    const name = move.settings[0]![0];
    return {
      ...move,
      settings: [opening.hit.settings.find(([each]) => each === name) ?? [name, '']] as Move['settings'],
    };
  });
  const moves = standIns.reduce(withMove, opening.moves);
  return { moves, hit: opening.hit };
}

/** The list that the page opens with, if it has one outside its menus. */
async function exploreOwnList(visitor: Visitor, start: Snapshot, wishes: Wishes): Promise<Exploration | undefined> {
  if (!listOn(start)) return undefined;
  const prober = new Prober(visitor, start, undefined, () => undefined);
  const hit = await prober.show([]);
  const rows = listOn(hit.dom);
  if (!rows || !prober.adopt(hit.dom, rows)) return undefined;
  wishes.onProbe(hit);
  return explore(prober, { moves: [], hit });
}

/** Works out a site from a page that is open to the visitor: through the best search form that gives results, else from its own list. */
async function surveyOpen(visitor: Visitor, start: Snapshot, wishes: Wishes): Promise<Survey> {
  const forms = searchForms(start);
  const isAsked = wishes.query !== undefined || wishes.vocabulary !== undefined;
  const listFirst = !isAsked && forms.every(isSiteWide);
  const listed = listFirst ? await exploreOwnList(visitor, start, wishes) : undefined;
  if (listed) return { ...listed, notes: [] };

  let failure: Survey | undefined;
  for (const detected of forms.slice(0, FORMS_TRIED)) {
    const form = await withScriptedLists(visitor, start, readForm(start, detected));
    const prober = new Prober(visitor, start, form, (probe) => wishes.onProbe(probe));
    if (!prober.canAsk(4)) break;
    const others = forms.filter((other) => other !== detected).map(describeForm);
    const notes =
      others.length > 0 ? [`This uses ${describeForm(detected)}. The page also has ${others.join(' and ')}.`] : [];
    const wished = wishedMoves(form, wishes, notes);
    try {
      const opening = await openForm(prober, form, wished, notes);
      if (opening) return { ...(await explore(prober, await widen(prober, form, opening))), notes };
    } catch (error) {
      const isRuledOut = error instanceof Halt && error.cause instanceof DisallowedError;
      const own = isRuledOut && !isAsked ? await exploreOwnList(visitor, start, wishes) : undefined;
      if (!own) throw error;
      return { ...own, notes: [`${messageOf(error)}. So this reads only the list that the page opens with.`] };
    }
    failure ??= { ...withoutResults(form, wished, prober.probes.length), notes };
  }

  const fallback = listFirst ? undefined : await exploreOwnList(visitor, start, wishes);
  if (fallback)
    return {
      ...fallback,
      notes: [
        `${failure ? 'No search gave results' : 'The page has no search form'}, so this reads the list that it opens with.`,
      ],
    };
  return failure ?? { ...withoutForm(start), notes: whatIsOn(start) };
}

function whatIsOn(page: Snapshot): string[] {
  const forms = findForms(page).slice(0, 6);
  return [...forms.map((form) => `The page has ${describeForm(form)}.`), ...searchLinks(page)];
}

const titleOf = ({ $ }: Snapshot): string | undefined =>
  $('title')
    .toArray()
    .map((title) => textOf(title))[0];

/** Works out a site from its start page, after signing in if that page offers nothing else. */
export async function survey(visitor: Visitor, wishes: Wishes): Promise<Survey> {
  const page = await visitor.arrive();
  const form = signInForm(page);
  const searches = searchForms(page);
  // A box in the header may be worth trying by one who has no password.
  const hasNoSearch = wishes.credentials ? searches.every(isSiteWide) : searches.length === 0;
  const isClosed = form !== undefined && (visitor.status >= 400 || (hasNoSearch && !listOn(page)));
  if (!isClosed) return { ...(await surveyOpen(visitor, page, wishes)), title: titleOf(page) };
  const obstacle = wishes.credentials && unfitForPassword(page, form, visitor.start);
  if (!wishes.credentials || obstacle)
    return { ...withoutSignIn(page, form, obstacle), notes: whatIsOn(page), title: titleOf(page) };
  const { login, start } = await signIn(visitor, page, form, wishes.credentials);
  return { ...(await surveyOpen(visitor, start, wishes)), login, title: titleOf(start) };
}
