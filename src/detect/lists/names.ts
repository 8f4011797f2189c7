/** A header, caption or property as a field's name: "Permit no." gives `permit_no`. */
export function fieldName(hint: string): string {
  const words = hint
    .normalize('NFKC')
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
    .toLowerCase()
    .replace(/#/g, ' no ')
    .replace(/['’]/g, '')
    .match(/[\p{L}\p{N}\p{M}]+/gu);
  const name = words?.slice(0, 5).join('_').slice(0, 40) ?? 'field';
  return /^\d/.test(name) ? `field_${name}` : name;
}

/** Takes `name`, or the first of `name_2`, `name_3` and so on that is free. */
export function claimName(name: string, taken: Set<string>): string {
  let free = name;
  for (let count = 2; taken.has(free); count++) free = `${name}_${count}`;
  taken.add(free);
  return free;
}
