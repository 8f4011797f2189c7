import type { Element } from 'domhandler';
import { anyOf, identifierWords } from '../wording.js';

/** What an element's markup says it is. */
export type PageRegion = 'body' | 'furniture' | 'discussion' | undefined;

const FURNITURE_TAGS = new Set(['nav', 'aside', 'footer', 'header', 'menu', 'dialog', 'figcaption', 'form']);
const FURNITURE_ROLES =
  /^(?:navigation|banner|contentinfo|complementary|search|dialog|alertdialog|menu|menubar|toolbar)$/;
const FURNITURE = new RegExp(
  anyOf(
    'sidebar|footer|breadcrumb|newsletter|advert|sponsor|related|recommend|caption|byline|cookie|outbrain|taboola',
    'sharing|subscri|copyright|pagination|disclaimer|navigation|screen reader|visually ?hidden',
    `\\b${anyOf(
      'nav|navbar|menu|masthead|header|toolbar|share[a-z]*|social|ads?|promo[a-z]*|banner|popup|modal|signup|login|widget',
      'tags|meta|author|bio|credits?|date|dateline|timestamp|popular|trending|teaser|rail|skip|sr only|pager|cta|print',
      'read (?:more|next|also)|more (?:stories|news|from)|also|gallery|slideshow|carousel|toc|consent|paywall|noprint|nocontent',
    )}\\b`,
  ),
);
const DISCUSSION = /\bcomment(?!ary)|disqus|\brespond\b|\breplies\b|\bkommentar/;
const BODY = /\b(?:article|entry|post|story|news|blog) ?(?:body|content|text)\b/;
/** Classes that tell of an element's subject, state or neighbours, not of what it is. */
const ASIDE_FROM_ROLE = /^(?:tag|category|author|topic|has|no|with|without|is|not|js-no)[-_]|[-_](?:with|has|no)[-_]/i;

function namesOf({ name, attribs }: Element): string {
  const classes = (attribs.class ?? '').split(/\s+/);
  const telling =
    classes.length > 4
      ? classes.filter((word) => !ASIDE_FROM_ROLE.test(word))
      : classes.filter((word) => !/^(?:has|no|with)[-_]/.test(word));
  // The id of a section or heading is made from its title.
  const isAnchor = /^(?:section|h\d|dt|span)$/.test(name) || classes.includes('section');
  return identifierWords(`${telling.join(' ')} ${isAnchor && attribs.id !== 'comments' ? '' : (attribs.id ?? '')}`);
}

/** Returns a classifier that remembers its answers, since a page repeats a few class lists many times. */
export function partReader(): (element: Element) => PageRegion {
  const known = new Map<string, PageRegion>();
  function named(element: Element): PageRegion {
    const names = namesOf(element);
    if (DISCUSSION.test(names)) return 'discussion';
    if (FURNITURE.test(names.replace(/social (?:media )?embed/g, ''))) return 'furniture';
    return BODY.test(names) ? 'body' : undefined;
  }
  return (element) => {
    const { name, attribs } = element;
    if (attribs.itemprop?.includes('articleBody')) return 'body';
    if (name === 'body' || name === 'html' || name === 'main') return undefined;
    if (FURNITURE_TAGS.has(name) || FURNITURE_ROLES.test(attribs.role ?? '')) return 'furniture';
    if (!attribs.class && !attribs.id) return undefined;
    const key = `${name} ${attribs.class} ${attribs.id}`;
    if (!known.has(key)) known.set(key, named(element));
    return known.get(key);
  };
}

/** Furniture that is named so plainly that no amount of text in it makes it content. */
export function isNeverContent({ name, attribs }: Element): boolean {
  return [name, attribs.id, attribs.class].some((word) =>
    /^(?:nav|aside|(?:site-|page-)?footer|sidebar)$/.test(word ?? ''),
  );
}
