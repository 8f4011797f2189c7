import type { Control, Option } from './control.js';
import { anyOf, hasWords, plain, wordPattern } from '../wording.js';

const ALL = anyOf(
  "all|any|everything|everywhere|anywhere|anytime|no preference|no filter|doesn't matter|don't care",
  'alles?|beliebig|egal|keine auswahl|tous|toutes?|tout|indifferent|todos|todas|todo|cualquiera?|qualquer',
  'tutt[eio]|qualsiasi|wszystk(?:ie|o)|dowoln[aey]|alla|kaikki|vse|vsechny|tumu|hepsi|osszes|toate',
  'все|всё|любой|любая|любое|не важно|усі|всі|όλα|όλες|όλοι',
);
const CHOOSE = anyOf(
  'select|choose|pick|(?:aus)?wahlen|auswahl|choisir|choisissez|selectionne[rz]|seleccion[ae]r?|elige|elija|escoja',
  'selecion[ae]r?|escolha|seleziona(?:re)?|scegli(?:ere)?|kies|selecteer|wybierz|valj|velg|vælg|valitse|vyberte',
  'seciniz|выберите|выбрать|оберіть|επιλέξτε',
);
const PLEASE = anyOf('please|bitte|veuillez|por favor|per favore|maak een');

const BARE_PROMPT = new RegExp(
  `^(?:(?:show|view|search|select|see) )?${ALL}$|^${CHOOSE}(?: one| here| all| below)?$|^(?:no selection|not selected)$` +
    '|^(?:全部|所有|不限|全选|全選|选择|選擇|すべて|全て|指定なし|指定しない|未選択|選択なし|こだわらない|전체|선택)$',
);
/** Wording that no real option has. */
const REQUEST = new RegExp(
  `^${PLEASE}\\b.*(?:${CHOOSE}|keuze)|^${CHOOSE} (?:an?|one|your|from|sie|une?|una|uno|uma?|een) |^${CHOOSE} .* first$` +
    '|^(?:请|請)(?:先)?(?:选|選)|(?:選択して|選んで|お選び)(?:ください|下さい)|선택하세요|선택해',
);
/** Wording that may as well begin a name: "All counties" but "All Saints", "Select county" but "Select Committee". */
const OPENING = new RegExp(`^(?:(?:${ALL}|${CHOOSE}) |全部|所有|不限|选择|選擇|すべての|全ての)(.+)$`);
const OPENS_WITH_ALL = new RegExp(`^(?:${ALL}(?: |$)|全部|所有|不限|すべて|全て|指定なし|전체)`);
const KINDS_OF_THING = wordPattern(
  'types?|categor(?:y|ies)|kinds?|status(?:es)?|states?|count(?:y|ies)|countr(?:y|ies)|cit(?:y|ies)|regions?|districts?',
  'years?|months?|dates?|time|departments?|locations?|areas?|fields?|records?|results?|items?|options?|values?',
  'kategorien|类型|类别|分类|地区|状态|年份|カテゴリー?',
);
const EXCEPTION = wordPattern('others?|else|remaining|autres|otros|otras|anderen?|其他|その他');
const NO_VALUE = wordPattern(
  'unassigned|unknown|unspecified|uncategori[sz]ed|unclassified|blank|others?|未知|其他|不明',
);
const WILDCARD_VALUE = /^(?:|-1|\*|%|_*all_*|_*any_*)$/i;
const DECORATION = /^[-–—=*_.<[(（【 ]{1,20}|[-–—=*_.…:：>\])）】 ]{1,20}$/g;
const STEM = 4;

export const saysAll = (text: string): boolean => OPENS_WITH_ALL.test(plain(text).replace(DECORATION, ''));

function namesTheField(words: string, control: Control): boolean {
  const stems = control.names.flatMap((name) => plain(name).split(/[^\p{L}]+/u)).filter((word) => word.length > 1);
  const said = words.split(' ');
  return said.length <= 3 && said.some((word) => stems.some((stem) => word.slice(0, STEM) === stem.slice(0, STEM)));
}

function isPrompt(option: Option, index: number, control: Control): boolean {
  const written = plain(option.text);
  const text = written.replace(DECORATION, '');
  const value = option.value.trim();
  const isWildcard = WILDCARD_VALUE.test(value);
  if (!hasWords(text)) return isWildcard || /^[-–—_=─ ]{2,}$/.test(written) || (index === 0 && value === '0');
  if (REQUEST.test(text)) return true;
  if (BARE_PROMPT.test(text)) {
    // In the midst of a list, ALL is the Albanian lek and Alla a given name.
    const isAmidst = index > 1 && index < control.options.length - 1 && option.text !== 'All';
    return !isAmidst || value === '';
  }
  if (index === 0 && value === '' && control.kind === 'select') return !NO_VALUE.test(text);

  const rest = OPENING.exec(text)?.[1];
  const isFramed = /^(?:--|[–—=])/.test(written) && /[-–—=]$/.test(written);
  if (rest === undefined) return index === 0 && isFramed && (isWildcard || value === '0');
  if (EXCEPTION.test(rest)) return false;
  if (isWildcard || isFramed) return true;
  const isSaidOfMany = /^\S+ \p{Ll}+s$/u.test(option.text) || (!rest.includes(' ') && KINDS_OF_THING.test(rest));
  const hasArticle = /^(?:les|los|las|os|as|le|gli|i) /.test(rest) && !/\s\p{Lu}/u.test(option.text);
  const isAllOfField = OPENS_WITH_ALL.test(text) || value === '0';
  return index === 0 && (isSaidOfMany || hasArticle || (isAllOfField && namesTheField(rest, control)));
}

/**
 * The options worth a query each: enabled, and no "all" or "choose" prompt. A doubtful one stays, since a needless
 * query costs only time and a dropped option loses records.
 */
export function realOptions(control: Control): Option[] {
  return control.options.filter((option, index) => !option.disabled && !isPrompt(option, index, control));
}
