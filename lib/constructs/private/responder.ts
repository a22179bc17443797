import { CustomResource, Duration, RemovalPolicy } from 'aws-cdk-lib';
import { SecurityGroup } from 'aws-cdk-lib/aws-ec2';
import * as iam from 'aws-cdk-lib/aws-iam';
import * as logs from 'aws-cdk-lib/aws-logs';
import { Provider } from 'aws-cdk-lib/custom-resources';
import { Construct } from 'constructs';
import { cfnFunctionOf, configureFunction, functionIn, handler, VpcPlacement } from './functions';
import { ResultsOutput } from './results';
import { addPermission, attachPolicy, functionRole, Permission, TO_RUN_IN_A_VPC, toLogTo } from './roles';
import { functionSubnetIds, lacksAccessEntries, StockCluster } from './stock-cluster';
import { RESULT_ATTRIBUTE } from '../../formats/steps/properties';
import { TIME_LIMITS } from '../../formats/steps/time-limits';

export interface ResponderProps {
  readonly cluster: StockCluster;
  readonly inVpc: boolean;
  readonly logGroup: logs.ILogGroup | undefined;
  /** The permissions that the responder has from the start. */
  readonly permissions: Permission[];
}

export interface StepProps {
  /** The step's name in the stack output. */
  readonly name: string;
  readonly resourceType: keyof typeof TIME_LIMITS;
  readonly properties: object;
}

/** After weeks without a call, a function in a VPC takes minutes to wake, and our functions wake one after the other. */
const SERVICE_TIMEOUT_IN_VPC = Duration.minutes(20);

/**
 * Answers CloudFormation for all our custom resources. By default it runs outside the VPC, because from inside
 * it could not report that S3 is unreachable. CloudFormation forbids a change of `ServiceToken`, so the path of the
 * provider can never change.
 */
export class Responder extends Construct {
  public readonly logGroup: logs.ILogGroup;
  public readonly role: iam.Role;

  private readonly cluster: StockCluster;
  private readonly results: ResultsOutput;
  private readonly serviceToken: string;
  private readonly inVpc: boolean;

  constructor(scope: Construct, id: string, props: ResponderProps) {
    super(scope, id);
    const logGroup = props.logGroup ?? new logs.LogGroup(this, 'Logs', { retention: logs.RetentionDays.ONE_MONTH, removalPolicy: RemovalPolicy.RETAIN });
    this.logGroup = logGroup;
    this.cluster = props.cluster;
    this.results = new ResultsOutput(scope);
    const placement = props.inVpc ? this.placementIn(props.cluster) : undefined;
    const toRun = props.inVpc ? [TO_RUN_IN_A_VPC] : [];

    // The cluster's admin role may come to trust this one, and so wait for it. The key of the log group may in turn name the admin role.
    const mayBeTrusted = lacksAccessEntries(props.cluster);
    this.role = functionRole(this, 'Role', mayBeTrusted ? undefined : logGroup, [...toRun, ...props.permissions]);
    const onEventHandler = handler(this, 'Handler', {
      asset: 'responder',
      description: 'cdk-eks-preflight: runs the checks and reports their result',
      // The handler must end before the framework's 15 minutes are over, so that the framework can still answer.
      timeout: Duration.seconds(885),
      role: this.role,
      logGroup,
      placement,
    });

    if (mayBeTrusted) cfnFunctionOf(onEventHandler).node.addDependency(attachPolicy(this, 'WriteLogs', this.role, [toLogTo(logGroup)]));

    // The provider's own grant would add a wildcard for versions that do not exist.
    const toInvoke = { actions: ['lambda:InvokeFunction', 'lambda:GetFunction'], resources: [onEventHandler.functionArn] };
    const frameworkRole = functionRole(this, 'FrameworkRole', logGroup, [...toRun, toInvoke]);
    const provider = new Provider(this, 'Provider', {
      onEventHandler,
      logGroup,
      frameworkOnEventRole: frameworkRole.withoutPolicyUpdates(),
    });
    // The provider passes its own `vpc` prop, which overrides a property injector's. So its function follows our handler.
    const framework = functionIn(provider);
    configureFunction(framework, { placement: cfnFunctionOf(onEventHandler).vpcConfig, role: frameworkRole, logGroup });
    // The provider's own description holds the construct path, and `cdk refactor` refuses to move a resource whose properties change.
    cfnFunctionOf(framework).description = 'cdk-eks-preflight: answers CloudFormation';
    this.inVpc = cfnFunctionOf(framework).vpcConfig !== undefined;
    if (this.inVpc && !props.inVpc) [this.role, frameworkRole].forEach((role) => addPermission(role, TO_RUN_IN_A_VPC));
    this.serviceToken = provider.serviceToken;
  }

  /** Adds the custom resource of a step to `scope`, and its result to the stack's output. */
  public addStep(scope: Construct, { name, resourceType, properties }: StepProps): CustomResource {
    const step = this.addGuard(scope, { resourceType, properties: { ...properties, Attributes: [RESULT_ATTRIBUTE] } });
    this.results.add(name, step);
    return step;
  }

  /** Adds a step that either stops the deployment or has nothing to report. */
  public addGuard(scope: Construct, { resourceType, properties }: Omit<StepProps, 'name'>): CustomResource {
    return new CustomResource(scope, 'Resource', {
      resourceType,
      serviceToken: this.serviceToken,
      serviceTimeout: this.inVpc ? SERVICE_TIMEOUT_IN_VPC : Duration.minutes(TIME_LIMITS[resourceType].serviceTimeoutMinutes),
      properties,
    });
  }

  /**
   * Lets the responder invoke a step's workers, and ask EKS for the cluster's CA and age. These permissions are in a policy of their
   * own, because they name things that exist only after the cluster, and the responder's role is needed before it.
   */
  public allowInvoking(scope: Construct, workerArns: string[], others: Permission[] = []): iam.Policy {
    return attachPolicy(scope, 'Invoke', this.role, [
      { actions: ['lambda:InvokeFunction'], resources: workerArns },
      { actions: ['eks:DescribeCluster'], resources: [this.cluster.clusterArn] },
      ...others,
    ]);
  }

  private placementIn(cluster: StockCluster): VpcPlacement {
    const subnetIds = functionSubnetIds(cluster);
    if (subnetIds.length === 0 && !cluster.vpc.selectSubnets({ subnets: [] }).isPendingLookup) {
      throw new Error(
        `placeClusterHandlerInVpc needs a private subnet, but the vpcSubnets of ${cluster.node.path} select only public ones.`,
      );
    }
    const group =
      ('clusterHandlerSecurityGroup' in cluster ? cluster.clusterHandlerSecurityGroup : undefined) ??
      new SecurityGroup(this, 'SecurityGroup', { vpc: cluster.vpc, description: 'cdk-eks-preflight responder' });
    return { subnetIds, securityGroupIds: [group.securityGroupId] };
  }
}
