// What the collectors make of replies that are paged, empty, throttled or denied.
import { actionOf, diagnosis, diagnosisScene, refusalsOf, WITHOUT_KUBERNETES } from './lab-scene';
import { GRANTS, POLICY } from './manual';
import { describeWith } from '../lab/availability';
import { makeCertificates } from '../lab/certificates';
import { motoLab } from '../lab/moto';
import { answer, blockPublicAccess, denied, jsonAnswer, jsonRefusal } from '../lab/moto-ec2';

describeWith([motoLab], 'the calls of diagnose', () => {
  const scene = diagnosisScene();

  // The attachments are missed only where some route leads to a transit gateway. No subnet uses this table.
  beforeAll(async () => {
    const { ec2, id: VpcId } = scene.account().vpc;
    const { TransitGatewayId } = (await ec2.createTransitGateway({})).TransitGateway!;
    const { RouteTableId } = (await ec2.createRouteTable({ VpcId })).RouteTable!;
    await ec2.createRoute({ RouteTableId, DestinationCidrBlock: '10.0.0.0/8', TransitGatewayId });
  });

  /** An account that makes the collectors use each call that they have, but for the list of clusters. */
  async function withEverything(isSound: boolean) {
    const a = scene.account();
    const { DhcpOptions } = await a.vpc.ec2.createDhcpOptions({ DhcpConfigurations: [{ Key: 'domain-name-servers', Values: ['AmazonProvidedDNS'] }] });
    await a.vpc.ec2.associateDhcpOptions({ VpcId: a.vpc.id, DhcpOptionsId: DhcpOptions!.DhcpOptionsId });
    a.aws.intercept('DescribeVpcBlockPublicAccessOptions', blockPublicAccess('block-ingress'));
    a.aws.intercept('ListResolverRuleAssociations', () => jsonAnswer({ ResolverRuleAssociations: [{ ResolverRuleId: 'rslvr-rr-1' }] }));
    a.addGroup('main');
    a.addGroup('own', { managed: false, state: isSound ? 'ready' : 'absent' });
    a.addGroup('empty', isSound ? { size: 0 } : { state: 'unlaunched' });
    a.addGroup('own-empty', { managed: false, size: 0 });
    a.addProfile('apps', 'default');
    a.addFargatePod(a.clusterGroupId);
    a.associations.push({ associationId: 'a-1', serviceAccount: 'karpenter', roleArn: a.addRole('karpenter', null) });
    a.workloads.karpenter = { waiting: isSound ? undefined : 'CrashLoopBackOff', env: [{ name: 'AWS_ROLE_ARN', value: a.roles.karpenter.Arn }] };
    return a;
  }

  test('makes exactly the calls that the documented policy allows, and only reads Kubernetes', async () => {
    const { aws, kubernetes, cluster } = await withEverything(false);
    await diagnosis();
    cluster.name = 'other';
    await expect(diagnosis()).rejects.toThrow('There is no cluster lab');
    expect([...aws.permissions].sort()).toEqual(POLICY);
    expect(new Set(kubernetes.requests.map((request) => request.split(' ')[0]))).toEqual(new Set(['GET']));
  });

  test('makes exactly the calls of Kubernetes that the documented ClusterRole allows', async () => {
    const a = await withEverything(false);
    const customNetworking = [{ name: 'AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG', value: 'true' }];
    Object.assign(a.workloads, { 'aws-node': { kind: 'DaemonSet', env: customNetworking }, 'cilium': { kind: 'DaemonSet' }, 'policy': { webhookPort: 9443 } });
    a.addPool('apps');
    a.others.nodepools.push({ metadata: { name: 'auto' }, spec: { template: { spec: { nodeClassRef: { group: 'eks.amazonaws.com', kind: 'NodeClass', name: 'default' } } } } });
    await diagnosis();
    const made = a.kubernetes.requests.map((request) => {
      const [, group = '', resource, name] = /^GET \/(?:api|apis\/([^/]+))\/v\w+(?:\/namespaces\/[^/]+)?\/(\w+)(?:\/([^?]+))?/.exec(request)!;
      return `${name ? 'get' : 'list'} ${group} ${resource} ${name ?? ''}`;
    });
    expect(new Set(made)).toEqual(new Set(GRANTS));
  });

  test('gives the same diagnosis from pages of one item, after an empty first page', async () => {
    const a = await withEverything(false);
    const whole = await diagnosis();
    a.hasSmallPages = true;
    expect(await diagnosis()).toEqual(whole);
  });

  test('gives the same diagnosis when each call is throttled at first', async () => {
    const { aws } = await withEverything(false);
    const whole = await diagnosis();
    for (const permission of POLICY) aws.interceptOnce(actionOf(permission), refusalsOf(permission)[1]);
    expect(await diagnosis()).toEqual(whole);
  });

  const OPTIONAL = POLICY.filter((permission) => !['eks:DescribeCluster', 'eks:ListClusters'].includes(permission));

  test.each(OPTIONAL)('names %s when it is denied, and raises no false alarm', async (permission) => {
    const denying = async (isSound: boolean) => (await withEverything(isSound)).aws.intercept(actionOf(permission), refusalsOf(permission)[0]);
    await denying(false);
    expect(await diagnosis()).toMatchObject({ warns: ['unhealthy'], gaps: expect.stringContaining(`It needs the permission ${permission}.`) });
    await denying(true);
    expect([(await diagnosis()).warns, (await diagnosis(WITHOUT_KUBERNETES)).warns]).toEqual([[], []]);
  });

  test('rules out nothing about a VPC that it cannot read', async () => {
    (await withEverything(false)).aws.intercept('DescribeVpcs', denied);
    const { paths, ruledOut } = await diagnosis();
    expect([paths, ruledOut.filter((sentence) => /Routes|DNS support/.test(sentence))]).toEqual([[], []]);
  });

  test('takes replies with none of the optional fields, and an item that is deleted after it was listed', async () => {
    const { aws } = await withEverything(false);
    for (const action of ['DescribeNodegroup', 'DescribeAddon', 'DescribeAccessEntry']) aws.intercept(action, () => jsonAnswer({}));
    for (const action of ['DescribeInstanceAttribute', 'GetConsoleOutput', 'DescribeImages', 'DescribeLaunchTemplateVersions']) aws.intercept(action, () => answer(''));
    aws.intercept('DescribeFargateProfile', jsonRefusal(404, 'ResourceNotFoundException'));
    const { ruledOut, gaps } = await diagnosis();
    expect([ruledOut.join(), gaps].filter((text) => text.includes('Fargate profile'))).toEqual([]);
    expect(ruledOut).toContain('CoreDNS has 2 ready pods.');
  });

  test('finds instances that their group does not tag, and makes no call for each of them', async () => {
    const a = scene.account();
    a.addGroup('own', { managed: false, size: 600, state: 'absent' });
    a.instances.forEach(({ tags }) => delete tags['kubernetes.io/cluster/lab']);
    a.instances.slice(1).forEach(({ id }) => a.addNode(id));
    expect((await diagnosis()).says).toContain('1 of 600 in Auto Scaling group "own" has not joined');
    expect(a.aws.calls.length + a.kubernetes.requests.length).toBeLessThan(50);
  });

  test.each([
    [{ '*': 401 }, /does not know your IAM identity, arn:aws:iam::123456789012:role\/oncall\./],
    [{ nodes: 403 }, /^Could not list nodes in Kubernetes, because your identity lacks that RBAC permission\.\n.*has a ClusterRole/],
    [{ deployments: 500 }, /Could not read the CoreDNS Deployment in Kubernetes, because the call failed \(HTTP 500/],
    [{ nodes: 401 }, /^Could not list nodes in Kubernetes, because its API stopped accepting your credentials[^\n]*$/],
  ])('goes on when Kubernetes answers %j', async (refusals, words) => {
    const a = scene.account();
    a.addGroup('main');
    a.kubernetes.refusals = refusals;
    expect(await diagnosis()).toMatchObject({ warns: [], gaps: expect.stringMatching(words) });
  });

  test('sends no token to an API whose certificate is not the cluster\'s, and does not call it under --no-kubernetes', async () => {
    const a = scene.account();
    await diagnosis(WITHOUT_KUBERNETES);
    a.cluster.certificateAuthority.data = Buffer.from(makeCertificates(['127.0.0.1']).ca).toString('base64');
    expect([(await diagnosis()).gaps, a.kubernetes.requests]).toEqual([expect.stringContaining('not from the cluster\'s CA'), []]);
  });
});
