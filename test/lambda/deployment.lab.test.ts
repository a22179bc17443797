// Whole templates, as the constructs synthesize them, with the real provider framework and our bundled handlers.
import { aws_ec2 as ec2, aws_eks as eks, Validations } from 'aws-cdk-lib';
import { ClusterPreflight, DeployChecks } from '../../lib';
import { AWS_AUTH_TYPE, COREDNS_TYPE, NETWORK_TYPE, PROBE_TYPE } from '../../lib/formats/steps/properties';
import { describeWith } from '../lab/availability';
import { labAccounts } from '../lab/cloudformation/accounts';
import { ALL_OK, doom, MODULES, resultsOf, ROLLED_BACK, stockProps, succeeded, synthesize, takeEvents } from '../lab/cloudformation/app';
import { URL_SIGNATURE } from '../lab/cloudformation/custom-resources';
import { kubernetesLab } from '../lab/kubernetes/binaries';
import { COREDNS_PATH } from '../lab/kubernetes/coredns';
import { motoLab } from '../lab/moto';
import { SERVICES } from '../lab/network/hosts';
import { networkLab } from '../lab/network/namespace';
import { together } from '../lab/together';

describeWith([networkLab, kubernetesLab, motoLab], 'a deployment', () => {
  const { clusterAt, newAccount } = labAccounts(2);

  test('into subnets with no way out fails before there is a cluster, and rolls back', async () => {
    const account = newAccount();
    const { status, failures } = await account.deploy(synthesize((stack) => {
      const vpc = new ec2.Vpc(stack, 'Vpc', { subnetConfiguration: [{ name: 'db', subnetType: ec2.SubnetType.PRIVATE_ISOLATED }] });
      MODULES['aws-eks'](stack, { vpc, vpcSubnets: [{ subnetGroupName: 'db' }] });
    }));
    expect(status).toBe('ROLLBACK_COMPLETE');
    expect(failures).toEqual([expect.stringMatching(/^2 subnets cannot reach.*Subnets: subnet-.*addVpcEndpoints.*eks-preflight::no-egress.*log group \w+Logs/s)]);
    expect(account.created).not.toContain('Custom::AWSCDK-EKS-Cluster');
    expect(takeEvents(account)).toEqual([`Create ${NETWORK_TYPE} FAILED`, `Delete ${NETWORK_TYPE} SUCCESS`]);
  });

  // The whole life of a stack must show a Network check that has read the VPC. On a busy machine moto would miss its five seconds beside the others.
  const [wholeLife, it] = [together(500_000), together(500_000)];

  for (const [index, [name, addCluster]] of Object.entries(MODULES).entries()) {
    wholeLife(`on ${name} is created, takes its events twice, and is updated, rolled back and deleted on a broken network`, async () => {
      // With REPORT the update does not wait. Its rollback has the settings of the first template, and waits for the drop in full.
      const first = synthesize((stack) => addCluster(stack, { version: '1.34' }));
      const doomedUpgrade = synthesize((stack) => doom(addCluster(stack, { deployChecks: DeployChecks.REPORT })));
      const cluster = await clusterAt(index);
      const account = newAccount(cluster);
      const { lambda } = account.region;
      const steps = [NETWORK_TYPE, PROBE_TYPE, ...name === 'aws-eks' ? [AWS_AUTH_TYPE] : [], COREDNS_TYPE];

      expect(await account.deploy(first)).toEqual({ status: 'CREATE_COMPLETE', failures: [] });
      const creates = [...account.events];
      expect(takeEvents(account)).toEqual(succeeded('Create', steps));
      expect(resultsOf(account)).toMatch(ALL_OK);
      const { metadata: { generation }, status } = await cluster.admin.get(COREDNS_PATH);
      expect(status).toMatchObject({ updatedReplicas: 2, readyReplicas: 2 });

      for (const { answer, ...event } of creates) {
        const again = await account.customResources.send(event, answer.RequestId);
        expect(again).toMatchObject({ Status: 'SUCCESS', PhysicalResourceId: answer.PhysicalResourceId });
      }

      account.setFaults({ Subnet: { dropped: ['ecr.api'], inspected: ['api'] } });
      expect(await account.deploy(doomedUpgrade)).toEqual(ROLLED_BACK);
      expect(takeEvents(account)).toEqual([...succeeded('Update'), ...succeeded('Update')]);
      expect(resultsOf(account)).toMatch(/Probe: \S+ FAULT: No connection to .* \| CoreDns: \S+ FAULT: The Kubernetes API failed at the TLS step/);

      account.setFaults({ Subnet: { dropped: SERVICES, dnsDropped: true } });
      const runsBefore = lambda.runs.length;
      expect(await account.stack.destroy()).toEqual({ status: 'DELETE_COMPLETE', failures: [] });
      expect(takeEvents(account)).toEqual(succeeded('Delete', steps).reverse());
      expect(lambda.runs.slice(runsBefore).map((run) => run.event.RequestType)).toEqual(Array(2 * steps.length).fill('Delete')); // so no worker ran
      expect((await cluster.admin.get(COREDNS_PATH)).metadata.generation).toBe(generation);
      expect(lambda.log()).not.toMatch(new RegExp(`${URL_SIGNATURE}|k8s-aws-v1`));
      expect(account.iam.denials).toEqual([]);
    });

    it(`on ${name} fails at the probe when a firewall that no Describe call shows drops S3 in one subnet`, async () => {
      const template = synthesize((stack) => addCluster(stack));
      const account = newAccount();
      account.setFaults({ PrivateSubnet2: { dropped: ['s3'] } });
      const { status, failures } = await account.deploy(template);
      expect(status).toBe('ROLLBACK_COMPLETE');
      expect(failures).toEqual([expect.stringMatching(/^No connection to s3 \(connection timed out\) from subnet subnet-\w+ \(\S*PrivateSubnet2\)/)]);
      expect(failures[0]).toMatch(/needed by Fargate pods.*addVpcEndpoints\(\)/s);
      expect(account.created).not.toContain('Custom::AWSCDK-EKS-KubernetesResource');
      expect(takeEvents(account)).toEqual([
        `Create ${NETWORK_TYPE} SUCCESS`, `Create ${PROBE_TYPE} FAILED`, ...succeeded('Delete', [PROBE_TYPE, NETWORK_TYPE]),
      ]);
    });
  }

  // This test runs alone, because moto cannot answer within the Network check's five seconds while it serves the other deployments.
  test('that removes the NAT gateway runs the checks again, and shows the fault in its output', async () => {
    const build = (natGateways: number) => synthesize((stack) => {
      const vpc = new ec2.Vpc(stack, 'Vpc', { natGateways, subnetConfiguration: ec2.Vpc.DEFAULT_SUBNETS });
      new ClusterPreflight(stack, 'Preflight', { cluster: new eks.FargateCluster(stack, 'Cluster', { ...stockProps(stack), vpc }) });
    });
    const account = newAccount();
    await account.deploy(build(1));
    expect(resultsOf(account)).toMatch(/^Network: \S+ \w+: Traced .* 0 blocked/);
    expect(await account.deploy(build(0))).toEqual({ status: 'UPDATE_COMPLETE', failures: [] });
    expect(resultsOf(account)).toMatch(/^Network: \S+ FAULT: This update removes the path to ecr.api/);
  }, 180_000);

  it('with the responder inside the VPC goes on without the Describe calls that it cannot make', async () => {
    const template = synthesize((stack) => {
      const cluster = new eks.Cluster(stack, 'Cluster', { ...stockProps(stack), defaultCapacity: 0, placeClusterHandlerInVpc: true });
      new ClusterPreflight(stack, 'Preflight', { cluster });
    });
    const account = newAccount();
    account.setFaults({ Subnet: { dropped: ['ec2'] } });
    expect(await account.deploy(template)).toEqual({ status: 'CREATE_COMPLETE', failures: [] });
    expect(account.region.lambda.log()).toMatch(/Could not read vpc-.*subnet-\w+ reached /s);
  });

  /** A stock cluster in China with the checks attached, and EKS dropped in every subnet. */
  async function withoutEks(props: Partial<eks.FargateClusterProps>, deployChecks?: DeployChecks, acknowledged?: string) {
    const template = synthesize((stack) => {
      const cluster = new eks.FargateCluster(stack, 'Cluster', { ...stockProps(stack), ...props });
      new ClusterPreflight(stack, 'Preflight', { cluster, deployChecks });
      if (acknowledged) Validations.of(cluster).acknowledge({ id: acknowledged, reason: 'Known.' });
    });
    const account = newAccount(undefined, 'cn-north-1');
    account.setFaults({ Subnet: { dropped: ['eks'] } });
    return { ...await account.deploy(template), log: account.region.lambda.log() };
  }

  it('of a stock cluster with ClusterPreflight fails when every subnet drops EKS', async () => {
    expect((await withoutEks({})).failures).toEqual([expect.stringMatching(/^No connection to eks .*PrivateSubnet1.*PrivateSubnet2.*kubectl handler/s)]);
  });

  const EXCUSED: [string, () => ReturnType<typeof withoutEks>][] = [
    ['the caller is given a proxy', () => withoutEks({ kubectlEnvironment: { https_proxy: 'http://proxy.example.com:3128' } })],
    ['deployChecks is REPORT', () => withoutEks({}, DeployChecks.REPORT)],
    ['the app acknowledges it', () => withoutEks({}, undefined, 'eks-preflight::no-egress')],
  ];
  for (const [excuse, deploy] of EXCUSED) {
    it(`of that cluster succeeds, and logs the fault, when ${excuse}`, async () => {
      const { status, log } = await deploy();
      expect(status).toBe('CREATE_COMPLETE');
      expect(log).toContain('cannot reach eks.cn-north-1.amazonaws.com.cn:443');
      expect(log).toContain(`Not enforced, because ${excuse}`);
    });
  }
});
