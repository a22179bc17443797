// What the collectors return for a sound cluster, `lab`, that has no compute yet. A test edits these plain values, and needs no server.
import { minutesAgo, NOW, unreadyPod, workloadAsRead } from './plain-kubernetes';
import { plainNetwork } from './plain-network';
import { assembleGroups } from '../../lib/diagnose/collect/assemble-groups';
import { factsOfUserData, signsInConsole } from '../../lib/diagnose/collect/boot-facts';
import { LiveCluster } from '../../lib/diagnose/model';
import { coreDnsProblemOf } from '../../lib/kubernetes/coredns-problem';
import { coreDnsDeployment } from '../lab/kubernetes/coredns';

/** It is in all user data and console output, and must never be printed. */
export const SECRET = 'hunter2-licence-key';

export const API = { endpoint: 'https://lab.eks.example.com', certificateAuthority: Buffer.from('the certificate of the lab').toString('base64') };

const base64 = (content: string | Buffer) => Buffer.from(content).toString('base64');

export function nodeConfig(settings = {}) {
  const cluster = { name: 'lab', apiServerEndpoint: API.endpoint, certificateAuthority: API.certificateAuthority, cidr: '172.20.0.0/16', ...settings };
  const fields = Object.entries(cluster).filter(([, value]) => value).map(([key, value]) => `    ${key}: ${value}`).join('\n');
  return 'MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary="//"\n\n--//\nContent-Type: application/node.eks.aws\n\n'
    + `---\napiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec:\n  cluster:\n${fields}\n\n`
    + `--//\nContent-Type: text/x-shellscript\n\n#!/bin/bash\nexport KEY=${SECRET}\n--//--\n`;
}

export const addon = (name: string, status = 'ACTIVE', ...codes: string[]) =>
  ({ name, status, issues: codes.map((code) => ({ code, message: '' })), modifiedAt: minutesAgo(90), hasOwnRole: false, setsTolerations: false });

const CONDITIONS = {
  'ready': { ready: 'True' },
  'no-cni': { ready: 'False', message: 'container runtime network not ready: cni plugin not initialized' },
  'silent': { ready: 'Unknown' },
};
const CREATION_FAILURES = { 'absent': 'Instances failed to join the kubernetes cluster', 'no-cni': 'Unhealthy nodes in the kubernetes cluster' };

const podAddressOn = (name: string) => `10.0.0.${100 + Number(/\d+$/.exec(name))}`;

export class PlainCluster {
  public readonly facts: any = {
    name: 'lab',
    region: 'eu-west-1',
    account: '111122223333',
    partition: 'aws',
    version: '1.35',
    issuer: 'oidc.example.com/id/1',
    serviceCidr: '172.20.0.0/16',
    remoteCidrs: [],
    status: 'ACTIVE',
    createdAt: minutesAgo(200),
    issues: [],
    api: API,
    authenticationMode: 'API_AND_CONFIG_MAP',
    vpcId: 'vpc-1',
    controlPlane: {
      subnetIds: ['subnet-a', 'subnet-b'], clusterGroupId: 'sg-cluster', otherGroupIds: [], privateAccess: true, publicAccess: true, publicCidrs: ['0.0.0.0/0'],
    },
  };

  public readonly network = plainNetwork();
  public readonly managedGroups: any[] = [];
  public readonly scalingGroups: any[] = [];
  public readonly instances: any[] = [];
  public readonly profiles: any[] = [];
  public readonly addons: Record<string, any> = { 'coredns': addon('coredns'), 'vpc-cni': addon('vpc-cni') };
  /** The roles, by their ARNs. */
  public readonly roles: Record<string, any> = {};
  /** What a closer look at each group finds, by the group's name. */
  public readonly inspections: Record<string, any> = {};

  public readonly nodes: any[] = [];
  /** By name. `workloadAsRead` has their settings. */
  public workloads: Record<string, any> = {
    'aws-node': { kind: 'DaemonSet', duty: 'cni', cni: { usesPrefixes: false }, usesHostNetwork: true },
    'kube-proxy': { kind: 'DaemonSet', duty: 'service-proxy', usesHostNetwork: true },
  };

