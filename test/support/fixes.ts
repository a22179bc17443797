// Follows each fix that a warning offers, as its reader would.
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import { TestApp, TestAppOptions } from './app';
import { cyclesIn } from './template';

/** Returns the match if the fix that is being followed has these words. In the broken app it returns null. */
export type Says = (words: RegExp) => RegExpExecArray | null;

const optionsIn = (message: string): string[] => [...message.matchAll(/^(?:Fix|Or): (.*)\.$/gm)].map(([, option]) => option);

/**
 * Builds the broken app, and then builds it again for each option of its warnings. The app must make every edit of that option,
 * and must then have no warning and no cycle. So the test fails when a warning gains an option that nobody has tried.
 * @param first Matches the option that must be offered first.
 */
export function fixes(fault: string, first: RegExp, build: (t: TestApp, says: Says) => unknown, options?: TestAppOptions) {
  function synth(option: string) {
    const [t, unmade] = [new TestApp(options), new Set(option.split('; and '))];
    build(t, (words) => {
      unmade.forEach((edit) => words.test(edit) && unmade.delete(edit));
      return words.exec(option);
    });
    const { findings, templates } = t.synth();
    const warnings = findings.filter(({ level }) => level === 'warning').map(({ message }) => message);
    return { unmade: [...unmade], warnings, cycles: Object.values(templates).flatMap(cyclesIn) };
  }

  test(`every fix works for ${fault}`, () => {
    const { warnings } = synth('');
    expect(warnings.join('\n\n')).toMatchSnapshot();
    const offered = warnings.flatMap(optionsIn);
    expect(offered[0]).toMatch(first);
    const results = offered.map((option) => ({ option, ...synth(option) }));
    expect(results).toEqual(offered.map((option) => ({ option, unmade: [], warnings: [], cycles: [] })));
  });
}

/** The items of a list such as "a, b and c". */
export const itemsOf = (list: string): string[] => list.split(/, | and /);

export const cidrsIn = (text: string): string[] => text.match(/[\d.]+\/\d+/g) ?? [];

/** The construct that a message names. */
export const named = (t: TestApp, name: string): any => t.stack.node.findAll().find(({ node }) => node.path === `${t.stack.node.path}/${name}`);

/** The ACL entries that the fix asks for. Each is numbered below any rule before which it must come. */
export function aclEntriesAskedFor(says: Says, where: string) {
  const words = new RegExp(`allow (in|out)bound (TCP|UDP) ([\\d-]+) (?:from|to) ([^;]*?)(?: before rule (\\d+))? ${where}`);
  const edits = [...says(words)?.input.matchAll(new RegExp(words, 'g')) ?? []];
  return edits
    .flatMap(([, direction, protocol, range, cidrs, before = 1000]) =>
      cidrsIn(cidrs).map((cidr) => ({ direction, protocol: protocol.toLowerCase(), range: range.split('-').map(Number), cidr, before })))
    .map(({ direction, protocol, range: [from, to = from], cidr, before }, i) =>
      ({ number: Number(before) - 1 - i, isEgress: direction === 'out', protocol, cidr, ports: [from, to] as [number, number] }));
}

/** Adds those entries to an L2 ACL. */
export function addAclEntries(says: Says, acl: ec2.NetworkAcl) {
  for (const { number, isEgress, protocol, cidr, ports } of aclEntriesAskedFor(says, `with addEntry\\(\\) on ${acl.node.id}`)) {
    const direction = isEgress ? ec2.TrafficDirection.EGRESS : ec2.TrafficDirection.INGRESS;
    acl.addEntry(`Asked${number}`, { ruleNumber: number, direction, cidr: ec2.AclCidr.ipv4(cidr), traffic: ec2.AclTraffic[`${protocol}PortRange`](...ports) });
  }
}

/** Makes the calls that the fix asks for on the connections of this target. */
export function callConnections(says: Says, target: string, connections: ec2.Connections) {
  const words = new RegExp(`call connections\\.[^;]* on ${target}(?=;|$)`);
  const calls = says(words)?.input.match(new RegExp(words, 'g'))?.join() ?? '';
  for (const [, method, cidr, protocol, port] of calls.matchAll(/connections\.(\w+)\(Peer\.ipv4\('(.*?)'\), Port\.(\w+)\((\d+)\)\)/g)) {
    connections[method](ec2.Peer.ipv4(cidr), ec2.Port[protocol](Number(port)));
  }
}

/** The policy statements that the fix asks for. */
export function statementsAskedFor(says: Says, where: string) {
  const [, calls] = says(new RegExp(`allow (.*), for any principal and with no condition, ${where}`)) ?? [];
  return (calls?.split(', and ') ?? []).map((call) => call.split(' on the resource ')).map(([actions, resource]) => ({ actions: itemsOf(actions), resources: [resource] }));
}
