// A chart or an image in a repository of the app is in ECR, however the app names that repository.
import { Fn, NestedStack } from 'aws-cdk-lib';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import * as ecr from 'aws-cdk-lib/aws-ecr';
import * as iam from 'aws-cdk-lib/aws-iam';
import { ACCOUNT, allBut, DATA, SIX, TestApp } from '../support/app';
import { ENDPOINT } from '../support/deployment';
import { MIRROR } from '../support/stock';
import { idsOf } from '../support/template';
import { twins, unknown } from '../support/twins';

const WITHOUT_ECR = allBut('ecr.api', 'ecr.dkr');
const own = (scope) => new ecr.Repository(scope, 'Charts');
const install = (cluster, uri: string, props = {}) => cluster.addHelmChart('Shop', { chart: 'shop', repository: `oci://${uri}`, ...props });
const addedTo = (template) => idsOf(template, ENDPOINT).flatMap((id) => /EksPreflightEndpoints([a-z\d]+?)[\dA-F]{8}$/.exec(id)?.[1] ?? []).sort();

/** The pods are behind NAT, so only the kubectl handler depends on endpoints. */
const clusterIn = (t: TestApp, vpc: ec2.Vpc, stack = t.stack) => t.cluster({
  vpc, vpcSubnets: DATA, defaultProfile: { vpc, subnetSelection: { subnetGroupName: 'work' }, selectors: [{ namespace: 'kube-system' }] },
}, stack);

function vpcWith(t: TestApp, services: string[]) {
  const vpc = t.vpc(['edge', 'work', 'data']);
  t.endpoints(vpc, services);
  return vpc;
}

const URIS: Record<string, (t: TestApp) => string> = {
  'repositoryUri': (t) => own(t.stack).repositoryUri,
  'repositoryUriForTag': (t) => own(t.stack).repositoryUriForTag('1.0'),
  'repositoryUriForDigest': (t) => own(t.stack).repositoryUriForDigest('sha256:0123'),
  'registryUri': (t) => `${own(t.stack).registryUri}/shop`,
  'the first part of repositoryUri': (t) => Fn.select(0, Fn.split('/', own(t.stack).repositoryUri)),
  'attrRepositoryUri': (t) => new ecr.CfnRepository(t.stack, 'Charts').attrRepositoryUri,
  'fromRepositoryName': (t) => ecr.Repository.fromRepositoryName(t.stack, 'Charts', 'charts').repositoryUri,
  'another stack': (t) => own(t.newStack('Registry')).repositoryUri,
  'a nested stack': (t) => own(new NestedStack(t.stack, 'Registry')).repositoryUri,
  'an exported ARN'(t) {
    const stack = t.newStack('Registry');
    const repositoryArn = stack.exportValue(own(stack).repositoryArn, { name: 'charts' });
    return ecr.Repository.fromRepositoryAttributes(t.stack, 'Charts', { repositoryArn, repositoryName: 'charts' }).repositoryUri;
  },
};

for (const region of ['eu-west-1', null]) {
  describe(`in the region ${region}`, () => Object.entries(URIS).forEach(([name, uriOf]) =>
    twins(name, ['no-egress ecr.api ecr.dkr'], (t, broken) => install(clusterIn(t, vpcWith(t, broken ? WITHOUT_ECR : SIX)), uriOf(t)), { region })));
}

twins('an image', ['needs-internet'], (t, broken) => install(t.privateCluster(SIX), MIRROR, {
  wait: true, values: { image: { repository: broken ? 'quay.io/shop' : own(t.stack).repositoryUri } },
}));

unknown('a repository whose ARN comes from another app', (t) => install(t.privateCluster(SIX), ecr.Repository
  .fromRepositoryAttributes(t.stack, 'Charts', { repositoryArn: Fn.importValue('charts'), repositoryName: 'charts' }).repositoryUri));

twins('a policy that allows only a repository of the app', ['traffic-blocked ecr.dkr'], (t, broken) => {
  const vpc = vpcWith(t, allBut('ecr.dkr'));
  const resources = [broken ? own(t.stack).repositoryArn : '*'];
  t.endpoints(vpc, ['ecr.dkr'])['ecr.dkr'].addToPolicy(new iam.PolicyStatement({ principals: [new iam.AnyPrincipal()], actions: ['*'], resources }));
  t.cluster({ vpc, vpcSubnets: DATA });
});

describe('addVpcEndpoints()', () => {
  function repaired(name: string, hasTransit: boolean) {
    const t = new TestApp();
    const vpc = vpcWith(t, WITHOUT_ECR);
    const toHub = { routerType: ec2.RouterType.TRANSIT_GATEWAY, routerId: 'tgw-0123' };
    if (hasTransit) vpc.isolatedSubnets.forEach((subnet) => (subnet as ec2.Subnet).addRoute('Hub', toHub));
    const cluster = clusterIn(t, vpc);
    install(cluster, URIS[name](t));
    cluster.addVpcEndpoints();
    return t.synth();
  }

  test('adds ECR where the path is blocked, and tells the steps a host with the account in it', () => {
    const { templates: { Main }, verdicts } = repaired('repositoryUri', false);
    expect([addedTo(Main), verdicts]).toEqual([expect.arrayContaining(['ecrapi', 'ecrdkr']), []]);
    expect(JSON.stringify(Main)).toContain(`${ACCOUNT}.dkr.ecr.eu-west-1.amazonaws.com`);
  });

  test('adds nothing behind a transit gateway, and says so', () => {
    const { templates, findings } = repaired('repositoryUri', true);
    expect(addedTo(templates.Main)).toEqual([]);
    expect(findings).toMatchObject([{ rule: 'unverified', message: expect.stringContaining('adds no endpoint for ecr.api and ecr.dkr') }]);
  });

  test.each(['attrRepositoryUri', 'fromRepositoryName'])('adds ECR behind a transit gateway for %s, as deployed stacks have it', (name) => {
    expect(addedTo(repaired(name, true).templates.Main)).toEqual(['ecrapi', 'ecrdkr']);
  });

  test('leaves an endpoint with the cluster whose pods need it, and makes the other wait', () => {
    const t = new TestApp();
    const [vpc, a, b] = [vpcWith(t, WITHOUT_ECR), t.newStack('A'), t.newStack('B')];
    const first = clusterIn(t, vpc, a);
    install(first, own(a).repositoryUri);
    first.addVpcEndpoints();
    t.cluster({ vpc, vpcSubnets: DATA }, b).addVpcEndpoints();
    const { A, B } = t.synth().templates;
    expect([addedTo(A), addedTo(B)]).toEqual([[], ['ecrapi', 'ecrdkr']]);
    expect(a.dependencies).toContain(b);
  });
});
