import { Aws, CfnResource, CustomResource, Duration } from 'aws-cdk-lib';
import { Role } from 'aws-cdk-lib/aws-iam';
import { Construct } from 'constructs';
import { handler } from './functions';
import { Responder } from './responder';
import { functionRole, Permission, TO_RUN_IN_A_VPC } from './roles';
import { clusterResource, StockCluster } from './stock-cluster';
import { DESCRIBE_ACTIONS, ROUTE_53_ACTIONS } from '../../formats/steps/describe-actions';
import { PROBE_ENVIRONMENT } from '../../formats/steps/probe-environment';
import { CheckProperties, NETWORK_TYPE, NetworkProperties, PROBE_TYPE, ProbeProperties } from '../../formats/steps/properties';
import { stockResource } from '../../synth/cdk-internals';

/** The only one of our Describe calls that EC2 lets a policy limit to a resource. */
const SCOPED_ACTION = 'ec2:DescribeVpcAttribute';

export interface CheckProps {
  readonly cluster: StockCluster;
  readonly responder: Responder;
  readonly mode: CheckProperties['Mode'];
}

export const permissionsToRead = ({ vpc, stack }: StockCluster): Permission[] => [
  {
    actions: [SCOPED_ACTION],
    resources: [stack.formatArn({ service: 'ec2', account: vpc.env.account, resource: 'vpc', resourceName: vpc.vpcId })],
  },
  {
    actions: DESCRIBE_ACTIONS.filter((action) => action !== SCOPED_ACTION),
    resources: ['*'],
    unscopedBecause: 'EC2 has no resource-level permissions for these Describe calls.',
  },
  { actions: ROUTE_53_ACTIONS, resources: ['*'], unscopedBecause: 'Route 53 has no resource-level permissions for these List calls.' },
];

/** Reads the live VPC before the cluster is created. The wire phase tells both checks about the app, when that is finished. */
export class NetworkCheck extends Construct {
  constructor(scope: Construct, id: string, props: CheckProps) {
    super(scope, id);
    const { cluster, responder } = props;
    const properties: NetworkProperties = { Mode: props.mode, VpcId: cluster.vpc.vpcId };
    clusterResource(cluster).node.addDependency(
      responder.addStep(this, { name: id, resourceType: NETWORK_TYPE, properties }),
    );
  }
}

/**
 * Connects from inside each subnet, before the first kubectl call. A function cannot choose among its subnets, so each subnet needs a
 * probe function of its own. The wire phase chooses the subnets.
 */
export class ProbeCheck extends Construct {
  private readonly role: Role;
  private readonly step: CustomResource;
  private hasProbes = false;

  constructor(scope: Construct, id: string, private readonly props: CheckProps) {
    super(scope, id);
    const { cluster, responder } = props;
    this.role = functionRole(this, 'Role', responder.logGroup, [TO_RUN_IN_A_VPC]);
    const properties: ProbeProperties = {
      Mode: props.mode,
      VpcId: cluster.vpc.vpcId,
      ClusterName: cluster.clusterName,
      ClusterGroupId: cluster.clusterSecurityGroupId,
      ApiEndpoint: cluster.clusterEndpoint,
      CertificateAuthority: cluster.clusterCertificateAuthorityData,
      UrlSuffix: Aws.URL_SUFFIX,
      Probes: [],
    };
    this.step = responder.addStep(this, { name: id, resourceType: PROBE_TYPE, properties });
    stockResource(cluster, 'kubectlBarrier').node.addDependency(this.step);
  }

  public readonly addProbes = (subnetIds: string[]): void => {
    // An app that is synthesized for the second time has its probes already.
    if (this.hasProbes || subnetIds.length === 0) return;
    this.hasProbes = true;
    const probes: ProbeProperties['Probes'] = subnetIds.map((SubnetId, index) => ({ SubnetId, FunctionArn: this.addFunction(`Subnet${index + 1}`, SubnetId) }));
    (this.step.node.defaultChild as CfnResource).addPropertyOverride('Probes', probes);
    this.step.node.addDependency(this.props.responder.allowInvoking(this, probes.map((probe) => probe.FunctionArn)));
  };

  /** Returns the function's ARN. */
  private addFunction(id: string, subnetId: string): string {
    const { cluster, responder } = this.props;
    return handler(this, id, {
      asset: 'probe',
      description: 'cdk-eks-preflight: tries the hosts that the cluster needs from one subnet',
      timeout: Duration.minutes(1),
      role: this.role,
      logGroup: responder.logGroup,
      placement: { subnetIds: [subnetId], securityGroupIds: [cluster.clusterSecurityGroupId] },
      environment: PROBE_ENVIRONMENT,
    }).functionArn;
  }
}