  public readonly webhooks: any[] = [];
  public readonly aggregatedApis: any[] = [];
  public readonly pendingPods: any[] = [];
  public readonly pools: any[] = [];
  /** More of what Kubernetes shows, and of what AWS does. */
  public readonly inKubernetes: any = {};
  public readonly inAws: any = { associations: [], hasOidcProvider: true };
  public readonly fargateDnsClients: string[] = [];
  public readonly podInterfaces: any[] = [];
  public awsAuth: any = 'missing';
  /** By default CoreDNS runs on the first ready node with no taint, or else is Pending. With null there is no Deployment. */
  public coreDns: {
    annotations?: object; profile?: string; waiting?: object; event?: string; age?: number; servingPods?: number; address?: string;
  } | null = {};
  /** The parts of Kubernetes that could not be read. */
  public unread: string[] = [];

  /** @param entry The type of its access entry, or null for none. */
  public addRole(name: string, entry: string | null, path = '/') {
    const principalArn = `arn:aws:iam::${this.facts.account}:role${path}${name}`;
    this.roles[principalArn] = {
      createdAt: minutesAgo(210), entry: entry && { principalArn, type: entry, createdAt: minutesAgo(150) }, actions: { refused: [], undecided: [] },
    };
    return principalArn;
  }

  /** `states` has `ready`, `no-cni`, `silent`, `absent` or `unlaunched` for each instance. Returns the ARN of the role. */
  public addGroup(name: string, options: any = {}) {
    const { state = 'ready', size = 2, states = Array(size).fill(state), managed = true, entry = 'EC2_LINUX', path, age = 100, taints = [] } = options;
    const { image = 'al2023', userData = nodeConfig(), console = '', groupIds = ['sg-cluster'], subnetIds = ['subnet-a', 'subnet-b'] } = options;
    const roleArn = this.addRole(`${name}-role`, entry, path);
    const fullTaints = taints.map((taint) => ({ value: '', effect: 'NoSchedule', ...taint }));
    const instanceIds = states.filter((one) => one !== 'unlaunched').map((one, index) => {
      const id = `i-${this.instances.length + 1}`;
      const tags = { 'aws:autoscaling:groupName': name, 'aws:eks:cluster-name': one === 'absent' ? undefined : 'lab' };
      const subnetId = subnetIds[index % subnetIds.length];
      const podInterfaces = [{ subnetId, groupIds, addresses: [podAddressOn(id)], prefixes: [] }];
      this.instances.push({ id, launchedAt: minutesAgo(age), vpcId: 'vpc-1', subnetId, groupIds, podInterfaces, tags, metadataHops: options.hops ?? 2 });
      if (one !== 'absent') this.addNode(id, one, { taints: fullTaints, createdAt: minutesAgo(age), ...options.node });
      return id;
    });
    const common = { createdAt: minutesAgo(age), desired: states.length, subnetIds };
    this.scalingGroups.push({ ...common, name, instanceIds, isLaunchSuspended: false });
    this.inspections[name] = { roleArn, image, userData, console, launch: { groupIds, publicIp: 'no' } };
    if (managed) {
      const issues = CREATION_FAILURES[state] && age > 15 ? [{ code: 'NodeCreationFailure', message: CREATION_FAILURES[state] }] : [];
      const status = issues.length > 0 ? 'CREATE_FAILED' : 'ACTIVE';
      this.managedGroups.push({ ...common, kind: 'managed', id: name, name: `node group "${name}"`, status, issues, taints: fullTaints, scalingGroupNames: [name] });
    }
    return roleArn;
  }

  public addNode(instanceId: string, state = 'ready', { taints = [] as object[], ...more }: any = {}) {
    const ofCondition = state === 'ready' ? [] : [{ key: 'node.kubernetes.io/not-ready', value: '', effect: 'NoSchedule' }];
    const times = { createdAt: minutesAgo(100), changedAt: minutesAgo(100) };
    this.nodes.push({ name: `node-${instanceId}`, instanceId, message: '', ...times, ...CONDITIONS[state], taints: [...taints, ...ofCondition], ...more });
  }

