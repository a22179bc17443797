// An app has two copies of the library when, for example, a company's construct depends on another release of it.
import { DATA, TestApp } from '../support/app';
import { ENDPOINT, PROBE } from '../support/deployment';
import { cyclesIn, idsOf, ofType } from '../support/template';

export function expectOneSetOfEndpoints(copies, sharesVpc: boolean) {
  expect(copies[0].VerifiedFargateCluster).not.toBe(copies[1].VerifiedFargateCluster);
  const t = new TestApp();
  const shared = sharesVpc ? t.vpc(['data']) : undefined;
  const stacks = copies.map(({ VerifiedFargateCluster }, index) => {
    const stack = t.newStack(`Eks${index}`);
    const vpc = shared ?? t.vpc(['data'], {}, stack);
    new VerifiedFargateCluster(stack, 'Cluster', { ...t.clusterProps(stack), vpc, vpcSubnets: DATA }).addVpcEndpoints();
    return stack;
  });
  const { templates, findings, reports } = t.synth();
  const own = stacks.map(({ node }) => templates[node.id]);
  const counts = own.map((template) => idsOf(template, ENDPOINT).length);
  // Whether clusters that share endpoints are told to give a scope depends on the release that plans for them.
  const others = findings.filter(({ message }) => !sharesVpc || !message.includes('Give them all the same scope'));
  expect([[...counts].sort(), others, reports.length]).toEqual([sharesVpc ? [0, 6] : [6, 6], [], 2]);
  expect(own.map((template) => [cyclesIn(template), ofType(template, PROBE)[0].Properties.Probes.length])).toEqual([[[], 2], [[], 2]]);
  if (sharesVpc) expect(stacks[counts.indexOf(0)].dependencies).toContain(stacks[counts.indexOf(6)]);
}

export const VPCS: [string, boolean][] = [['one VPC', true], ['a VPC each', false]];
