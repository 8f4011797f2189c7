// Nobody reviews what a crawl sends, so a form must pass more than the signs of a search: any sign of another purpose rules it out.
import type { Element } from 'domhandler';
import type { Outline } from '../../dom/outline.js';
import { typeOf } from '../buttons.js';
import { identifierWords, markupWords, plain, wordPattern } from '../wording.js';
import { wordsOf, type FormControl } from './fields.js';
import type { DetectedForm } from './forms.js';
import { MESSAGE, OTHER_PURPOSE, PERSONAL, SEARCH_IN_CODE, headingOf, isEmail } from './kind.js';
import { readButton } from './submit.js';
import { COMMITMENT, PROCEED, SEARCH, SIGN_IN } from './words.js';

/** These change something on the site, even where a search comes first. */
const CHANGES = wordPattern(
  'delete|del|remove|destroy|purge|erase|replace|merge|rename|edit|save|saved|cancel|revoke|block|ban|put|patch',
  '(?:un)?subscri[a-z]+|newsletter|notify|remind|cart|basket|checkout|reserve|feedback|invite|upload',
  'log ?(?:in|out|off)|sign ?(?:in|out|off|up)|password|forgot[a-z]*|recover[a-z]*|reset',
  'loschen|entfernen|ersetzen|speichern|abonnieren|merken|supprimer|remplacer|enregistrer|sauvegarder|abonner',
  'eliminar|borrar|reemplazar|guardar|excluir|apagar|substituir|salvar|elimina|sostituisci|salva|verwijder(?:en)?|vervang(?:en)?',
  'opslaan|usun|zamien|zapisz|poista|radera|sil|удалить|заменить|сохранить|删除|替换|保存|刪除|削除|置換|삭제|저장',
);
const OPT_IN = wordPattern(
  'alerts?|e ?mail|send me|benachrichtig[a-z]*|alertes?|alertas?|avisos?|уведом[а-я]*|通知|提醒',
);
const COMMAND_NAME = /^_?(?:action|act|do|op|cmd|command|task|mode|method|func|function)$/i;
const QUERY_NAME = /^(?:q|s|query|keywords?)$|search/i;

const isShown = ({ kind }: FormControl): boolean => kind !== 'hidden';

function isPersonal(field: FormControl): boolean {
  const { kind, element } = field;
  if (kind === 'file' || element.name === 'textarea' || /^(?:password|tel)$/.test(typeOf(element))) return true;
  return kind === 'text' && (isEmail(field) || PERSONAL.test(wordsOf(field)));
}

/** A trial may tick any box or choose any option, so one that says it changes something counts even if it is off. */
function offersChange(field: FormControl): boolean {
  const { kind, options } = field;
  if (kind === 'checkbox') return CHANGES.test(wordsOf(field)) || OPT_IN.test(wordsOf(field));
  const isCommand = kind === 'radio' || COMMAND_NAME.test(field.element.attribs.name ?? '');
  return isCommand && options.some(({ text, value }) => CHANGES.test(`${plain(text)} ${identifierWords(value)}`));
}

/** What the markup calls the thing that the form does: its address, its name, and the commands in its hidden fields. */
function commandWords({ element, fields, submit }: DetectedForm): string {
  const { action = '', name = '', id = '' } = element.attribs;
  const commands = fields
    .filter((field) => !isShown(field) && COMMAND_NAME.test(field.element.attribs.name ?? ''))
    .map((field) => field.element.attribs.value);
  const addresses = [action, submit?.attribs.formaction ?? ''].map((url) => url.replace(/^(?:https?:)?\/\/[^/]*/, ''));
  return identifierWords([...addresses, name, id, ...commands].join(' '));
}

function isPosted({ element, submit }: DetectedForm): boolean {
  const method = submit?.attribs.formmethod ?? element.attribs.method ?? 'get';
  return element.name !== 'form' || method.toLowerCase() !== 'get';
}

const isQueryBox = (field: FormControl): boolean => {
  const { name = '', role } = field.element.attribs;
  return (
    typeOf(field.element) === 'search' || role === 'searchbox' || QUERY_NAME.test(name) || SEARCH.test(wordsOf(field))
  );
};

const hasSearchRole = ({ attribs }: Element): boolean => attribs.role === 'search';

/** Whether a form that looks like a search can be sent with nobody watching. */
export function isHarmless(form: DetectedForm, outline: Outline): boolean {
  const { element, submit } = form;
  const fields = form.fields.filter(isShown);
  const says = submit ? readButton(submit, outline).says : '';
  const commands = commandWords(form);
  if (fields.some((field) => isPersonal(field) || offersChange(field))) return false;
  if (CHANGES.test(`${says} ${commands}`) || COMMITMENT.test(says) || SIGN_IN.test(says)) return false;
  if (SEARCH.test(says)) return true;

  const heading = headingOf(element, outline);
  const about = `${commands} ${markupWords(element)} ${heading}`;
  const takesMessage = fields.some((field) => field.kind === 'text' && MESSAGE.test(wordsOf(field)));
  if (takesMessage || [CHANGES, OTHER_PURPOSE, COMMITMENT].some((words) => words.test(about))) return false;
  const isNamedSearch = hasSearchRole(element) || SEARCH_IN_CODE.test(about) || SEARCH.test(heading);
  // A button in words that are not known here may say anything.
  const isNeutral = !/\p{L}/u.test(says) || PROCEED.test(says);
  if (isPosted(form) || !isNeutral) return isNamedSearch && (isNeutral || !isPosted(form));
  return isNamedSearch || fields.some(isQueryBox);
}