  public addProfile(id: string, namespace: string, { entry = 'FARGATE_LINUX' as string | null, age = 100 } = {}) {
    const settings = { roleArn: this.addRole(`${id}-role`, entry), subnetIds: ['subnet-a', 'subnet-b'], selectors: [{ namespace, labels: {} }] };
    this.profiles.push({ id, name: `Fargate profile "${id}"`, status: 'ACTIVE', issues: [], createdAt: minutesAgo(age), ...settings });
  }

  public addFargatePod(address: string, { asksCoreDns }) {
    const name = `fargate-${address}`;
    this.addNode(name, 'ready', { name, instanceId: undefined, computeType: 'fargate', address, taints: [{ key: 'eks.amazonaws.com/compute-type', value: 'fargate' }] });
    this.podInterfaces.push({ subnetId: 'subnet-b', groupIds: ['sg-cluster'], addresses: [address], prefixes: [] });
    if (asksCoreDns) this.fargateDnsClients.push(name);
  }

  /** A webhook that fails closed, whose pod is on the first node. Returns its Service. */
  public addWebhook(id: string, { port = 9443, address = podAddressOn(this.nodes[0]?.name ?? '0'), ...workload }: any = {}) {
    this.workloads[id] = { namespace: id, ...workload };
    const endpoints = workload.trouble ? [] : [{ address, port, nodeName: this.nodes[0].name }];
    const service = { selector: { app: id }, isExternal: false, endpoints, newestPodAt: minutesAgo(workload.age ?? 60) };
    const names = { name: `the webhook "${id}.example.com"`, webhookNames: [`${id}.example.com`], objects: [`validatingwebhookconfiguration/${id}`] };
    this.webhooks.push({ role: 'webhook', resources: ['pods'], ...names, target: { namespace: id, name: id, port: 443 }, service, createdAt: minutesAgo(60) });
    return service;
  }

  /** A pool of Karpenter, with a class that is ready. */
  public addPool(id: string, { nodeClass = {} as object | null, ...more }: any = {}) {
    const ready = { troubles: [], roleName: `${id}-role`, subnetIds: ['subnet-a', 'subnet-b'], groupIds: ['sg-cluster'] };
    const className = `${more.isOfAutoMode ? '' : 'EC2'}NodeClass "${id}"`;
    this.addRole(`${id}-role`, more.isOfAutoMode ? null : 'EC2_LINUX');
    this.inspections[id] = { image: 'al2023', userData: nodeConfig() };
    const state = { createdAt: minutesAgo(60), taints: [], hasStatus: true, troubles: [], unlaunched: [] };
    this.pools.push({ id, isOfAutoMode: false, className, ...state, nodeClass: nodeClass && { ...ready, ...nodeClass }, ...more });
  }

  /** An instance of a pool. With `lived` it has ended, after so many minutes. */
  public addPoolInstance(pool: string, { age, hasJoined = false, lived = undefined as number | undefined, code = 'Client.UserInitiatedShutdown' }) {
    const id = `i-${this.instances.length + 1}`;
    const tags = { 'karpenter.sh/nodepool': pool, 'aws:eks:cluster-name': hasJoined ? 'lab' : undefined };
    const state = lived === undefined
      ? { vpcId: 'vpc-1', subnetId: 'subnet-a' }
      : { hasEnded: true, ending: { code, message: `${code}: it ended`, at: minutesAgo(age - lived) } };
    this.instances.push({ id, launchedAt: minutesAgo(age), groupIds: ['sg-cluster'], podInterfaces: [], tags, ...state });
    if (hasJoined && lived === undefined) this.addNode(id, 'ready', { pool });
  }

  public useAutoMode(entry: string | null = 'EC2') {
    this.facts.autoMode = { pools: ['general-purpose'], roleArn: this.addRole('auto', entry) };
    Object.assign(this, { coreDns: null, workloads: {} });
  }

  public withoutKubernetes() {
    this.unread = ['nodes', 'coreDns', 'dnsService', 'daemonSets', 'deployments', 'webhooks', 'aggregatedApis', 'pendingPods', 'pools', 'awsAuth'];
  }

