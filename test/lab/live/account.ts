// An account with one sound cluster, `lab`, that has no compute yet. Its VPC is in moto, and the rest is plain data that a test edits.
import { serveAccount } from './aws-answers';
import { metadataOf, minutesAgo, podOf, poolOf, serviceOf, warningAbout, webhookOf, workloadOf } from './objects';
import { coreDnsDeployment } from '../kubernetes/coredns';
import { MOTO_ACCOUNT } from '../moto';
import { LabEc2 } from '../moto-ec2';
import { LabVpc } from '../moto-vpc';

/** It is in all user data and console output, and must never be printed. */
export const SECRET = 'hunter2-licence-key';
export const REGION = 'eu-west-1';

const IMAGES = { al2023: 'amazon-eks-node-al2023-x86_64-standard-1.35-v1', al2: 'amazon-eks-node-1.32-v1', bottlerocket: 'bottlerocket-aws-k8s-1.35', custom: 'golden' };
const READY = { status: 'True' };
const NO_CNI = { status: 'False', message: 'container runtime network not ready: cni plugin not initialized' };

export class LiveAccount {
  /** Makes a VPC whose two subnets have no way out, and a cluster in them. */
  public static async create(aws: LabEc2, api: { endpoint: string; certificateAuthority: string }) {
    const vpc = await LabVpc.create(aws.admin(REGION));
    const { GroupId } = await vpc.ec2.createSecurityGroup({ VpcId: vpc.id, GroupName: 'eks-cluster-sg', Description: 'EKS' });
    await vpc.ec2.authorizeSecurityGroupIngress({ GroupId, IpPermissions: [{ IpProtocol: '-1', UserIdGroupPairs: [{ GroupId }] }] });
    return new LiveAccount(aws, vpc, GroupId!, api);
  }

  public readonly cluster: any;
  public readonly nodegroups: Record<string, any> = {};
  public readonly profiles: Record<string, any> = {};
  public readonly addons: Record<string, any> = { 'coredns': { status: 'ACTIVE' }, 'vpc-cni': { status: 'ACTIVE' } };
  public readonly entries: Record<string, any> = {};
  public readonly roles: Record<string, any> = {};
  /** The security groups of each launch template and launch configuration. */
  public readonly templates: Record<string, string[]> = {};
  /** What IAM's simulator says of each action that it does not simply allow. */
  public readonly simulated: Record<string, object> = {};
  public readonly scalingGroups: any[] = [];
  public readonly activities: any[] = [];
  public readonly instances: any[] = [];
  public readonly podInterfaces: any[] = [];
  public readonly associations: any[] = [];
  public hasOidcProvider = true;
  public hasSmallPages = false;

  public readonly nodes: any[] = [];
  /** By name. `workloadOf` has their settings, and one with a `webhookPort` or an `apiPort` is called by the control plane. */
  public workloads: Record<string, any> = { 'aws-node': { kind: 'DaemonSet' }, 'kube-proxy': { kind: 'DaemonSet' } };
  /** Any other objects, by their resource. */
  public readonly others: Record<string, any[]> = { events: [], configmaps: [], nodepools: [], ec2nodeclasses: [] };
  public otherPods: any[] = [];
  public mapRoles?: string;
  /** By default CoreDNS runs on the first ready node with no taint, or else is Pending. With null there is no Deployment. */
  public coreDns: { annotations?: object; profile?: string; waiting?: object; event?: string; age?: number } | null = {};

