import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { exampleOf } from './finding-examples';
import { report } from '../../lib/cli/report';
import { renderText } from '../../lib/cli/text';
import { CALLERS, needsOf, SERVICES } from '../../lib/cluster/callers';
import { DATED_FACTS } from '../../lib/cluster/dated-facts';
import { CallerKind, Feature } from '../../lib/cluster/model';
import { destinationName } from '../../lib/cluster/need';
import { LATEST } from '../../lib/cluster/servers';
import { Software, SOFTWARE } from '../../lib/cluster/software';
import { diagnose } from '../../lib/diagnose';
import { CATALOGUE, isRuleOfApps } from '../../lib/findings/catalogue';
import { PlainCluster } from '../diagnose/plain-cluster';
import { synthesizeExample } from '../examples-synth';
import { ownNodes } from '../support/inside';
import { bareCluster } from '../support/stock';

const RULE_IDS = Object.keys(CATALOGUE).filter(isRuleOfApps);
const LIVE_RULE_IDS = Object.keys(CATALOGUE).filter((id) => !isRuleOfApps(id));

const ROOT = join(__dirname, '..', '..');
const read = (file) => readFileSync(join(ROOT, file), 'utf8').replace(/\r\n/g, '\n');
const fenced = (text) => `\`\`\`text\n${text.trimEnd()}\n\`\`\``;

