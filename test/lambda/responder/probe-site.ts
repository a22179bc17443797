// A region of the lab in which a test can run the probe, behind the real provider framework, on subnets with faults of its choice.
import { randomUUID } from 'node:crypto';
import { Caller } from '../../../lib/cluster/model';
import { PROBE_ENVIRONMENT } from '../../../lib/formats/steps/probe-environment';
import { CLUSTER_GROUP, PROBE_TYPE } from '../../../lib/formats/steps/properties';
import { fargateCluster } from '../../aws/cluster';
import { Request, URL_SIGNATURE } from '../../lab/cloudformation/custom-resources';
import { Provider } from '../../lab/cloudformation/provider';
import { Refusal } from '../../lab/lambda-api';
import { asset, LabFunction } from '../../lab/lambda-function';
import { SERVICES } from '../../lab/network/hosts';
import { Region } from '../../lab/network/region';
import { Faults, Subnet } from '../../lab/network/subnet';
import { inputOf } from '../simulation/world';

export const caller = (kind: Caller['kind'], more: Partial<Caller> = {}): Caller => ({ kind, groupIds: [CLUSTER_GROUP], ...more });
export const KUBECTL = caller('kubectl-handler', { detail: 'applies aws-auth' });
export const FRAMEWORK = caller('kubectl-framework', { detail: 'applies aws-auth' });
export const PODS = caller('fargate-pods');

export interface Case {
  callers?: Caller[];
  properties?: object;
  request?: Partial<Request>;
  idOf?: (index: number) => string;
  /** For the first subnet's function. */
  worker?: Partial<LabFunction>;
  refusals?: Refusal[];
  /** Whether the app has not foreseen the dropped packets. If it has, they are proven, which spares a test the wait of two minutes. */
  isSurprise?: boolean;
}

export class Site {
  public readonly region: Region;
  private readonly provider: Provider;
  private readonly subnets = new Map<string, Promise<Subnet>>();

  constructor(name: string) {
    this.region = new Region(name);
    this.provider = new Provider(this.region);
  }

  /** Subnets with the same faults share a namespace. */
  public subnet(faults: Faults) {
    const key = JSON.stringify(faults);
    if (!this.subnets.has(key)) this.subnets.set(key, this.region.addSubnet(faults));
    return this.subnets.get(key)!;
  }

  public async properties(subnets: Faults[], { callers = [KUBECTL, FRAMEWORK, PODS], idOf = (index) => `subnet-${index}`, ...given }: Case = {}) {
    const { region } = this;
    const Probes = await Promise.all(subnets.map(async (faults, index) => {
      const fn = { code: asset('probe'), timeoutSeconds: 60, environment: PROBE_ENVIRONMENT, ...index === 0 && given.worker };
      return { SubnetId: idOf(index), FunctionArn: await region.define(randomUUID(), fn, await this.subnet(faults)) };
    }));
    region.lambda.refuse(Probes[0].FunctionArn, ...given.refusals ?? []);
    const cluster = fargateCluster(Probes.map((probe) => probe.SubnetId), { region: region.name, account: '111122223333', callers, repairableBy: 'cluster' });
    const blocked = given.isSurprise ? [] : [...SERVICES, 'kubernetes-api', 'charts.example.com'];
    return {
      Mode: 'ENFORCE',
      Input: inputOf({ subnets: Probes.map(({ SubnetId: id }) => ({ id, isPublic: false, blocked })) }, cluster),
      UrlSuffix: region.urlSuffix,
      ApiEndpoint: region.api.endpoint,
      CertificateAuthority: region.api.certificateAuthority,
      Probes,
      ...given.properties,
    };
  }

  public async probe(subnets: Faults[], given: Case = {}) {
    const ResourceProperties = await this.properties(subnets, given);
    const answer = await this.provider.send({ ResourceType: PROBE_TYPE, ResourceProperties, ...given.request });
    expect(answer.bytes).toBeLessThan(4096);
    expect(answer.log + answer.Reason).not.toContain(URL_SIGNATURE);
    return answer;
  }

  public async fails(subnets: Faults[], given?: Case) {
    const answer = await this.probe(subnets, given);
    expect(answer).toMatchObject({ Status: 'FAILED' });
    return answer;
  }

  public async succeeds(subnets: Faults[], given?: Case) {
    const answer = await this.probe(subnets, given);
    expect(answer).toMatchObject({ Status: 'SUCCESS' });
    return answer.log;
  }
}
