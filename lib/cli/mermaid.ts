// The diagram for a network team. It leads from each subnet, by what is called and the hops on the way, to where a broken path stops.
import { Box, Flowchart, heading, label, sentence } from './flowchart';
import { hopWords, portOf } from './table';
import { InsidePathReport, PathOutcome, PathReport, PathsReport, Stop, SubnetReport } from '../formats/report/model';
import { Hop } from '../network/trace';
import { groupBy, unique } from '../util/collections';

// A larger diagram is too hard to read, and Mermaid refuses one with over 500 edges or 50,000 characters. The tables omit nothing.
const MOST_BOXES = 12;
const MOST_NAMES = 6;
const MOST_DESTINATIONS = 12;

const STOPS: Record<Stop['kind'], string> = {
  'security-group': 'security group',
  'network-acl': 'network ACL',
  'endpoint-policy': 'endpoint policy',
  'route-table': 'route table',
  'attachment': 'attachment',
};

export function renderMermaid({ subnets, paths, insidePaths }: PathsReport): string {
  const chart = new Flowchart();
  const details = new Map(subnets.map((subnet) => [subnet.name, subnet]));
  // Subnets whose paths are all the same share a box.
  const boxes = groupBy(groupBy(paths, ({ subnet }) => subnet), (own) => own.map((path) => `${path.destination} ${wayOf(path)}`).sort().join());
  const shown = worstOf(boxes, ([own]) => own);
  for (const alike of shown) {
    const names = alike.map(([{ subnet }]) => subnet);
    drawSubnets(chart, names.map((name) => details.get(name) ?? { name }), alike[0]);
  }
  const leftOut = boxes.flat().length - shown.flat().length;
  if (leftOut > 0) chart.node({ lines: [`${leftOut} more subnets are in the table`] });

  const inside = groupBy(insidePaths, ({ destination, callers, hosts, reason }) => JSON.stringify([destination, callers, hosts, reason]));
  worstOf(inside, (alike) => alike).forEach((alike) => drawInside(chart, alike));
  return chart.toString();
}

const severity = (outcomes: PathOutcome[]) => Math.max(...outcomes.map(({ verdict }) => ['open', 'unknown', 'blocked'].indexOf(verdict)));

/** As many of the items as the diagram has room for, in their order. Those with broken paths are kept. */
function worstOf<Item>(items: Item[], outcomesOf: (item: Item) => PathOutcome[]): Item[] {
  const kept = new Set([...items].sort((a, b) => severity(outcomesOf(b)) - severity(outcomesOf(a))).slice(0, MOST_BOXES));
  return items.filter((item) => kept.has(item));
}

/** Each subnet of a CDK app has a route table of its own, so the name of the table that stops a path does not tell two paths apart. */
const wayOf = ({ port, verdict, hops, reason }: PathReport) => JSON.stringify([port, verdict, hops, reason]);

const isWorkingEndpoint = ({ verdict, hops }: PathReport) => verdict === 'open' && hops.length === 1 && hops[0].kind === 'endpoint';

function drawSubnets(chart: Flowchart, subnets: SubnetReport[], paths: PathReport[]) {
  const start: Box = { lines: few(subnets, MOST_NAMES, subnetLines), identity: subnets[0].name };
  // One box stands for all the endpoints that work. Otherwise the diagram of a private VPC would have too many lines.
  for (const same of groupBy(paths, (path) => (isWorkingEndpoint(path) ? 'endpoints' : wayOf(path)))) {
    const [path] = same;
    const called = unique(same.map(({ destination }) => destination)).sort();
    const destinations: Box = { lines: few(called, MOST_DESTINATIONS, label), identity: same.map(wayOf).join() };
    const hops = isWorkingEndpoint(path)
      ? [{ lines: [heading('endpoints'), ...few(unique(same.map((one) => one.hops[0].name)), MOST_DESTINATIONS, label)], isRound: true }]
      : path.hops.slice(0, path.stoppedBy?.afterHops).map(hopBox);
    chart.chain([start, destinations, ...hops, ...ending(path)], path.verdict, `TCP ${path.port}`);
  }
}

function subnetLines({ name, range, zone, routeTable }: SubnetReport): string {
  const place = [range, zone].filter(Boolean).join(', ');
  return [heading(name), ...place ? [label(place)] : [], ...routeTable ? [`route table ${label(routeTable)}`] : []].join('<br>');
}

function drawInside(chart: Flowchart, paths: InsidePathReport[]) {
  const [path] = paths;
  const { callers, destination, hosts, verdict, reason } = path;
  const target: Box = { lines: [heading(destination), ...few(hosts, MOST_NAMES, (host) => `on ${label(host)}`)], identity: reason };
  chart.chain([{ lines: few(callers, MOST_NAMES, heading), identity: 'inside' }, target, ...ending(path)], verdict, paths.map(portOf).join('<br>'));
}

function hopBox(hop: Hop): Box {
  const [what, ...names] = hopWords(hop);
  return { lines: [heading(what), ...names.map(label)], isRound: true, identity: hop.name };
}

function ending({ verdict, reason = verdict, stoppedBy }: PathOutcome): Box[] {
  if (verdict === 'open') return [];
  const what = (stoppedBy && STOPS[stoppedBy.kind]) ?? verdict;
  // The reason names every other kind of stop, and the box of the subnets names their own tables.
  const name = stoppedBy?.kind === 'route-table' && stoppedBy.afterHops > 0 ? [heading(stoppedBy.name)] : [];
  return [{ lines: [`<b>${verdict === 'blocked' ? '✗' : '?'} ${what}</b>`, ...name, sentence(reason)], verdict, identity: reason }];
}

function few<Item>(items: Item[], most: number, lineOf: (item: Item) => string): string[] {
  return items.length > most ? [...items.slice(0, most - 1).map(lineOf), `and ${items.length - most + 1} more`] : items.map(lineOf);
}