describe('the page on findings', () => {
  const sections = Object.fromEntries(read('docs/findings.md').split(/^### /m).slice(1).map((section) => [section.split('\n')[0], section]));

  test('has a section for each rule, and for no other', () => expect(Object.keys(sections).sort()).toEqual([...RULE_IDS].sort()));

  test('has a section for each finding of a live cluster', () => {
    expect(read('docs/findings.md').match(/(?<=^#### ).*/gm)?.sort()).toEqual(LIVE_RULE_IDS);
  });

  test.each(RULE_IDS)('gives %s its level, its real message, and when to acknowledge it', (rule) => {
    const { level, message } = exampleOf(rule);
    for (const part of [`\`eks-preflight::${rule}\`, ${level}`, fenced(message), '**Acknowledge**']) expect(sections[rule]).toContain(part);
  });

  test('shows the real message of a block inside the cluster', () => {
    const { message } = exampleOf('traffic-blocked', (t) => ownNodes(t, bareCluster(t), { fromCluster: [] }));
    expect(sections['traffic-blocked']).toContain(fenced(message));
  });
});

describe('the page on the model', () => {
  const page = read('docs/model.md');
  const cluster = { region: 'eu-west-1', account: '111122223333', callers: [] };
  const destinations = (kind: CallerKind, features: Feature[] = []) =>
    [...new Set(needsOf({ kind, groupIds: [], features }, cluster).map((need) => destinationName(need.destination)))].sort();
  const rowOf = (key) => page.split('\n').find((line) => line.startsWith(`| ${key} |`)) as string;
  const listedFor = (key) => [...rowOf(`\`${key}\``).split('|')[3].match(/(?<=`)[a-z][\w.-]*(?=`)/g) ?? []].sort();
  const karpenterCalls = SOFTWARE.karpenter.calls({ setting: (path) => path.endsWith('Queue'), usesIrsa: true }).map(({ service }) => service);

  const FEATURES: Feature[] = [
    { kind: 'chart', name: 'chart', repository: 'oci://111122223333.dkr.ecr.eu-west-1.amazonaws.com/chart' },
    { kind: 'image', repository: '111122223333.dkr.ecr.eu-west-1.amazonaws.com/image' },
    { kind: 'chart-asset', name: 'chart' },
    ...(['cloudwatch-logging', 'pod-identity', 'signals', 'describes-cluster'] as const).map((kind) => ({ kind })),
  ];
  const addedBy = (feature) => destinations('coredns-worker', [feature]).filter((name) => name !== 'kubernetes-api');
  const kinds = Object.keys(CALLERS) as CallerKind[];

  test.each(kinds)('lists what %s needs', (kind) => expect(listedFor(kind)).toEqual(destinations(kind)));
  test.each(FEATURES)('lists what $kind adds', (feature) => expect(listedFor(feature.kind)).toEqual(addedBy(feature)));
  test('lists what Karpenter calls', () => expect(rowOf('Karpenter').match(/\w+(?=`†)/g)).toEqual(karpenterCalls));

  test('lists the default port of each webhook, and the values that set it', () => {
    for (const { names, server } of Object.values<Software>(SOFTWARE).filter((software) => software.server)) {
      const port = server!.defaultPort({ setting: () => undefined, version: LATEST, isAddon: false });
      const row = page.split('\n').find((line) => line.startsWith(`| \`${names.source.slice(1, -1)}\` |`));
      for (const fact of [port, ...server!.portSettings]) expect(row).toContain(String(fact));
    }
  });

  test('and the repair knows every service in it', () => {
    const needed = new Set([...kinds.flatMap((kind) => destinations(kind)), ...FEATURES.flatMap(addedBy), ...karpenterCalls]);
    expect([...needed].sort()).toEqual([...SERVICES, 'kubernetes-api'].sort());
  });

  test('gives the dated facts', () => {
    for (const fact of [DATED_FACTS.asOf, DATED_FACTS.oldestCreatableVersion, ...DATED_FACTS.barredZoneIds]) expect(page).toContain(fact);
  });
});

test('the manual shows the real warning and the real report of the broken example', () => {
  const assembly = synthesizeExample('broken');
  const [warning] = assembly.stacks[0].messages.map(({ entry }) => String(entry.data)).filter((text) => text.includes('no-egress'));
  const [table] = report(assembly.directory, { format: 'text', coloured: false }).output.split('\n\nno-egress (warning)');
  expect(read('README.md')).toContain(fenced(warning.replace(/ \[ack: .*/, '')));
  expect(read('docs/cli.md')).toContain(fenced(table));
});

test('the manual shows the real conditions and the real finding of a diagnosis', async () => {
  const cluster = new PlainCluster();
  cluster.facts.authenticationMode = 'API';
  cluster.addGroup('main');
  cluster.addGroup('batch', { state: 'absent', entry: null, managed: false });
  const diagnosis = diagnose(await cluster.collected());
  const findings = diagnosis.findings.map((finding) => ({ ...finding, acknowledged: false }));
  const clusters = [{ ...diagnosis, cluster: 'lab', vpc: 'vpc-1', verdict: 'is not up', findings }];
  const [, conditions, , finding] = renderText({ version: 1, clusters, uncheckedClusters: [], findings: [] }, false).split('\n\n');
  expect(read('README.md')).toContain(`Found ${diagnosis.causeCount} cause.\n\n${conditions}\n\`\`\``);
  expect(read('docs/diagnose.md')).toContain(fenced(finding));
});

const PAGES = ['README.md', 'CONTRIBUTING.md', 'examples/README.md', ...readdirSync(join(ROOT, 'docs')).map((name) => `docs/${name}`)];

test('every link between our pages leads to a file, and to a heading in it', () => {
  const anchorsIn = (page) => read(page).match(/(?<=^#+ ).*/gm)!.map((heading) => heading.toLowerCase().replace(/[^\w -]/g, '').replaceAll(' ', '-'));
  const links = PAGES.flatMap((page) => [...read(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)]
    .map(([, path, anchor]) => ({ page, target: path ? join(dirname(page), path) : page, anchor })));
  expect(links).not.toEqual([]);
  expect(links.filter(({ target, anchor }) => !existsSync(join(ROOT, target)) || (anchor && !anchorsIn(target).includes(anchor)))).toEqual([]);
});

test('no page or message runs our command through a bare npx, which could fetch a stranger\'s package', () => {
  const sources = ['lib', 'lambda'].flatMap((folder) => readdirSync(join(ROOT, folder), { recursive: true }).map((name) => `${folder}/${name}`));
  expect([...PAGES, ...sources.filter((path) => path.endsWith('.ts'))].filter((path) => read(path).includes('npx cdk-eks-preflight'))).toEqual([]);
});

test('no page gives npx an option that is meant for our command', () => {
  expect(PAGES.filter((page) => read(page).includes('npx --no cdk-eks-preflight -'))).toEqual([]);
});
