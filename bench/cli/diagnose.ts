// Times `diagnose` against the lab's account, with 50 ms added to each call of AWS and of Kubernetes.
import { tmpdir } from 'node:os';
import { measure, ROUNDS, Row, times } from './measure';
import { LiveAccount, REGION } from '../../test/lab/live/account';
import { StandInKubernetes } from '../../test/lab/live/kubernetes-api';
import { startSilentPort } from '../../test/lab/live/silent-port';
import { LabEc2 } from '../../test/lab/moto-ec2';

const LATENCY_MS = 50;
const [GROUPS, INSTANCES] = [30, 1000];
const MOST_GROUPS = 300;

/** With CoreDNS, the CNI and kube-proxy. Three of the others serve webhooks. */
const WORKLOADS = 30;

export async function timeDiagnose(): Promise<Row[]> {
  const [aws, kubernetes, silent] = await Promise.all([LabEc2.start(), StandInKubernetes.start(), startSilentPort()]);
  try {
    const account = await LiveAccount.create(aws, kubernetes.access);
    await account.vpc.addNat();
    kubernetes.latencyMs = LATENCY_MS;
    aws.latencyMs = LATENCY_MS;
    const run = (proof: string, served = account) => {
      const objects = served.objects();
      kubernetes.objects = () => objects;
      return measure(['diagnose', '--cluster', 'lab', '--region', REGION], tmpdir(), proof, { AWS_ENDPOINT_URL: aws.url });
    };

    // One group in three fails, so that its user data, console and role are read too.
    const addGroup = (index: number, size: number) => account.addGroup(`group-${index}`, { size, state: index % 3 === 0 ? 'absent' : 'ready' });
    times(3).forEach((index) => addGroup(index, 2));
    times(WORKLOADS - 3).forEach((index) => account.workloads[`system-${index}`] = { kind: index % 3 ? 'Deployment' : 'DaemonSet', webhookPort: index < 3 ? 9443 : undefined });
    const answering = await run('CoreDNS has 2 ready pods');
    account.cluster.endpoint = `https://127.0.0.1:${silent.port}`;
    const dropping = await run('it does not answer from here');

    account.cluster.endpoint = kubernetes.access.endpoint;
    times(GROUPS).slice(3).forEach((index) => addGroup(index, Math.ceil((INSTANCES - account.instances.length) / (GROUPS - index))));
    const countCalls = () => aws.calls.length + kubernetes.requests.length;
    const callsBefore = countCalls();
    const large = await run('in node group "group-27" have not joined');
    const ofLarge = `\`diagnose\` of ${account.scalingGroups.length} node groups and ${account.instances.length} instances`;
    const largeCalls = (countCalls() - callsBefore) / ROUNDS;

    const { TransitGatewayId } = (await account.vpc.ec2.createTransitGateway({})).TransitGateway!;
    const growing = await LiveAccount.create(aws, kubernetes.access);
    const { ec2, id: VpcId, subnetIds: SubnetIds } = growing.vpc;
    await ec2.createTransitGatewayVpcAttachment({ TransitGatewayId, VpcId, SubnetIds });
    for (const { RouteTableId } of (await ec2.describeRouteTables({ Filters: [{ Name: 'vpc-id', Values: [VpcId] }] })).RouteTables!) {
      await ec2.createRoute({ RouteTableId, DestinationCidrBlock: '0.0.0.0/0', TransitGatewayId });
    }
    const grownTo = (groups: number) => {
      for (const index of times(groups).slice(growing.scalingGroups.length)) {
        growing.addGroup(`group-${index}`, index % 3 === 0 ? { size: 16, state: 'absent' } : { size: 17 });
      }
      return run('in node group "group-0" have not joined', growing);
    };
    const [quarter, largest] = [await grownTo(MOST_GROUPS / 4), await grownTo(MOST_GROUPS)];
    const ofLargest = `\`diagnose\` of ${MOST_GROUPS} node groups and ${growing.instances.length} instances, behind a transit gateway`;
    return [
      { what: '`diagnose` of three node groups and 30 system workloads, Kubernetes answering', result: answering.seconds, limit: 2, unit: 's' },
      { what: 'The same, with Kubernetes dropping packets', result: dropping.seconds, limit: 6, unit: 's' },
      { what: ofLarge, result: large.seconds, limit: 4, unit: 's' },
      { what: 'Its peak memory', result: large.peakMb, limit: 300, unit: 'MB' },
      { what: 'Its calls, which must be far fewer than the instances', result: largeCalls, limit: INSTANCES / 4, unit: 'calls' },
      { what: `${ofLargest}: at most five times as long as for a quarter of them`, result: largest.seconds, limit: 5 * quarter.seconds, unit: 's' },
      { what: 'Its peak memory', result: largest.peakMb, limit: 300, unit: 'MB' },
    ];
  } finally {
    await Promise.all([aws.stop(), kubernetes.stop(), silent.stop()]);
  }
}
