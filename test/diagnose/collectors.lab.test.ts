// What the collectors make of the answers of AWS and Kubernetes, through the real SDK.
import { ABSENT, warning } from './diagnosis';
import { diagnosis, diagnosisScene, WITHOUT_KUBERNETES } from './lab-scene';
import { describeWith } from '../lab/availability';
import { SECRET } from '../lab/live/account';
import { metadataOf, minutesAgo } from '../lab/live/objects';
import { motoLab } from '../lab/moto';
import { jsonRefusal } from '../lab/moto-ec2';

const script = (line: string) => `#!/bin/bash\nexport KEY=${SECRET}\n${line}\n`;
const launch = (StatusCode: string, age: number, StatusMessage?: string) =>
  ({ Description: 'Launching a new EC2 instance', StatusCode, StartTime: minutesAgo(age), StatusMessage });
const WRITES_CNI = { kind: 'DaemonSet', volumes: [{ hostPath: { path: '/etc/cni/net.d' } }] };
const CRASHES = { waiting: 'CrashLoopBackOff' };

describeWith([motoLab], 'the collectors', () => {
  const scene = diagnosisScene();
  const after = async (build: (a) => unknown, options?) => {
    build(scene.account());
    return diagnosis(options);
  };

  test('read a sound cluster whole, and the verdict says when they could not', async () => {
    const found = await after((a) => [a.addGroup('main'), a.addGroup('own', { managed: false })]);
    expect(found).toMatchObject({ findings: [], notChecked: [], verdict: 'Cluster lab (eu-west-1, account 123456789012, Kubernetes 1.35) is up.' });
    expect((await diagnosis(WITHOUT_KUBERNETES)).verdict).toContain('Could not see 5 of the 6 conditions');
    expect((await after((a) => a.addGroup('main', { ...ABSENT, age: 3 }))).verdict).toContain('is still starting');
  });

  test('find the interface of a pod on Fargate, and whether it asks CoreDNS; the printed commands then open its paths', async () => {
    const account = await scene.isolatedAccount();
    await account.vpc.addNat();
    account.addGroup('main');
    const { GroupId } = await account.vpc.ec2.createSecurityGroup({ VpcId: account.vpc.id, GroupName: 'pods', Description: 'Pods' });
    account.addFargatePod(GroupId!, 'Default');
    expect((await diagnosis()).says.split('\n')[0]).toBe('Inside the cluster, traffic to the kubelets is blocked.');

    account.addFargatePod(GroupId!);
    const { says } = await diagnosis();
    expect(says).toMatch(/UDP 53 and TCP 53 from Fargate/);
    for (const [, id, IpProtocol, port, peer] of says.matchAll(/Run: aws ec2 \S+-ingress --group-id (\S+) --protocol (\w+) --port (\d+) --source-group (\S+)/g)) {
      const IpPermissions = [{ IpProtocol, FromPort: Number(port), ToPort: Number(port), UserIdGroupPairs: [{ GroupId: peer }] }];
      await account.vpc.ec2.authorizeSecurityGroupIngress({ GroupId: id, IpPermissions });
    }
    expect(await diagnosis()).toMatchObject({ findings: [], notChecked: [] });
  });

  test.each<[string, (a) => unknown]>([
    ['an instance that has ended', (a) => [a.addGroup('old', ABSENT), a.instances.slice(2).forEach((one) => one.state = 'terminated'), delete a.nodegroups.old, a.scalingGroups.pop()]],
    ['an instance in a warm pool', (a) => [a.addGroup('warm', { ...ABSENT, managed: false, size: 1 }), Object.assign(a.scalingGroups[1], { DesiredCapacity: 0, Instances: [] })]],
    ['a bastion host with the cluster\'s tag', (a) => a.addGroup('bastion', { ...ABSENT, managed: false, entry: null, image: 'custom', userData: script('yum install tmux') })],
    ['a bastion host that fetches kubectl, and has a user\'s access entry', (a) =>
      a.addGroup('bastion', { ...ABSENT, managed: false, entry: 'STANDARD', image: 'custom', userData: script('curl https://example.com/kubernetes-release/kubectl') })],
    ['the node of an instance that is shutting down', (a) => [a.instances[1].state = 'shutting-down', a.nodes[1].status.conditions[0].status = 'Unknown']],
    ['a node that is being deleted', (a) => [a.nodes[1].metadata.deletionTimestamp = minutesAgo(1), a.nodes[1].status.conditions[0].status = 'Unknown']],
    ['a node that has only just stopped being Ready', (a) => Object.assign(a.nodes[1].status.conditions[0], { status: 'False', lastTransitionTime: minutesAgo(1) })],
    ['a launch that failed before one that succeeded', (a) => [a.scalingGroups[0].DesiredCapacity++, a.activities.push(launch('Successful', 5), launch('Failed', 9, 'No capacity'))]],
    ['a crash of the user\'s own, or of a webhook that fails open', (a) =>
      Object.assign(a.workloads, { web: { ...CRASHES, namespace: 'web' }, hook: { ...CRASHES, namespace: 'hook', webhookPort: 9443, failurePolicy: 'Ignore' } })],
    ['a capacity that is not counted in instances', (a) => [Object.assign(a.scalingGroups[0], { DesiredCapacity: 64, DesiredCapacityType: 'vcpu' }), a.activities.push(launch('Failed', 1))]],
  ])('give no ground for a warning of %s', async (_, build) => {
    expect((await after((a) => [a.addGroup('main'), build(a)])).warns).toEqual([]);
  });

  test.each<[string, RegExp, (a) => unknown]>([
    ['launch-failed', /resume-processes/, (a) => [a.addGroup('main', { state: 'unlaunched' }), a.scalingGroups[0].SuspendedProcesses = [{ ProcessName: 'Launch' }]]],
    ['role-not-admitted', /has the type STANDARD/, (a) => a.addGroup('main', { ...ABSENT, entry: 'STANDARD', path: '/eks/' })],
    ['role-not-admitted', /made anew/, (a) => [a.addGroup('main', ABSENT), a.roles['main-role'].CreateDate = minutesAgo(120)]],
    ['role-not-admitted', /no longer exists/, (a) => [a.addGroup('main', ABSENT), delete a.roles['main-role']]],
    ['role-not-admitted', /have no IAM role/, (a) => [a.addGroup('own', { ...ABSENT, managed: false }), a.instances.forEach((one) => delete one.profileArn)]],
    ['role-not-admitted', /lacks the group system:nodes/, (a) => a.mapRoles = `- rolearn: ${a.addGroup('main', { ...ABSENT, entry: null })}`],
    ['bad-bootstrap', /which Amazon Linux 2023 does not have/, (a) => a.addGroup('main', { ...ABSENT, userData: script('/etc/eks/bootstrap.sh lab') })],
    ['bad-bootstrap', /only a NodeConfig/, (a) => a.addGroup('main', { ...ABSENT, image: 'al2' })],
    ['bad-bootstrap', /TOML/, (a) => a.addGroup('main', { ...ABSENT, image: 'bottlerocket' })],
    ['bad-bootstrap', /the console shows/, (a) =>
      a.addGroup('main', { ...ABSENT, image: 'custom', userData: script('/etc/eks/bootstrap.sh lab'), console: 'bootstrap.sh: No such file or directory' })],
    ['no-cni', /DaemonSet kube-system\/agent has no pod/, (a) => [a.addGroup('main', { state: 'no-cni' }), a.workloads = { agent: { ...WRITES_CNI, runsNowhere: true } }]],
    ['no-cni', /no DaemonSet/, (a) => [a.addGroup('main', { state: 'no-cni' }), a.workloads = { 'istio-cni-node': WRITES_CNI }]],
    ['coredns-unschedulable', /runs Windows/, (a) => a.addGroup('main', { labels: { 'kubernetes.io/os': 'windows' }, taints: [{ key: 'CriticalAddonsOnly' }] })],
    ['role-not-admitted', /Auto Mode/, (a) =>
      [a.coreDns = null, a.cluster.computeConfig = { enabled: true, nodePools: ['system'], nodeRoleArn: a.addRole('auto', null) }]],
    ['bad-bootstrap', /label node-role.kubernetes.io\/worker/, (a) =>
      [a.addGroup('main', ABSENT), Object.assign(a.nodegroups.main, { amiType: 'AL2023_x86_64_STANDARD', labels: { 'node-role.kubernetes.io/worker': '' } })]],
    ['unhealthy', /Lead: The console[^]*--instance-id \S+ --output/, (a) => [a.addGroup('main', { ...ABSENT, console: 'no such host' }), a.instances.forEach((one) => one.isXen = true)]],
    ['unhealthy', /Deployment dns\/external has 0 of 1/, (a) =>
      [a.addGroup('main'), a.workloads.external = { ...CRASHES, namespace: 'dns', labels: { 'app.kubernetes.io/managed-by': 'EKS' } }]],
    ['no-cni', /ENIConfig "zone-a"/, (a) => {
      a.addGroup('main', { state: 'no-cni', labels: { zone: 'zone-a' } });
      const env = [{ name: 'AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG', value: 'true' }, { name: 'ENI_CONFIG_LABEL_DEF', value: 'zone' }];
      Object.assign(a.workloads['aws-node'], CRASHES, { env });
    }],
    ['missing-addon', /kube-proxy/, (a) => {
      [a.addGroup('main'), a.workloads = { cilium: { kind: 'DaemonSet' } }];
      a.others.configmaps.push({ metadata: metadataOf('cilium-config', 'kube-system'), data: { 'kube-proxy-replacement': 'false' } });
    }],
    ['launch-failed', /Client.InternalError/, (a) => {
      [a.addGroup('main'), a.addPool('apps')];
      const ended = { state: 'terminated', launchedAt: minutesAgo(2), ending: { code: 'Client.InternalError', at: minutesAgo(2) } };
      a.instances.push(...['i-e1', 'i-e2'].map((id) => ({ ...a.instances[0], ...ended, id, tags: { 'kubernetes.io/cluster/lab': 'owned', 'karpenter.sh/nodepool': 'apps' } })));
    }],
    ['unhealthy', /KmsKeyDisabled/, (a) => [a.addGroup('main'), a.cluster.health = { issues: [{ code: 'KmsKeyDisabled' }] }]],
  ])('give the ground for %s: %s', async (rule, words, build) => expect(await after(build)).toMatchObject(warning(rule, words)));

  test('read pages of activities until one holds a launch that has ended, and no further', async () => {
    const a = scene.account();
    a.addGroup('main', { state: 'unlaunched' });
    a.activities.push(launch('InProgress', 1), launch('Cancelled', 3, 'No capacity'), ...Array(20).fill(launch('Successful', 9)));
    a.hasSmallPages = true;
    const countPages = () => a.aws.calls.filter((call) => call === 'DescribeScalingActivities').length;
    const before = countPages();
    expect(await diagnosis()).toMatchObject(warning('launch-failed', /No capacity/));
    expect(countPages() - before).toBe(3);
  });

  test.each([
    ['main-role', []],
    ['cni', [{ name: 'AWS_ROLE_ARN', value: 'arn:aws:iam::123456789012:role/cni' }, { name: 'KEY', value: SECRET }]],
    ['associated', [{ name: 'AWS_CONTAINER_CREDENTIALS_FULL_URI' }]],
  ])('see that the CNI uses the role %s', async (role, env) => {
    const found = await after((a) => {
      [a.addGroup('main', { state: 'no-cni' }), a.addRole('cni', null), a.workloads['eks-pod-identity-agent'] = { kind: 'DaemonSet' }];
      // Pods that have an association and no credentials of their own are older than the association, which is another fault.
      if (env.length > 0) a.associations.push({ associationId: 'a-1', serviceAccount: 'aws-node', roleArn: a.addRole('associated', null) });
      Object.assign(a.workloads['aws-node'], CRASHES, { env });
      a.simulated['ec2:DescribeNetworkInterfaces'] = { EvalDecision: 'implicitDeny' };
    });
    expect(found).toMatchObject(warning('missing-permissions', new RegExp(`says that the role ${role}\\b`)));
  });

  test('take NodeCreationFailure to hold only for the instances that it names', async () => {
    const found = await after((a) => {
      a.addGroup('main');
      a.nodegroups.main.health.issues = [{ code: 'NodeCreationFailure', message: 'Instances failed to join', resourceIds: [a.instances[1].id] }];
    }, WITHOUT_KUBERNETES);
    expect(found.says).toContain('1 of 2 in node group "main" has not joined the cluster (i-00000002)');
  });

  test('keep the other node groups when one cannot be described', async () => {
    const found = await after((a) => {
      [a.addGroup('first'), a.addGroup('second', { ...ABSENT, entry: null })];
      a.aws.interceptOnce('DescribeNodegroup', (parameters, moto) => (parameters.get('item') === 'first' ? jsonRefusal(403, 'AccessDeniedException')(parameters, moto) : moto()));
    });
    expect(found).toMatchObject({ ...warning('role-not-admitted', /node group "second"/), gaps: expect.stringContaining('Could not describe node group "first"') });
  });

  test.each([
    { MissingContextValues: ['aws:RequestedRegion'] }, { OrganizationsDecisionDetail: { AllowedByOrganizations: false } },
  ])('take a refusal with %j as undecided', async (detail) => {
    const { says, gaps } = await after((a) => [a.addGroup('main', ABSENT), a.simulated['ec2:DescribeInstances'] = { EvalDecision: 'implicitDeny', ...detail }]);
    expect([says.includes('simulator'), gaps]).toEqual([false, expect.stringContaining('may call ec2:DescribeInstances')]);
  });

  test('go on when the events of a pod cannot be listed', async () => {
    const found = await after((a) =>
      [a.addProfile('system', 'kube-system'), a.coreDns = { profile: 'system', event: 'Waiting', age: 1 }, a.kubernetes.refusals = { events: 403 }]);
    expect(found).toMatchObject({ warns: [], gaps: expect.stringMatching(/Could not list .*events/) });
  });

  test('see that the add-on sets tolerations', async () => {
    const coredns = { status: 'DEGRADED', configurationValues: '{"tolerations":[]}' };
    const found = await after((a) => [a.addGroup('main', { taints: [{ key: 'batch' }] }), a.addons.coredns = coredns], WITHOUT_KUBERNETES);
    expect(found.warns).toEqual(['unhealthy']);
  });

  test('find nodes without the cluster\'s tag by the tag that EKS gives them', async () => {
    const untagged = (a) => [a.addGroup('own', { managed: false }), a.scalingGroups.pop(), a.instances.forEach(({ tags }) => delete tags['kubernetes.io/cluster/lab'])];
    expect((await after((a) => [delete a.addons.coredns, untagged(a)], WITHOUT_KUBERNETES)).warns).toEqual([]);
  });
});
