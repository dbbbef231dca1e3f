/** Tarjan's algorithm. Each component comes after all those that it reaches. */
export function stronglyConnected<Node>(
  nodes: Iterable<Node>,
  successors: (node: Node) => Iterable<Node>,
): Node[][] {
  const components: Node[][] = [];
  const lowest = new Map<Node, number>();
  const open: Node[] = [];
  const path: { node: Node; position: number; rest: Iterator<Node> }[] = [];
  const visit = (node: Node): void => {
    lowest.set(node, open.length);
    path.push({ node, position: open.push(node) - 1, rest: successors(node)[Symbol.iterator]() });
  };
  const lower = (node: Node, other: Node): void => {
    lowest.set(node, Math.min(lowest.get(node) as number, lowest.get(other) as number));
  };
  for (const root of nodes) {
    if (!lowest.has(root)) visit(root);
    while (path.length > 0) {
      const { node, position, rest } = path[path.length - 1];
      const next = rest.next();
      if (!next.done) {
        if (lowest.has(next.value)) lower(node, next.value);
        else visit(next.value);
        continue;
      }
      path.pop();
      if (lowest.get(node) === position) {
        const component = open.splice(position);
        for (const member of component) lowest.set(member, Number.POSITIVE_INFINITY);
        components.push(component);
      } else lower(path[path.length - 1].node, node);
    }
  }
  return components;
}
