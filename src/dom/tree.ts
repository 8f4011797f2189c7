import { hasChildren, isTag, isText, type AnyNode, type Element, type ParentNode, type Text } from 'domhandler';

/** `skip` leaves out an element's content and its `leave`. `stop` ends the walk. */
export type WalkOrder = 'skip' | 'stop' | void;

export interface TreeVisitor {
  enter?(element: Element): WalkOrder;
  leave?(element: Element): void;
  text?(node: Text): WalkOrder;
}

/** Visits what lies under `root`, in document order. It uses no recursion, since pages nest without limit. */
export function walk(root: AnyNode, visitor: TreeVisitor): void {
  const open: { parent: ParentNode; next: number }[] = hasChildren(root) ? [{ parent: root, next: 0 }] : [];
  for (let level = open.at(-1); level; level = open.at(-1)) {
    const node = level.parent.children[level.next++];
    if (!node) {
      open.pop();
      if (open.length > 0) visitor.leave?.(level.parent as Element);
    } else if (isTag(node)) {
      const order = visitor.enter?.(node);
      if (order === 'stop') return;
      if (order !== 'skip') open.push({ parent: node, next: 0 });
    } else if (isText(node) && visitor.text?.(node) === 'stop') return;
  }
}

/** The elements under `node`, in document order. */
export function descendants(node: AnyNode): Element[] {
  const found: Element[] = [];
  walk(node, { enter: (element) => void found.push(element) });
  return found;
}

export function parentOf(node: AnyNode): Element | undefined {
  return node.parent && isTag(node.parent) ? node.parent : undefined;
}

/** The element and its ancestors, nearest first. */
export function lineage(element: Element, limit = Infinity): Element[] {
  const line: Element[] = [];
  for (let at: Element | undefined = element; at && line.length < limit; at = parentOf(at)) line.push(at);
  return line;
}

/** The elements around `node`, nearest first. */
export function ancestors(node: AnyNode): Element[] {
  const parent = parentOf(node);
  return parent ? lineage(parent) : [];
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
