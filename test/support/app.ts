// Small CDK apps for tests, and what synthesizing them tells the user.
import { readFileSync } from 'node:fs';
import * as path from 'node:path';
import { App, CfnCondition, CfnParameter, CfnResource, Fn, Stack, StackProps, Stage, Validations } from 'aws-cdk-lib';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import * as eks from 'aws-cdk-lib/aws-eks';
import { LayerVersion } from 'aws-cdk-lib/aws-lambda';
import recommendedFlags from 'aws-cdk-lib/recommended-feature-flags.json';
import { Construct } from 'constructs';
import { VerifiedFargateCluster, VerifiedFargateClusterProps } from '../../lib';

export const ACCOUNT = '111122223333';
export const ANYWHERE = '0.0.0.0/0';

/** What a default Fargate cluster needs in subnets with no way out. */
export const SIX = ['ecr.api', 'ecr.dkr', 'eks', 'lambda', 's3', 'sts'];
export const allBut = (...dropped: string[]) => SIX.filter((service) => !dropped.includes(service));

export const DATA = [{ subnetGroupName: 'data' }];

const GROUP_TYPES = { edge: ec2.SubnetType.PUBLIC, work: ec2.SubnetType.PRIVATE_WITH_EGRESS, data: ec2.SubnetType.PRIVATE_ISOLATED };

export interface TestAppOptions {
  /** `null` for a stack with no environment. */
  region?: string | null;
  context?: Record<string, unknown>;
}

export class TestApp {
  readonly app: App;
  readonly stack: Stack;
  readonly env?: { account: string; region: string };

  constructor({ region = 'eu-west-1', context }: TestAppOptions = {}) {
    this.env = region === null ? undefined : { account: ACCOUNT, region };
    this.app = new App({
      treeMetadata: false,
      context: {
        ...recommendedFlags,
        '@aws-cdk/core:annotationsInValidationReport': false, // or CDK prints every warning
        'aws:cdk:disable-asset-staging': true,
        'aws:cdk:disable-stack-trace': true,
        'aws:cdk:disable-creation-stack-traces': true,
        [`availability-zones:account=${ACCOUNT}:region=${region}`]: [`${region}a`, `${region}b`],
        ...context,
      },
    });
    this.stack = this.newStack('Main');
  }

  newStack(id: string, scope: App | Stage = this.app, props: StackProps = {}) {
    return new Stack(scope, id, { env: this.env, ...props });
  }

  /** Groups: `edge` is public, `work` is behind NAT, and `data` is isolated. */
  vpc(groups: (keyof typeof GROUP_TYPES)[], props: ec2.VpcProps = {}, scope: Construct = this.stack) {
    return new ec2.Vpc(scope, 'Vpc', { maxAzs: 2, subnetConfiguration: groups.map((name) => ({ name, subnetType: GROUP_TYPES[name], cidrMask: 24 })), ...props });
  }

  endpoints(vpc: ec2.IVpc, services: string[], props: any = {}, scope: Construct = vpc): Record<string, any> {
    return Object.fromEntries(services.map((service) => [service, service === 's3'
      ? new ec2.GatewayVpcEndpoint(scope, service, { vpc, service: ec2.GatewayVpcEndpointAwsService.S3, ...props })
      : new ec2.InterfaceVpcEndpoint(scope, service, { vpc, service: new ec2.InterfaceVpcEndpointAwsService(service), ...props })]));
  }

  clusterProps(scope: Construct = this.stack) {
    const kubectlLayer = LayerVersion.fromLayerVersionArn(scope, 'Kubectl', `arn:aws:lambda:eu-west-1:${ACCOUNT}:layer:kubectl:1`);
    return { version: eks.KubernetesVersion.V1_35, kubectlLayer };
  }

  cluster(props: Partial<VerifiedFargateClusterProps> = {}, scope: Construct = this.stack) {
    return new VerifiedFargateCluster(scope, 'Cluster', { ...this.clusterProps(scope), ...props });
  }

  /** A cluster in isolated subnets that have these endpoints. */
  privateCluster(services: string[], props: Partial<VerifiedFargateClusterProps> = {}) {
    const vpc = this.vpc(['data']);
    this.endpoints(vpc, services);
    return this.cluster({ vpc, vpcSubnets: DATA, ...props });
  }

  /** The condition `IsWanted`, which a parameter decides. */
  condition(byDefault = 'no') {
    return this.stack.node.tryFindChild('IsWanted') as CfnCondition ?? new CfnCondition(this.stack, 'IsWanted', {
      expression: Fn.conditionEquals(new CfnParameter(this.stack, 'Wanted', { default: byDefault }), 'yes'),
    });
  }

  /** Puts every resource that is now under these constructs under the condition. */
  makeOptional(...constructs: Construct[]) {
    for (const resource of constructs.flatMap(({ node }) => node.findAll()).filter(CfnResource.isCfnResource)) {
      resource.cfnOptions.condition = this.condition();
    }
  }

  acknowledge(scope: Construct, id: string | undefined) {
    if (id) Validations.of(scope).acknowledge({ id, reason: 'The test accepts it' });
  }

  nestedTemplate(stack) {
    return JSON.parse(readFileSync(path.join(this.app.synth().directory, stack.templateFile), 'utf8'));
  }

  synth() {
    const stacks = this.app.synth().stacksRecursively;
    const metadata = (type: string) => this.app.node.findAll()
      .flatMap((c) => c.node.metadata).filter((entry) => entry.type === type).map((entry) => entry.data);
    const findings = metadata('eks-preflight:finding');
    return {
      templates: Object.fromEntries(stacks.map((stack) => [stack.hierarchicalId, stack.template])),
      warnings: stacks.flatMap((stack) => stack.messages).filter(({ level }) => level === 'warning').map(({ entry }) => String(entry.data)),
      findings,
      /** Such as `no-egress eks lambda`, with info notes by their rule alone. */
      verdicts: findings.map(({ rule, level, services }) => [rule, ...level === 'warning' ? services : []].join(' ')),
      reports: metadata('eks-preflight:report').map((json) => JSON.parse(json)),
    };
  }
}

/** The context that the CDK CLI would have stored for `Vpc.fromLookup(…, { vpcId })`. */
export function lookupContext(vpcId: string, type: 'Isolated' | 'Private' | 'Public', more: object = {}, region = 'eu-west-1') {
  const subnets = ['a', 'b'].map((zone, i) => ({ subnetId: `subnet-0${zone}`, cidr: `10.0.${i}.0/24`, availabilityZone: region + zone, routeTableId: `rtb-0${zone}` }));
  return {
    [`vpc-provider:account=${ACCOUNT}:filter.vpc-id=${vpcId}:region=${region}:returnAsymmetricSubnets=true`]:
      { vpcId, vpcCidrBlock: '10.0.0.0/16', availabilityZones: [], subnetGroups: [{ name: 'data', type, subnets }], ...more },
  };
}
