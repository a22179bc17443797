// The credentials and the permissions of system pods.
import { after, warning } from './diagnosis';
import { readTrustPolicy } from '../../lib/diagnose/trust';

const PROVIDER = 'arn:aws:iam::111122223333:oidc-provider/oidc.example.com/id/1';
const trusting = (Principal, Action, Condition?) => readTrustPolicy(encodeURIComponent(JSON.stringify({ Statement: { Effect: 'Allow', Principal, Action, Condition } })));
const forAccount = (name: string) =>
  trusting({ Federated: PROVIDER }, 'sts:AssumeRoleWithWebIdentity', { StringLike: { 'oidc.example.com/id/1:sub': `system:serviceaccount:kube-system:${name}` } });

/** The EBS controller crashes. With a source of credentials it has a sound role of its own, which `edit` gets. */
function crashing(source: string, edit: (c, role) => unknown = () => {}, { id = 'ebs-csi-controller', hops = 2 } = {}) {
  return after((c) => {
    const nodeRole = c.addGroup('main', { hops });
    const roleArn = source === 'node' ? nodeRole : c.addRole('ebs', null);
    c.roles[roleArn].trust = source === 'irsa' ? forAccount('ebs-*') : trusting({ Service: 'pods.eks.amazonaws.com' }, ['sts:AssumeRole', 'sts:TagSession']);
    c.workloads[id] = { trouble: 'crashing', credentials: { source, roleArn } };
    if (source === 'pod-identity') {
      c.inAws.associations.push({ namespace: 'kube-system', serviceAccount: id, roleArn });
      c.workloads.agent = { kind: 'DaemonSet', duty: 'pod-identity' };
    }
    edit(c, c.roles[roleArn]);
  });
}

const refuse = (_, role) => role.actions.refused = ['ec2:DescribeAvailabilityZones'];

test.each<[string, RegExp, string, (c, role) => unknown]>([
  ['the node\'s role lacks an action', /main-role, which it borrows.*\nFix: give the service account/, 'node', refuse],
  ['its own role does', /the role ebs may not call ec2:DescribeAvailabilityZones/, 'irsa', refuse],
  ['the role of its association does', /the role ebs may not call/, 'pod-identity', refuse],
  ['an event names an action', /its events say .* ec2:DescribeSubnets/, 'irsa', (c) => c.workloads['ebs-csi-controller'].deniedActions = ['ec2:DescribeSubnets']],
  ['IAM has no provider', /create-open-id-connect-provider --url https:\/\/oidc.example.com\/id\/1/, 'irsa', (c) => c.inAws.hasOidcProvider = false],
  ['the role is gone', /does not exist/, 'irsa', (_, role) => role.createdAt = null],
  ['the role trusts another service account', /for the subject system:serviceaccount:kube-system:ebs-csi-controller/, 'irsa', (_, role) => role.trust = forAccount('other')],
  ['the role does not trust Pod Identity', /to pods.eks.amazonaws.com/, 'pod-identity', (_, role) => role.trust = forAccount('*')],
  ['the pod is older than its association', /rollout restart deployment\/ebs-csi-controller/, 'node', (c, role) =>
    [refuse(c, role), c.inAws.associations.push({ namespace: 'kube-system', serviceAccount: 'ebs-csi-controller' })]],
  ['the pod is on Fargate with no role', /on Fargate there is no node/, 'node', (c) =>
    Object.assign(c.workloads['ebs-csi-controller'], { on: ['fargate-1'], pod: { fargateProfile: 'system' } })],
])('a pod has missing-permissions if %s', async (_, words, source, edit) =>
  expect(await crashing(source, edit)).toMatchObject({ ...warning('missing-permissions', words), notOk: { 'system-pods': 'failing' } }));

test('a hop limit of 1 is blamed only for software that needs AWS, and has no role of its own', async () => {
  expect(await crashing('node', undefined, { hops: 1 })).toMatchObject(warning('missing-permissions', /hop limit/));
  expect((await crashing('node', undefined, { hops: 1, id: 'relay' })).warns).toEqual(['unhealthy']);
  expect((await crashing('irsa', undefined, { hops: 1 })).warns).toEqual(['unhealthy']);
});

test.each(['node', 'irsa', 'pod-identity'])('a sound role by %s is ruled out', async (source) =>
  expect(await crashing(source)).toMatchObject(warning('unhealthy', /Ruled out: IAM's simulator says/)));

test('the nodes\' role proves nothing of a pod that has its own', async () => {
  expect((await crashing('irsa', (c) => refuse(c, Object.values(c.roles)[0]))).warns).toEqual(['unhealthy']);
});

test('an association needs the agent', async () => {
  expect(await crashing('pod-identity', (c) => delete c.workloads.agent)).toMatchObject(warning('missing-addon', /--addon-name eks-pod-identity-agent/));
});

test('the permission of the CNI explains the nodes that wait for it', async () => {
  const found = await after((c) => {
    c.roles[c.addGroup('main', { state: 'no-cni' })].actions.refused = ['ec2:DescribeNetworkInterfaces'];
    c.workloads['aws-node'].trouble = 'crashing';
  });
  expect(found).toMatchObject(warning('missing-permissions', /are NotReady[^]*AmazonEKS_CNI_Policy/));
});

test('a trust policy in a form that is not read proves nothing', () => {
  expect(readTrustPolicy(encodeURIComponent('{"Statement":[{"Effect":"Allow","Principal":"*","NotAction":"x"}]}'))).toBeUndefined();
});
