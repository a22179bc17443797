import { Aws, CfnCondition, Fn, Stack, Token, TokenComparison } from 'aws-cdk-lib';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import { Construct } from 'constructs';
import { StockCluster } from './stock-cluster';
import { SERVICES } from '../../cluster/callers';
import { STACK_TAG } from '../../network/model';
import { refuseForeignVpc } from '../../synth/repair/plan';
import { RepairPlan, RepairRequest } from '../../synth/state';

/** In China, the service names of these interface endpoints do not start with `cn.`, and all others do. */
const UNPREFIXED_IN_CHINA = ['logs', 'elasticloadbalancing', 'eks-auth', 'ssm'];

/** Holds the endpoints that the repair phase adds for one cluster. It stays empty until the app is finished. */
export class VpcEndpoints extends Construct {
  public readonly request: RepairRequest = { scope: this, excluded: new Set(), addEndpoints: (plan) => this.addEndpoints(plan) };

  private readonly vpcId: string;
  private group?: ec2.CfnSecurityGroup;
  private inChina?: CfnCondition;

  constructor(scope: Construct, id: string, { vpc, env, node }: StockCluster) {
    if (Token.compareStrings(vpc.env.account, env.account) === TokenComparison.DIFFERENT) refuseForeignVpc(node.path, vpc.env.account);
    super(scope, id);
    this.vpcId = vpc.vpcId;
  }

  public exclude(services: string[]): void {
    for (const service of [services].flat()) {
      if (!SERVICES.includes(service)) {
        throw new Error(`addVpcEndpoints() cannot exclude ${JSON.stringify(service)}. The services are: ${SERVICES.join(', ')}.`);
      }
      this.request.excluded.add(service);
    }
  }

  private addEndpoints({ services, subnetIds, routeTableIds, cidrs }: RepairPlan) {
    // An app that is synthesized for the second time has its endpoints already.
    for (const service of services.filter((id) => !this.node.tryFindChild(id))) {
      const placement = service === 's3'
        ? { vpcEndpointType: 'Gateway', routeTableIds }
        : { vpcEndpointType: 'Interface', privateDnsEnabled: true, subnetIds, securityGroupIds: [this.groupAdmitting(cidrs).attrGroupId] };
      new ec2.CfnVPCEndpoint(this, service, {
        vpcId: this.vpcId,
        serviceName: this.serviceName(service),
        tags: [{ key: STACK_TAG, value: topLevelStack(Stack.of(this)).stackName }],
        ...placement,
      });
    }
  }

  private groupAdmitting(cidrs: string[]): ec2.CfnSecurityGroup {
    this.group ??= new ec2.CfnSecurityGroup(this, 'SecurityGroup', {
      vpcId: this.vpcId,
      groupDescription: 'cdk-eks-preflight VPC endpoints',
      securityGroupIngress: cidrs.map((cidrIp) => ({ cidrIp, ipProtocol: 'tcp', fromPort: 443, toPort: 443, description: 'HTTPS from the VPC' })),
      // An endpoint opens no connections. Without an egress rule, EC2 would allow all of them.
      securityGroupEgress: [{ cidrIp: '127.0.0.1/32', ipProtocol: '-1', description: 'Nothing' }],
    });
    return this.group;
  }

  private serviceName(service: string): string {
    const { region } = Stack.of(this);
    const plain = `com.amazonaws.${region}.${service}`;
    if (service === 's3') return plain;
    if (!Token.isUnresolved(region)) return new ec2.InterfaceVpcEndpointAwsService(service).name;
    if (UNPREFIXED_IN_CHINA.includes(service)) return plain;
    // For a stack with no region, CDK would give a name that is wrong in China.
    this.inChina ??= new CfnCondition(this, 'InChina', { expression: Fn.conditionEquals(Aws.PARTITION, 'aws-cn') });
    return `${Fn.conditionIf(this.inChina.logicalId, 'cn.', '')}${plain}`;
  }
}

const topLevelStack = (stack: Stack): Stack => (stack.nestedStackParent ? topLevelStack(stack.nestedStackParent) : stack);
