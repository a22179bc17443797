// Times the bundled command, from its start to its exit. Exits with 1 if a target is missed.
// Run `npm run bundle:assets` first.
import '../test/support/environment';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { timeDiagnose } from './cli/diagnose';
import { measure, ROUNDS, Row, times } from './cli/measure';
import { Snapshot } from '../lib/formats/snapshot/schema';
import { LabEc2 } from '../test/lab/moto-ec2';
import { FARGATE_ENDPOINTS, LabVpc } from '../test/lab/moto-vpc';
import { DATA, TestApp } from '../test/support/app';

const REGION = 'eu-west-1';

/** 200 subnets, nearly all with a route table of their own; 1,000 rules in ACLs and 1,000 in security groups. */
async function largeVpc(lab: LabEc2): Promise<LabVpc> {
  const vpc = await LabVpc.create(lab.admin(REGION));
  const { ec2, id: VpcId } = vpc;
  await vpc.addEndpoints(FARGATE_ENDPOINTS);
  for (const index of times(198)) {
    await vpc.addSubnet(`team-${index}`, 'abc'[index % 3], (await ec2.createRouteTable({ VpcId })).RouteTable?.RouteTableId);
  }
  for (const index of times(50)) {
    const ranges = times(20).map((rule) => `172.16.${index}.${rule}/32`);
    const { GroupId } = await ec2.createSecurityGroup({ VpcId, GroupName: `group-${index}`, Description: 'Benchmark' });
    const IpRanges = ranges.map((CidrIp) => ({ CidrIp }));
    await ec2.authorizeSecurityGroupIngress({ GroupId, IpPermissions: [{ IpProtocol: 'tcp', FromPort: 443, ToPort: 443, IpRanges }] });
    const NetworkAclId = (await ec2.createNetworkAcl({ VpcId })).NetworkAcl?.NetworkAclId;
    const entry = { NetworkAclId, Protocol: '6', PortRange: { From: 443, To: 443 }, Egress: false };
    for (const [rule, CidrBlock] of ranges.entries()) {
      await ec2.createNetworkAclEntry({ ...entry, RuleNumber: rule + 1, RuleAction: 'allow', CidrBlock });
    }
  }
  return vpc;
}

async function timeSnapshot(): Promise<number> {
  const lab = await LabEc2.start();
  const folder = mkdtempSync(join(tmpdir(), 'eks-preflight-'));
  try {
    const { id } = await largeVpc(lab);
    const { seconds } = await measure(['snapshot', '--vpc-id', id, '--region', REGION], folder, '200 subnets', { AWS_ENDPOINT_URL: lab.url });
    const [{ network }] = Object.values<Snapshot>(JSON.parse(readFileSync(join(folder, 'cdk.context.json'), 'utf8')));
    const rules = [...network.acls, ...network.securityGroups].reduce((sum, { inbound }) => sum + inbound.length, 0);
    if (rules < 2000) throw new Error(`The snapshot has only ${rules} rules`);
    return seconds;
  } finally {
    rmSync(folder, { recursive: true });
    await lab.stop();
  }
}

/** Each cluster has a stack and a VPC of its own, with two dead subnets. CDK deletes the assembly at exit. */
function thirtyClusters(): string {
  const t = new TestApp({ context: { 'aws:cdk:disable-stack-trace': false, '@aws-cdk/core:annotationsInValidationReport': false } });
  for (const stack of times(30).map((index) => t.newStack(`Stack${index}`))) {
    t.cluster({ vpc: t.vpc(['edge', 'work', 'data'], {}, stack), vpcSubnets: [{ subnetGroupName: 'work' }, ...DATA] }, stack);
  }
  return t.app.synth().directory;
}

async function main() {
  const rows: Row[] = [{ what: '`snapshot` of 200 subnets and 2,000 rules, from a local moto', result: await timeSnapshot(), limit: 5, unit: 's' }];
  const assembly = thirtyClusters();
  for (const format of ['text', 'markdown', 'json']) {
    const { seconds } = await measure(['report', '.', '--format', format], assembly, 'Stack29/Cluster');
    rows.push({ what: `\`report\` of 30 clusters, as ${format}`, result: seconds, limit: 2, unit: 's' });
  }
  rows.push(...await timeDiagnose());
  console.log(`| The command (median of ${ROUNDS} runs) | Result | Target | Met |\n|---|---|---|---|`);
  for (const { what, result, limit, unit } of rows) {
    console.log(`| ${what} | ${result.toFixed(unit === 's' ? 2 : 0)} ${unit} | under ${Number(limit.toFixed(2))} ${unit} | ${result < limit ? 'yes' : '**no**'} |`);
  }
  process.exitCode = rows.every(({ result, limit }) => result < limit) ? 0 : 1;
}

void main();
