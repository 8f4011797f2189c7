import { anyOf, wordPattern } from '../wording.js';

// Every list is matched against `plain` text: lower case, without Latin accents.

const NEXT_WORD = anyOf(
  'next|forward|older|weiter|nachste[rs]?|vor|vorwarts|altere|ouder|oudere|suivante?s?|suiv|siguientes?|sig|proxim[ao]s?|seguinte',
  'successiv[aoie]|succ|avanti|prossim[ao]|seguent|volgende|verder|nastepn[aey]|dalej|nasta|neste|næste|seuraava',
  'dalsi|dalsia|nasledujici|kovetkezo|urmatoarea|urmator|inainte|sonraki|ileri|sljedeca|sledeca|naprej|berikutnya',
  'selanjutnya|tiep|sau|επόμεν[ηοα]|след|следующ(?:ая|ий|ие|ее)|далее|дальше|впер[её]д|наступна|далі|следваща|напред',
  'التالي|التالية|بعدی|הבא|ถัดไป|다음',
);
const PAGE_WORD = anyOf(
  'pages?|results?|records?|items?|rows|entries|posts|articles|hits|matches|set|seite|treffer|ergebnisse|beitrage|eintrage',
  'pagina|resultats|resultados|risultati|strona|sida|side|sivu|strana|stranka|oldal|sayfa|trang|σελίδα|страница|сторінка',
  'записи|페이지',
);
const FILLER = anyOf(PAGE_WORD, 'go|to|the|of|show|view|see|zur|eine|aller|a|la|ir|vai|alla|naar|de|на|\\d+');

/** The whole text of a link to the following page, once its arrows are gone. */
export const NEXT = new RegExp(
  `^(?:${FILLER} ){0,4}${NEXT_WORD}\\d*(?: ${FILLER}){0,4}$` +
    '|^(?:[下后後] ?一? ?[页頁]|[下后後]翻|下一[个個]|下\\d+[条筆]|次|次へ|次頁|次の?ページへ?|次へ進む|次の ?\\d+ ?件(?:へ|を表示|を見る)?)$',
);

const MORE_WORD = anyOf(
  'more|mehr|weitere|plus|mas|mais|altri|altro|meer|wiecej|fler|mer|flere|lisaa|dalsi|ещ[её]|больше',
);
const LOAD_WORD = anyOf(
  'load|show|view|see|get|display|fetch|laden|anzeigen|zeigen|charger|afficher|voir|cargar|mostrar|ver|carregar|carica',
  'mostra|laad|toon|tonen|pokaz|zaladuj|visa|vis|nayta|nacist|zobrazit|показать|загрузить',
);
const THINGS = anyOf(PAGE_WORD, 'products|stories|jobs|listings|news|de|\\d+');

/** The whole text of a button that adds rows. It has a verb or names the rows: "More about us" has neither. */
export const MORE = new RegExp(
  `^(?:${LOAD_WORD} (?:\\d+ )?${MORE_WORD}(?: ${THINGS}){0,2}|${MORE_WORD}(?: ${THINGS}){0,2} ${LOAD_WORD})$` +
    `|^(?:\\d+ )?${MORE_WORD}(?: ${THINGS}){1,2}$|^load (?:\\d+ )?(?:more|next|older)(?: \\S+){0,2}$` +
    '|^(?:(?:点击)?(?:加载|載入|加載|显示|顯示|查看)更多(?:结果|結果|内容)?|もっと(?:見る|みる|読み込む)|さらに(?:表示|読み込む)|더 ?보기)$',
);
/** "Show more permits" adds rows, but "Show more options" does not: only its place can tell. */
export const MAYBE_MORE = new RegExp(`^(?:${MORE_WORD}|更多|${LOAD_WORD} (?:\\d+ )?${MORE_WORD}(?: \\S+){1,2})$`);
export const NOT_ROWS = wordPattern(
  'options|filters?|details?|info(?:rmation)?|about|categories|tags|comments|text|like',
);

export const LAST = wordPattern(
  'last|end|final|letzte|ende|dernier|derniere|fin|ultim[ao]|laatste|ostatnia|sista|posledni|последняя|конец',
  '尾页|末页|尾頁|末頁|最后|最後|마지막',
);
export const BACK = wordPattern(
  'prev|previous|back|first|newer|zuruck|vorherige|erste|precedente?|premiere?|anterior|primer[ao]|vorige|poprzednia',
  'назад|пред|предыдущая|первая|上一?[页頁]|首[页頁]|前へ|前の|最初|이전',
);

export const SINGLE_ARROW = /^(?:-{0,2}>|[›→⟩〉＞▶►▸❯➔➜⇒⟶])$/;
export const DOUBLE_ARROW = /^(?:> ?>+|[»≫⟫》]+|››|＞＞|▶▶|►►)$/;
export const ELLIPSIS = /^\[?(?:\.{2,4}|…+|···|•••)\]?$/;
export const BACK_ARROW = /^[|]?[<‹«←⟨〈《＜◀◄❮]/;
export const UP_ARROW = /[↑▲⇑⬆]/;
export const END_ARROW = /[>›»▶►] ?[|❘]|[⇥⏭]/;

/** In class names and ids. */
export const PAGER_MARKUP =
  /pag(?:er|ing|inat|inac|enav|enum|elink|es\b|e (?:nav|num|link|list|bar|box|item))|\bpage?\b ?$|pagn|fenye|seiten/;
export const NEXT_MARKUP = /\b(?:next(?:page|link|btn|postslink)?|(?:page|btn|pagn|pager)next|nxt)\b/;
export const FORWARD_ICON = /\b(?:(?:chevron|angle|arrow|caret) right|right arrow|(?:arrow|navigate) forward)\b/;
export const MORE_MARKUP = /\b(?:load ?more|more ?results)\b/;
export const OTHER_WIDGET =
  /carousel|slide|slick|swiper|\bowl\b|\bbx\b|gallery|lightbox|fancybox|\bcbox|calendar|datepick|flatpickr|\bmonth\b|wizard|\bstep(?:s|per)\b|banner|player|ticker|\btour\b/;

/** An address that counts pages or rows. */
export const PAGED_ADDRESS =
  /(?:(?:pag|seite|strona|offset|start|skip)[a-z_]{0,9}|(?<![a-z])(?:p|pg|pn|st|from))[=/_$-]?\d|(?:cursor|after|token)=|(?:index|list)[_-]\d/i;

/** An address that says where a list goes on: at a date, or after some record. */
export const CURSOR_ADDRESS =
  /[?&;](?:[\w-]+=\d{4}-?\d\d-?\d\d|(?:before|until|since|older\w*|max_?id|last_?id|marker|continue|next)=[^&;])/i;

export const CALENDAR_ADDRESS = /calendar[^#]{0,200}(?:month|week|day|year)=/i;
