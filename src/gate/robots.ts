/** RFC 9309 asks that at least this much be read. */
export const ROBOTS_BYTES = 512_000;

interface RobotsRule {
  allows: boolean;
  pattern: string;
  /** As the site wrote it. */
  line: string;
}

interface AgentGroup {
  agents: string[];
  rules: RobotsRule[];
}

export interface Robots {
  /** The rule that disallows an address, if one does. */
  ruleAgainst(url: URL): string | undefined;
  crawlDelayMs: number;
  sitemaps: string[];
}

/** One spelling for each path: bytes outside ASCII escaped, and unreserved characters not. `path` holds a byte a character. */
function canonical(path: string): string {
  return path.replace(/%([\da-f]{2})|[^!#-&(-;=?-_a-z|~]/gi, (match, hex?: string) => {
    const code = hex ? Number.parseInt(hex, 16) : match.charCodeAt(0);
    const character = String.fromCharCode(code);
    return /[\w.~-]/.test(character) ? character : `%${code.toString(16).toUpperCase().padStart(2, '0')}`;
  });
}

/** Takes each piece at its earliest place, which needs no backtracking. */
function matches(pattern: string, path: string): boolean {
  const anchored = pattern.endsWith('$');
  const [first, ...rest] = (anchored ? pattern.slice(0, -1) : pattern)
    .split('*')
    .map((piece) => piece.replaceAll('%2A', '*').replaceAll('%24', '$')) as [string, ...string[]];
  if (!path.startsWith(first)) return false;
  const last = anchored ? rest.pop() : undefined;
  let at = first.length;
  for (const piece of rest) {
    at = path.indexOf(piece, at);
    if (at < 0) return false;
    at += piece.length;
  }
  if (!anchored) return true;
  return last === undefined ? at === path.length : path.endsWith(last) && path.length - last.length >= at;
}

export function parseRobots(bytes: Uint8Array, agent = 'deepcrawl'): Robots {
  const text = Buffer.from(bytes.subarray(0, ROBOTS_BYTES))
    .toString('latin1')
    .replace(/^\xEF\xBB?\xBF?/, '');
  const groups: AgentGroup[] = [];
  const sitemaps: string[] = [];
  // Crawl-delay ends no group of rules, yet it is meant only for the agents named just before it.
  const delays = new Map<string, number>();
  let inRules = true;
  let lastKey = '';
  let heading = [] as string[];
  for (const raw of text.split(/\r\n?|\n/)) {
    const line = raw.replace(/#.*/s, '').replace(/^[ \t]+|(?<![ \t])[ \t]+$/g, '');
    const [, name = '', value = ''] =
      /^([a-z -]+?)[ \t]*:[ \t]*(.*)$/is.exec(line) ?? /^([a-z-]+)[ \t]+(\S+)$/i.exec(line) ?? [];
    const key = name.toLowerCase().replace(/[ -]/g, '');
    if (key === 'useragent') {
      if (inRules) groups.push({ agents: [], rules: [] });
      const agentName = /^\*(?!\S)|^[a-z_-]*/.exec(value.toLowerCase())![0];
      groups.at(-1)!.agents.push(agentName);
      heading = lastKey === key ? [...heading, agentName] : [agentName];
      inRules = false;
    }
    const group = groups.at(-1);
    if (key === 'sitemap' && value) sitemaps.push(Buffer.from(value, 'latin1').toString());
    if (key === 'crawldelay')
      for (const name of heading) delays.set(name, Math.max(delays.get(name) ?? 0, Number.parseFloat(value) || 0));
    lastKey = key || lastKey;
    if ((key === 'allow' || key === 'disallow') && group) {
      inRules = true;
      if (value)
        group.rules.push({
          allows: key === 'allow',
          pattern: canonical(value),
          line: Buffer.from(line, 'latin1').toString(),
        });
    }
  }

  const named = groups.filter(({ agents }) => agents.includes(agent.toLowerCase()));
  const ours = named.length > 0 ? named : groups.filter(({ agents }) => agents.includes('*'));
  const rules = ours
    .flatMap((group) => group.rules)
    .sort((a, b) => b.pattern.length - a.pattern.length || Number(b.allows) - Number(a.allows));
  return {
    sitemaps,
    crawlDelayMs: (delays.get(named.length > 0 ? agent.toLowerCase() : '*') ?? 0) * 1000,
    ruleAgainst(url) {
      const query = url.search || (url.href.endsWith('?') ? '?' : '');
      const path = canonical(url.pathname + query)
        .replaceAll('%2A', '*')
        .replaceAll('%24', '$');
      const rule = path === '/robots.txt' ? undefined : rules.find(({ pattern }) => matches(pattern, path));
      return rule?.allows === false ? rule.line : undefined;
    },
  };
}