  /** Another account for the same VPC, which the test must then leave as it is. */
  constructor(
    public readonly aws: LabEc2, public readonly vpc: LabVpc, public readonly clusterGroupId: string, { endpoint, certificateAuthority },
  ) {
    this.cluster = {
      name: 'lab',
      arn: `arn:aws:eks:${REGION}:${MOTO_ACCOUNT}:cluster/lab`,
      status: 'ACTIVE',
      version: '1.35',
      identity: { oidc: { issuer: 'https://oidc.example.com/id/1' } },
      kubernetesNetworkConfig: { serviceIpv4Cidr: '172.20.0.0/16' },
      createdAt: minutesAgo(200),
      endpoint,
      certificateAuthority: { data: certificateAuthority },
      accessConfig: { authenticationMode: 'API_AND_CONFIG_MAP' },
      resourcesVpcConfig: {
        vpcId: vpc.id,
        subnetIds: vpc.subnetIds,
        clusterSecurityGroupId: clusterGroupId,
        endpointPrivateAccess: true,
        endpointPublicAccess: true,
        publicAccessCidrs: ['0.0.0.0/0'],
      },
    };
    serveAccount(aws, this);
  }

  public nodeConfig(settings = {}) {
    const { name, endpoint, certificateAuthority } = this.cluster;
    const cluster = { name, apiServerEndpoint: endpoint, certificateAuthority: certificateAuthority.data, cidr: '172.20.0.0/16', ...settings };
    const fields = Object.entries(cluster).filter(([, value]) => value).map(([key, value]) => `    ${key}: ${value}`).join('\n');
    return 'MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary="//"\n\n--//\nContent-Type: application/node.eks.aws\n\n'
      + `---\napiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec:\n  cluster:\n${fields}\n\n`
      + `--//\nContent-Type: text/x-shellscript\n\n#!/bin/bash\nexport KEY=${SECRET}\n--//--\n`;
  }

  /** @param entry The type of its access entry, or null for none. */
  public addRole(name: string, entry: string | null, path = '/') {
    const Arn = `arn:aws:iam::${MOTO_ACCOUNT}:role${path}${name}`;
    this.roles[name] = { Arn, CreateDate: minutesAgo(210) };
    if (entry) this.entries[Arn] = { type: entry, createdAt: minutesAgo(150) };
    return Arn;
  }

  /** `state` is `ready`, `no-cni`, `silent`, `absent` or `unlaunched`. Returns the ARN of the role. */
  public addGroup(name: string, options: any = {}) {
    const { state = 'ready', managed = true, size = 2, entry = 'EC2_LINUX', path, image = 'al2023', age = 100, taints = [] } = options;
    const { userData = this.nodeConfig(), console = '', groupIds = [this.clusterGroupId], subnetIds = this.vpc.subnetIds, labels } = options;
    const roleName = `${name.replace(/\W/g, '')}-role`;
    const nodeRole = this.addRole(roleName, entry, path);
    const hasJoined = state !== 'absent';
    const ids = Array.from({ length: state === 'unlaunched' ? 0 : size }, (_, index) => `i-${(this.instances.length + index + 1).toString(16).padStart(8, '0')}`);
    const tags = {
      'kubernetes.io/cluster/lab': 'owned',
      'aws:autoscaling:groupName': name,
      ...managed && { 'eks:nodegroup-name': name },
      ...hasJoined && { 'aws:eks:cluster-name': 'lab' },
    };
    ids.forEach((id, index) => {
      this.instances.push({
        id,
        state: 'running',
        launchedAt: minutesAgo(age),
        vpcId: this.vpc.id,
        subnetId: subnetIds[index % subnetIds.length],
        groupIds,
        hops: options.hops ?? 2,
        imageId: `ami-${IMAGES[image]}`,
        profileArn: `arn:aws:iam::${MOTO_ACCOUNT}:instance-profile/${roleName}`,
        tags: { ...tags },
        userData,
        console: `cloud-init: + KEY=${SECRET}\n${console}`,
      });
      const ready = { 'ready': READY, 'no-cni': NO_CNI, 'silent': { status: 'Unknown' } }[state];
      if (hasJoined) this.addNode(id, ready, { taints, age, labels: { ...managed && { 'eks.amazonaws.com/nodegroup': name }, ...labels } });
    });
    this.templates[name] = groupIds;
    this.scalingGroups.push({
      AutoScalingGroupName: name,
      CreatedTime: minutesAgo(age),
      DesiredCapacity: size,
      VPCZoneIdentifier: subnetIds.join(),
      ...managed ? { LaunchTemplate: { LaunchTemplateId: name } } : { LaunchConfigurationName: name },
      Instances: ids.map((InstanceId) => ({ InstanceId, LifecycleState: 'InService' })),
    });
    const failure = { 'absent': 'Instances failed to join the kubernetes cluster', 'no-cni': 'Unhealthy nodes in the kubernetes cluster' }[state];
    const issues = failure && age > 15 ? [{ code: 'NodeCreationFailure', message: failure }] : [];
    if (managed) {
      this.nodegroups[name] = {
        status: issues.length > 0 ? 'CREATE_FAILED' : 'ACTIVE',
        createdAt: minutesAgo(age),
        health: { issues },
        subnets: subnetIds,
        nodeRole,
        amiType: 'CUSTOM',
        scalingConfig: { desiredSize: size },
        taints: taints.map((taint) => ({ ...taint, effect: 'NO_SCHEDULE' })),
        resources: { autoScalingGroups: [{ name }] },
      };
    }
    return nodeRole;
  }