  public async collected(): Promise<LiveCluster> {
    const { facts, managedGroups, scalingGroups, nodes, awsAuth, fargateDnsClients, webhooks, aggregatedApis, pools } = this;
    const workloads = Object.entries(this.workloads).map(([id, settings]) => workloadAsRead(id, settings, nodes));
    const [daemonSets, deployments] = ['DaemonSet', 'Deployment'].map((kind) => workloads.filter((workload) => workload.kind === kind));
    const coreDns = this.coreDns && await this.coreDnsAsRead();
    const pendingPods = [...this.pendingPods, ...coreDns?.problem?.code === 'unschedulable' ? [unreadyPod('coredns-1', 'unschedulable', { namespace: 'kube-system' })] : []];
    const endpoints = coreDns?.state.pods.flatMap(({ spec: { nodeName }, status }) => (status.phase === 'Running' ? [{ nodeName, address: status.podIP ?? '10.0.0.50' }] : []));
    const dnsService = endpoints ? { endpoints } : null;
    const ofPods = { daemonSets, deployments, pendingPods, fargateDnsClients, coreDns, dnsService };
    const kubernetes = { nodes, webhooks, aggregatedApis, pools, awsAuth, ...ofPods, ...this.inKubernetes };
    this.unread.forEach((part) => delete kubernetes[part]);
    const instances = this.instances.filter(({ hasEnded }) => !hasEnded);
    const ended = this.instances.filter(({ hasEnded }) => hasEnded);
    const groups = assembleGroups(facts, { managedGroups, scalingGroups, instances, ended, nodes: kubernetes.nodes, pools: kubernetes.pools }, NOW);
    return {
      ...facts,
      now: NOW,
      groups: groups.map((group) => ({ ...group, ...this.inspectionOf(group) })),
      hasAllGroups: true,
      hasAllInstances: true,
      hasAllProfiles: true,
      profiles: this.profiles,
      addons: Object.values(this.addons),
      network: structuredClone(this.network),
      kubernetes,
      podInterfaces: this.podInterfaces,
      roles: new Map(Object.entries(this.roles)),
      gaps: [],
      ...this.inAws,
    };
  }

  private inspectionOf({ id, members, lostInstances }: any) {
    if (!this.inspections[id]) return {};
    const { userData, console = '', ...rest } = this.inspections[id];
    const consoleSigns = signsInConsole(base64(`cloud-init: + KEY=${SECRET}\n${console}`));
    const sampleId = (members[0] ?? lostInstances?.[0])?.id;
    return { ...rest, sampleId, userData: factsOfUserData(base64(userData), rest.image, this.facts), consoleSigns };
  }

  private async coreDnsAsRead() {
    const { annotations, profile, waiting, event, age = 90, servingPods = 0, address } = this.coreDns!;
    const deployment: any = { ...coreDnsDeployment(annotations as any), status: {} };
    const { metadata: { labels }, spec } = deployment.spec.template;
    const podOn = (nodeName: string | undefined, index: number): any => ({
      metadata: {
        name: `coredns-${index}`, annotations, creationTimestamp: new Date(minutesAgo(age)).toISOString(), labels: { ...labels, 'eks.amazonaws.com/fargate-profile': profile },
      },
      spec: { ...spec, nodeName, schedulerName: profile ? 'fargate-scheduler' : 'default-scheduler' },
      status: {
        phase: nodeName && !waiting ? 'Running' : 'Pending',
        conditions: [
          ...nodeName || profile ? [] : [{ type: 'PodScheduled', status: 'False', reason: 'Unschedulable', message: 'no nodes available' }],
          { type: 'Ready', status: nodeName && !waiting ? 'True' : 'False' },
        ],
        podIP: nodeName && !profile ? address ?? podAddressOn(nodeName) : undefined,
        containerStatuses: waiting && [{ image: 'coredns:1', state: { waiting } }],
      },
    });
    const onFargate = event ? undefined : 'fargate-1';
    const nodeName = profile ? onFargate : this.nodes.find(({ taints }) => taints.length === 0)?.name;
    const pods = [1, 2].map((index) => podOn(index > servingPods ? nodeName : this.nodes[0].name, index));
    const state = { deployment, pods, allPods: pods };
    const events: any = event ? [{ metadata: { creationTimestamp: '' }, reason: 'FailedScheduling', message: event }] : [];
    return { state, problem: nodeName && !waiting ? undefined : await coreDnsProblemOf(state, { listWarnings: async () => events }) };
  }
}
