import { hasChildren, isTag, type AnyNode, type Element } from 'domhandler';

/** The elements under `node`, in document order. It uses no recursion, since pages nest without limit. */
export function descendants(node: AnyNode): Element[] {
  const found: Element[] = [];
  const stack: AnyNode[] = [node];
  for (let next = stack.pop(); next; next = stack.pop()) {
    if (next !== node) {
      if (!isTag(next)) continue;
      found.push(next);
    }
    if (hasChildren(next)) for (let at = next.children.length - 1; at >= 0; at--) stack.push(next.children[at]!);
  }
  return found;
}

/** The elements around `node`, nearest first. */
export function ancestors(node: AnyNode): Element[] {
  const found: Element[] = [];
  for (let up = node.parent; up; up = up.parent) if (isTag(up)) found.push(up);
  return found;
}

/** `node` itself or the nearest element around it that passes `test`. */
export function closest(node: AnyNode, test: (element: Element) => boolean): Element | undefined {
  for (let up: AnyNode | null = node; up; up = up.parent) if (isTag(up) && test(up)) return up;
  return undefined;
}

/** Whether `inner` is `outer` or lies inside it. */
export function contains(outer: AnyNode, inner: AnyNode): boolean {
  for (let up: AnyNode | null = inner; up; up = up.parent) if (up === outer) return true;
  return false;
}

export function childElements(node: AnyNode): Element[] {
  return hasChildren(node) ? node.children.filter(isTag) : [];
}