  public addNode(instanceId: string, ready: object = READY, { taints = [] as object[], labels = {}, age = 100 } = {}) {
    const notReady = ready === READY ? [] : [{ key: 'node.kubernetes.io/not-ready' }];
    this.nodes.push({
      metadata: { name: `node-${instanceId}`, labels, creationTimestamp: minutesAgo(age) },
      spec: { providerID: `aws:///${REGION}a/${instanceId}`, taints: [...taints, ...notReady].map((taint) => ({ effect: 'NoSchedule', ...taint })) },
      status: {
        conditions: [{ type: 'Ready', ...ready }],
        // A real node lists its images, which are most of its size.
        images: Array(40).fill({ names: [`602401143452.dkr.ecr.${REGION}.amazonaws.com/eks/some-image@sha256:${'0'.repeat(64)}`], sizeBytes: 1 }),
      },
    });
  }

  public addProfile(name: string, namespace: string, { entry = 'FARGATE_LINUX' as string | null, subnets = this.vpc.subnetIds, age = 100 } = {}) {
    const podExecutionRoleArn = this.addRole(`${name}-role`, entry);
    this.profiles[name] = { status: 'ACTIVE', createdAt: minutesAgo(age), podExecutionRoleArn, subnets, selectors: [{ namespace }] };
    return podExecutionRoleArn;
  }

  /** A pod on Fargate, its node and its network interface. */
  public addFargatePod(groupId: string, dnsPolicy?: string) {
    const address = `10.0.1.${50 + this.podInterfaces.length}`;
    const taints = [{ key: 'eks.amazonaws.com/compute-type', value: 'fargate' }];
    this.addNode(`fargate-${address}`, READY, { taints, labels: { 'eks.amazonaws.com/compute-type': 'fargate' } });
    const node = this.nodes.at(-1);
    node.status.addresses = [{ type: 'InternalIP', address }];
    this.otherPods.push(podOf(address, 'jobs', { 'eks.amazonaws.com/fargate-profile': 'jobs' }, { nodeName: node.metadata.name, dnsPolicy }));
    this.podInterfaces.push({ address, groupId, subnetId: this.vpc.subnetIds[1] });
  }

  /** Karpenter with a pool, whose class has found these subnets. */
  public addPool(name: string, subnetIds = this.vpc.subnetIds) {
    this.workloads.karpenter ??= {};
    this.addRole(`${name}-role`, 'EC2_LINUX');
    Object.entries(poolOf(name, subnetIds, this.clusterGroupId)).forEach(([resource, object]) => this.others[resource].push(object));
  }

  /** A pod of the user's that has no node, or with an event that has no address. */
  public addPendingPod(sandboxEvent?: string) {
    const pod = podOf('web', 'default', {}, { nodeName: sandboxEvent && this.nodes[0].metadata.name }, sandboxEvent && 'ContainerCreating');
    this.otherPods.push(pod);
    if (sandboxEvent) this.others.events.push(warningAbout(pod, 'FailedCreatePodSandBox', sandboxEvent));
  }

