// Runs the Network check in this process, through the real SDK, against moto.
import { checkNetwork } from '../../../lambda/responder/network';
import { SDK } from '../../../lambda/responder/sdk';
import { describeLiveVpc } from '../../../lambda/responder/sdk/ec2';
import { describeLiveDns } from '../../../lambda/responder/sdk/route53';
import { Cluster } from '../../../lib/cluster/model';
import { NETWORK_TYPE, NetworkProperties } from '../../../lib/formats/steps/properties';
import { Deadline } from '../../../lib/util/clock';
import { fargateCluster, REGION } from '../../aws/cluster';
import { LabEc2 } from '../../lab/moto-ec2';
import { FARGATE_ENDPOINTS, LabVpc } from '../../lab/moto-vpc';
import { inputOf } from '../simulation/world';

/** Starts moto with three VPCs. The caller stops `ec2`. */
export async function startScene() {
  const ec2 = await LabEc2.start();
  process.env.AWS_ENDPOINT_URL = ec2.url;
  const newVpc = () => LabVpc.create(ec2.admin(REGION));
  const [isolated, withNat, withEndpoints] = [await newVpc(), await newVpc(), await newVpc()];
  await withNat.addNat();
  await withEndpoints.addEndpoints(FARGATE_ENDPOINTS);
  return { ec2, newVpc, isolated, withNat, withEndpoints };
}

export const eventFor = (vpc: LabVpc, properties: Partial<NetworkProperties> = {}, cluster: Partial<Cluster> = {}, RequestType = 'Create'): any => ({
  RequestType,
  ResourceType: NETWORK_TYPE,
  LogicalResourceId: 'Network',
  ResourceProperties: { VpcId: vpc.id, Mode: 'ENFORCE', Input: inputOf({}, fargateCluster(vpc.subnetIds, cluster)), ...properties },
});

/** Notes the pauses, and passes a minute in each. */
export async function check(...args: Parameters<typeof eventFor>) {
  const lines: string[] = [];
  const pauses: number[] = [];
  const clock = { now: () => pauses.length * 60_000, sleep: async (ms: number) => void pauses.push(ms) };
  const deadline = Deadline.after(420_000, clock);
  const aws = { ...SDK, describeVpc: describeLiveVpc, describeDns: describeLiveDns };
  const outcome = await checkNetwork({ event: eventFor(...args), deadline, aws, log: (line) => lines.push(line) });
  return { ...outcome, log: lines.join('\n'), pauses } as { ok: boolean; reason?: string; advice?: string; summary?: string; log: string; pauses: number[] };
}