  /** What the stand-in for Kubernetes serves. */
  public readonly objects = () => {
    const workloads = Object.entries(this.workloads).map(([name, settings]) => ({ name, settings, ...workloadOf(name, settings, this.nodes) }));
    const called = workloads.filter(({ settings }) => settings.webhookPort ?? settings.apiPort)
      .map(({ name, settings, pods, controller: { metadata: { namespace } } }) =>
        ({ name, settings, reference: { name, namespace }, ...serviceOf(name, namespace!, settings.webhookPort ?? settings.apiPort, pods) }));
    const ofKind = (kind: string) => workloads.map(({ controller }) => controller).filter((controller) => controller.kind === kind);
    const coreDnsPods = this.coreDns ? [1, 2].map((index) => this.coreDnsPod(index)) : [];
    const coreDnsEvents = this.coreDns?.event ? coreDnsPods.map((pod) => warningAbout(pod, 'FailedScheduling', this.coreDns!.event!)) : [];
    const served = [...called, ...this.coreDns ? [serviceOf('kube-dns', 'kube-system', 53, coreDnsPods, 53)] : []];
    const awsAuth = this.mapRoles === undefined ? [] : [{ metadata: metadataOf('aws-auth', 'kube-system'), data: { mapRoles: this.mapRoles } }];
    return {
      ...this.others,
      nodes: this.nodes,
      daemonsets: ofKind('DaemonSet'),
      configmaps: [...awsAuth, ...this.others.configmaps],
      deployments: [...ofKind('Deployment'), ...this.coreDns ? [{ ...coreDnsDeployment(this.coreDns.annotations as any), status: {} }] : []],
      pods: [...this.otherPods, ...coreDnsPods, ...workloads.flatMap(({ pods }) => pods)],
      events: [...coreDnsEvents, ...this.others.events, ...workloads.flatMap(({ events }) => events)],
      services: served.map(({ service }) => service),
      endpointslices: served.map(({ slice }) => slice),
      validatingwebhookconfigurations: called.filter(({ settings }) => settings.webhookPort)
        .map(({ name, reference, settings }) => webhookOf(name, reference, settings.failurePolicy)),
      apiservices: called.filter(({ settings }) => settings.apiPort).map(({ name, reference, settings }) =>
        ({ metadata: metadataOf(name), spec: { service: reference }, status: { conditions: [{ type: 'Available', status: settings.isAvailable ? 'True' : 'False' }] } })),
    };
  };

  private coreDnsPod(index: number) {
    const { annotations, profile, waiting, event, age = 90 } = this.coreDns!;
    const { metadata: { labels }, spec } = coreDnsDeployment().spec.template;
    const host = this.nodes.find((node) => node.spec.taints.length === 0)?.metadata.name;
    const nodeName = profile ? !event && 'fargate-1' : host;
    const scheduled = nodeName || profile ? [] : [{ type: 'PodScheduled', status: 'False', reason: 'Unschedulable', message: 'no nodes available' }];
    return {
      metadata: { ...metadataOf(`coredns-${index}`, 'kube-system', { ...labels, 'eks.amazonaws.com/fargate-profile': profile }), annotations, creationTimestamp: minutesAgo(age) },
      spec: { ...spec, nodeName: nodeName || undefined, schedulerName: profile ? 'fargate-scheduler' : 'default-scheduler' },
      status: {
        phase: nodeName && !waiting ? 'Running' : 'Pending',
        conditions: [...scheduled, { type: 'Ready', status: nodeName && !waiting ? 'True' : 'False' }],
        podIP: nodeName && !profile ? '10.0.0.1' : undefined,
        containerStatuses: waiting && [{ image: 'coredns:1', state: { waiting } }],
      },
    };
  }
}
